// Command prepare measures how often a context pack names a file that a real commit went on to change.
//
//	go run ./bench/prepare [-tasks N] [-skip N] CHECKOUT...
//
// Each task is a commit's message, prepared on that commit's parent. The baseline is BM25 over the same files, with
// the same word splitting, and may always name as many files as a pack can.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"bizguard/ingest"
	"bizguard/ingest/source"
	"bizguard/ingest/workspace"
	"bizguard/internal/app"
	"bizguard/internal/problem"
	"bizguard/query/knowledge/lexical"
)

// ranks are the numbers of files within which a hit is counted.
var ranks = [...]int{1, 5, 8}

type tally struct {
	tasks, named   int
	pack, baseline [len(ranks)]int
}

func main() {
	tasks := flag.Int("tasks", 100, "how many commits, shared among the checkouts")
	skip := flag.Int("skip", 0, "pass over this many of each checkout's newest fitting commits")
	verbose := flag.Bool("v", false, "print each task")
	flag.Parse()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "system\ttasks\tpack hits within %v files\tBM25\tfiles per pack\n", ranks)
	row := func(name string, t tally) {
		fmt.Fprintf(table, "%s\t%d\t%v\t%v\t%.1f\n", name, t.tasks, t.pack, t.baseline, float64(t.named)/float64(max(1, t.tasks)))
	}
	var total tally
	for i, dir := range flag.Args() {
		commits, err := sample(dir, *skip, (*tasks-total.tasks)/(flag.NArg()-i))
		var t tally
		if err == nil {
			err = measure(dir, commits, *verbose, &t, &total)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, dir, err)
			os.Exit(1)
		}
		row(filepath.Base(dir), t)
	}
	row("all", total)
	_ = table.Flush()
}

func measure(dir string, commits []commit, verbose bool, tallies ...*tally) error {
	a, err := app.Open(app.Options{Dir: dir})
	if err != nil {
		return err
	}
	defer a.Close()
	search := plainSearch{bags: map[string]lexical.Bag{}}
	for _, c := range commits {
		parent := workspace.Revision(c.id + "^")
		pack, err := a.Prepare(context.Background(), app.PrepareRequest{Task: c.message, Revisions: parent})
		if refusal, ok := errors.AsType[problem.Problem](err); ok && refusal.Code == source.CodeAbsent {
			fmt.Fprintf(os.Stderr, "passing over %.9s, which this clone holds only in part\n", c.id)
			continue
		} else if err != nil {
			return fmt.Errorf("%s: %w", c.id, err)
		}
		var named []string
		for _, file := range pack.Files {
			named = append(named, file.File)
		}
		tree, err := a.Tree(parent)
		if err != nil {
			return err
		}
		found, err := search.rank(tree, c.message)
		if err != nil {
			return err
		}
		if verbose {
			fmt.Printf("%.9s pack %d, BM25 %d, %d tokens: %.100q\n", c.id, c.rank(named), c.rank(found), pack.Tokens, c.message)
		}
		for _, t := range tallies {
			t.tasks, t.named = t.tasks+1, t.named+len(named)
			count(&t.pack, c.rank(named))
			count(&t.baseline, c.rank(found))
		}
	}
	return nil
}

func count(hits *[len(ranks)]int, rank int) {
	for i, within := range ranks {
		if rank > 0 && rank <= within {
			hits[i]++
		}
	}
}

// plainSearch is BM25 over each file's path and text.
type plainSearch struct {
	analyzer lexical.Analyzer
	bags     map[string]lexical.Bag
}

func (s *plainSearch) rank(tree source.Tree, text string) ([]string, error) {
	files, err := tree.Files()
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(slices.Clone(files), func(f source.File) bool { return !ingest.Wanted(f.Path) })
	var unread []string
	keys := map[string]string{}
	for _, f := range files {
		if keys[f.Path] = f.Path + f.Hash; s.bags[keys[f.Path]].Length == 0 {
			unread = append(unread, f.Path)
		}
	}
	err = tree.Read(unread, func(path string, content []byte) error {
		s.bags[keys[path]] = s.analyzer.Bag(path, string(content))
		return nil
	})
	bags, scores := make([]lexical.Bag, len(files)), map[string]float64{}
	for i, f := range files {
		bags[i] = s.bags[keys[f.Path]]
	}
	var found []string
	for i, match := range lexical.Rank(s.analyzer.Bag(text), bags, lexical.Exact) {
		if scores[files[i].Path] = match.Score; match.Score > 0 {
			found = append(found, files[i].Path)
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return found, err
}
