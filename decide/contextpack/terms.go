package contextpack

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"bizguard/ingest"
	"bizguard/ingest/source"
	"bizguard/internal/layers"
	"bizguard/internal/pack"
	"bizguard/query/knowledge/lexical"
)

const (
	// termsVersion names the cached view. It changes with what terms are made.
	termsVersion = "terms-1"
	// maxSearched is how much of a file is read for words.
	maxSearched = 256 << 10
	filesPerJob = 256
)

// searchable is a file with its words: those of its text, of its name, and of its folders.
type searchable struct {
	source.File
	text, name, folder lexical.Bag
}

// searchables returns the files of a tree that BizGuard reads. The cache, if there is one, keeps their words.
func searchables(tree source.Tree, cache layers.Folder) ([]searchable, error) {
	all, err := tree.Files()
	if err != nil {
		return nil, err
	}
	var view layers.View
	if cache != "" {
		view, _ = cache.Load(termsVersion)
	}
	var files []searchable
	var missing []int
	for _, file := range all {
		if ingest.Wanted(file.Path) {
			value, _ := view.Get(file.Path)
			s, ok := decodeSearchable(file, value)
			if files = append(files, s); !ok {
				missing = append(missing, len(files)-1)
			}
		}
	}
	if view.Err() != nil {
		if err := cache.Drop(termsVersion); err != nil {
			return nil, err
		}
		return searchables(tree, cache)
	}
	if err := analyse(tree, files, missing); err != nil || cache == "" || len(missing) == 0 {
		return files, err
	}
	var records []layers.Record
	for _, i := range missing {
		records = append(records, layers.Put(files[i].Path, files[i].encode(), nil))
	}
	if err := cache.Save(termsVersion, view.With(records)); err != nil {
		return nil, err
	}
	return files, cache.Drop()
}

// analyse fills in the words of the files at some positions.
func analyse(tree source.Tree, files []searchable, positions []int) error {
	var group errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for share := range slices.Chunk(positions, max(filesPerJob, (len(positions)+workers-1)/workers)) {
		group.Go(func() error {
			var analyzer lexical.Analyzer
			var paths []string
			byPath := map[string]*searchable{}
			for _, i := range share {
				paths, byPath[files[i].Path] = append(paths, files[i].Path), &files[i]
			}
			return tree.Read(paths, func(file string, content []byte) error {
				s := byPath[file]
				s.text = analyzer.Bag(withoutPreamble(string(content[:min(len(content), maxSearched)])))
				s.name, s.folder = analyzer.Bag(strings.TrimSuffix(path.Base(file), path.Ext(file))), analyzer.Bag(path.Dir(file))
				return nil
			})
		})
	}
	return group.Wait()
}

// withoutPreamble drops a Java file's licence, which says the same in every file.
func withoutPreamble(text string) string {
	if before, after, ok := strings.Cut(text, "*/\npackage "); ok && !strings.Contains(before, "*/") {
		return after
	}
	return text
}

func (s searchable) encode() []byte {
	return pack.Write(func(w *pack.Writer) {
		w.String(s.Hash)
		for _, bag := range []lexical.Bag{s.text, s.name, s.folder} {
			pack.WriteList(w, bag.Terms, (*pack.Writer).String)
			pack.WriteList(w, bag.Counts, (*pack.Writer).Int)
			w.Int(bag.Length)
		}
	})
}

func decodeSearchable(file source.File, value []byte) (s searchable, ok bool) {
	if s.File = file; value == nil {
		return s, false
	}
	r := pack.Read(value)
	if r.String() != file.Hash {
		return s, false
	}
	for _, bag := range []*lexical.Bag{&s.text, &s.name, &s.folder} {
		*bag = lexical.Bag{Terms: pack.ReadList(&r, (*pack.Reader).String), Counts: pack.ReadList(&r, (*pack.Reader).Int), Length: r.Int()}
	}
	return s, true
}
