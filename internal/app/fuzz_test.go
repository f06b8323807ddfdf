package app

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"bizguard/decide"
	"bizguard/ingest"
	"bizguard/ingest/source"
)

// fuzzEdits replaces one of the coupon system's files with any bytes, and takes the change through
// reading, linking and every check. Nothing here turns a panic into a refusal, as the command does.
func fuzzEdits(f *testing.F, chosen func(file string) bool) {
	files, workspace := map[string][]byte{}, os.DirFS("../../fixtures/coupons")
	var names []string
	err := fs.WalkDir(workspace, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(file, "/target/") {
			return err
		}
		if files[file], err = fs.ReadFile(workspace, file); chosen(file) {
			f.Add(uint8(len(names)), files[file])
			names = append(names, file)
		}
		return err
	})
	if err != nil {
		f.Fatal(err)
	}
	tree := source.Memory(files)
	base, err := ingest.Index{}.Snapshot(f.Context(), tree)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		file := names[int(which)%len(names)]
		if read := ingest.Read(file, content); read != nil && read.Format == "refused" {
			t.Fatal(read.Problems)
		}
		s := decide.Subject{Old: base, Graph: base.Graph().Graph(), RepositoryOf: func(string) string { return "" },
			Change: source.Change{Before: tree, Edits: []source.Edit{{OldPath: file, NewPath: file, Old: files[file], New: content}}}}
		var err error
		if s.New, err = (ingest.Index{}).Overlay(t.Context(), base, s.Edits); err != nil {
			t.Fatal(err)
		}
		if _, err := decide.Analyze(t.Context(), s, checks); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzJava(f *testing.F) {
	fuzzEdits(f, func(file string) bool { return path.Ext(file) == ".java" && strings.Contains(file, "/main/") })
}

func FuzzGovernance(f *testing.F) {
	fuzzEdits(f, func(file string) bool { return strings.HasPrefix(file, ".bizguard/") && path.Ext(file) == ".yaml" })
}

func FuzzFormats(f *testing.F) {
	fuzzEdits(f, func(file string) bool {
		return !strings.HasPrefix(file, ".") && slices.Contains([]string{".xml", ".yml", ".yaml", ".sql", ".proto", ""}, path.Ext(file))
	})
}
