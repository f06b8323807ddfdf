// Package flowtest runs scenarios that are written as txtar archives.
//
// An archive holds the files of a workspace, and then any number of cases, each a change to it:
//
//	-- case the guard is deleted --
//	- store.check(key);
//	+ log.info(key);
//	= BLOCK is reached without Store.check
//
// A run of "-" lines is a piece of source, found whatever its white space, and the "+" lines after
// it take its place. "@ PATH" adds the "+" lines that follow as a file, or with none removes it.
// Each "=" line is a finding's decision and a part of its message; no other finding may appear.
package flowtest

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"bizguard/ingest"
	"bizguard/ingest/ingesttest"
	"bizguard/ingest/source"
	"bizguard/policy"
	"bizguard/policy/flow"
)

// Check judges a change.
type Check func(t *testing.T, change source.Change, code *flow.Change) []policy.Finding

// Judge links both states of a change and runs the check. base is the snapshot of change.Before.
func (check Check) Judge(t *testing.T, base *ingest.Snapshot, change source.Change) []policy.Finding {
	t.Helper()
	after, err := ingest.Index{}.Overlay(t.Context(), base, change.Edits)
	if err != nil {
		t.Fatal(err)
	}
	for _, edit := range change.Edits {
		if f := after.Program().File(edit.NewPath); f != nil && len(f.Facts.Problems) > 0 {
			t.Fatal(f.Facts.Problems)
		}
	}
	return check(t, change, flow.NewChange(base.State, after.State, change.Edits))
}

// Run runs every case of every archive in testdata.
func (check Check) Run(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar") // the pattern is well formed
	if len(paths) == 0 {
		t.Fatal("no scenario")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string][]byte{}
		cases := slices.DeleteFunc(archive.Files, func(f txtar.File) bool {
			if !strings.HasPrefix(f.Name, "case ") {
				files[f.Name] = f.Data
			}
			return files[f.Name] != nil
		})
		base := ingesttest.Link(t, files)
		for _, c := range cases {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+c.Name[len("case "):], func(t *testing.T) {
				edits, wanted := parse(t, files, string(c.Data))
				expect(t, wanted, check.Judge(t, base, source.Change{Before: source.Memory(files), Edits: edits}))
			})
		}
	}
}

func parse(t *testing.T, base map[string][]byte, text string) (edits []source.Edit, wanted []string) {
	files := maps.Clone(base)
	var path, old, replacement string
	flush := func() {
		switch {
		case path != "" && replacement == "":
			delete(files, path)
		case path != "":
			files[path] = []byte(replacement)
		case old != "":
			replace(t, files, old, replacement)
		}
		path, old, replacement = "", "", ""
	}
	previous := byte(0)
	for line := range strings.Lines(text) {
		switch rest := strings.TrimPrefix(line[1:], " "); line[0] {
		case '@':
			flush()
			path = strings.TrimSpace(rest)
		case '-':
			if previous != '-' {
				flush()
			}
			old += rest
		case '+':
			replacement += rest
		case '=':
			wanted = append(wanted, strings.TrimSpace(rest))
		}
		previous = line[0]
	}
	flush()
	all := maps.Clone(base)
	maps.Copy(all, files)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if edit := (source.Edit{Old: base[path], New: files[path]}); string(edit.Old) != string(edit.New) {
			if edit.Old != nil {
				edit.OldPath = path
			}
			if edit.New != nil {
				edit.NewPath = path
			}
			edits = append(edits, edit)
		}
	}
	return edits, wanted
}

func replace(t *testing.T, files map[string][]byte, old, replacement string) {
	pattern := regexp.MustCompile(strings.Join(strings.Fields(regexp.QuoteMeta(old)), `\s+`))
	found := 0
	for path, content := range files {
		found += len(pattern.FindAll(content, -1))
		files[path] = pattern.ReplaceAllLiteral(content, []byte(strings.TrimSpace(replacement)))
	}
	if found != 1 {
		t.Fatalf("found %d times: %s", found, old)
	}
}

func expect(t *testing.T, wanted []string, findings []policy.Finding) {
	for _, f := range findings {
		i := slices.IndexFunc(wanted, func(want string) bool {
			decision, part, _ := strings.Cut(want, " ")
			return decision == string(f.Decision) && strings.Contains(f.Message, part)
		})
		if i < 0 {
			t.Errorf("surplus: %s %s\n%v", f.Decision, f.Message, f.Evidence)
		} else {
			wanted = slices.Delete(wanted, i, i+1)
		}
	}
	for _, want := range wanted {
		t.Errorf("missing: %s", want)
	}
}
