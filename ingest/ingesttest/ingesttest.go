// Package ingesttest links sources that are written in a test, as a txtar archive.
package ingesttest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"bizguard/graphdb"
	"bizguard/ingest"
	"bizguard/ingest/source"
)

// Files returns an archive's files by path.
func Files(archive string) map[string][]byte {
	files := map[string][]byte{}
	for _, f := range txtar.Parse([]byte(archive)).Files {
		files[f.Name] = f.Data
	}
	return files
}

// Link returns the snapshot of some files.
func Link(t testing.TB, files map[string][]byte) *ingest.Snapshot {
	t.Helper()
	s, err := ingest.Index{}.Snapshot(t.Context(), source.Memory(files))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Want links an archive and compares the edges of the types, and the unknowns, with its comments.
// A line that makes edges ends in "// want END END", where each END ends the id that an edge
// enters, or is "?" and the code of an unknown. One that is missing and one too many both fail.
func Want(t testing.TB, archive string, types ...graphdb.EdgeType) *ingest.Snapshot {
	t.Helper()
	files := Files(archive)
	s := Link(t, files)
	wanted := map[string][]string{}
	for path, content := range files {
		for i, line := range strings.Split(string(content), "\n") {
			if _, ends, ok := strings.Cut(line, "// want "); ok {
				wanted[fmt.Sprintf("%s:%d", path, i+1)] = slices.Sorted(strings.FieldsSeq(ends))
			}
		}
	}
	got := map[string][]string{}
	add := func(file string, line int, id string) {
		place := fmt.Sprintf("%s:%d", file, line)
		if at := slices.IndexFunc(wanted[place], func(end string) bool { return strings.HasSuffix(id, end) }); at >= 0 {
			id = wanted[place][at]
		}
		got[place] = append(got[place], id)
		slices.Sort(got[place])
	}
	for _, e := range s.Graph().EdgesOfType(types...) {
		add(e.File, e.Line, e.To)
	}
	for _, u := range s.Graph().Unknowns() {
		add(u.File, u.Line, "?"+u.Code)
	}
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("edges (-want +got):\n%s", diff)
	}
	return s
}
