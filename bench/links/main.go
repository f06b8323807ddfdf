// Command links scores the service links that BizGuard finds against lists made by reading the code.
//
//	go run ./bench/links [-bin bin/bizguard] [-v] CHECKOUTS [SYSTEM...]
//
// CHECKOUTS holds a folder for each lists/SYSTEM.tsv, at the commit that the list names. It exits
// with 1 if a system falls short of the bar.
package main

import (
	"embed"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed lists/*.tsv
var lists embed.FS

const leastPrecision, leastRecall = 0.98, 0.95

func main() {
	binary := flag.String("bin", "bin/bizguard", "the program to score")
	verbose := flag.Bool("v", false, "list each missed and each surplus link")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: links [-bin FILE] [-v] CHECKOUTS [SYSTEM...]")
		os.Exit(2)
	}
	met, err := run(*binary, flag.Arg(0), flag.Args()[1:], *verbose)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	if !met {
		os.Exit(1)
	}
}

func run(binary, checkouts string, systems []string, verbose bool) (met bool, err error) {
	if len(systems) == 0 {
		files, _ := fs.Glob(lists, "lists/*.tsv")
		for _, file := range files {
			name := strings.TrimSuffix(filepath.Base(file), ".tsv")
			if _, err := os.Stat(filepath.Join(checkouts, name)); err == nil {
				systems = append(systems, name)
			}
		}
		if systems == nil {
			return false, fmt.Errorf("%s holds none of the listed systems", checkouts)
		}
	}
	met = true
	fmt.Printf("%-32s %-8s %6s %6s %9s %6s\n", "system", "via", "listed", "found", "precision", "recall")
	for _, system := range systems {
		text, err := lists.ReadFile("lists/" + system + ".tsv")
		if err != nil {
			return false, err
		}
		expected, err := parseList(string(text))
		if err != nil {
			return false, fmt.Errorf("%s: %w", system, err)
		}
		found, err := export(binary, filepath.Join(checkouts, system))
		if err != nil {
			return false, fmt.Errorf("%s: %w", system, err)
		}
		for _, via := range expected.vias {
			s := score(expected.links, found, via)
			if s.listed+s.found == 0 {
				continue
			}
			met = met && s.precision() >= leastPrecision && s.recall() >= leastRecall
			fmt.Printf("%-32s %-8s %6d %6d %9.3f %6.3f\n", system, via, s.listed, s.found, s.precision(), s.recall())
			if verbose {
				printLinks("missed", s.missed)
				printLinks("surplus", s.surplus)
			}
		}
	}
	return met, nil
}

func printLinks(label string, links []link) {
	for _, l := range links {
		fmt.Printf("  %s: %s > %s %s\n", label, l.From, l.To, l.Operation)
	}
}

// export returns the links between the workspace's services, which it names by their folders, as the lists do.
func export(binary, dir string) ([]link, error) {
	command := exec.Command(binary, "-C", dir, "graph", "export", "--view", "services", "--format", "json")
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, err
	}
	var view struct {
		Services []struct{ Name, Dir string }
		Links    []link
	}
	if err := json.Unmarshal(output, &view); err != nil {
		return nil, err
	}
	folders := map[string]string{}
	for _, s := range view.Services {
		folders[s.Name] = filepath.Base(filepath.Join(dir, s.Dir))
	}
	for i := range view.Links {
		view.Links[i].From, view.Links[i].To = folders[view.Links[i].From], folders[view.Links[i].To]
	}
	return slices.DeleteFunc(view.Links, func(l link) bool { return l.From == "" || l.To == "" || l.From == l.To }), nil
}
