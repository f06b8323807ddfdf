package data_test

import (
	"os"
	"path/filepath"
	"testing"

	"bizguard/graphdb"
	"bizguard/ingest/ingesttest"
)

func archive(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Each folder of testdata is named for the type of edge that its "// want" comments list.
func TestEdges(t *testing.T) {
	for folder, edge := range map[string]graphdb.EdgeType{"writes": graphdb.Writes, "reads": graphdb.Reads, "maps": graphdb.MapsTo} {
		paths, _ := filepath.Glob("testdata/" + folder + "/*.txtar")
		for _, path := range paths {
			t.Run(path, func(t *testing.T) { ingesttest.Want(t, archive(t, path), edge) })
		}
	}
}
