package ingest_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/ingest"
	"bizguard/ingest/ingesttest"
	"bizguard/ingest/source"
)

// TestEditedScenariosLinkAsColdOnes alters each line of the scenarios that join files: it drops the
// line, moves it down, changes its strings, and empties its argument lists.
func TestEditedScenariosLinkAsColdOnes(t *testing.T) {
	text, arguments := regexp.MustCompile(`"(\w)`), regexp.MustCompile(`\([^()]*\)`)
	for _, extractor := range []string{"messaging", "rpc", "runtime"} {
		scenarios, _ := filepath.Glob("extract/" + extractor + "/testdata/*.txtar")
		for _, scenario := range scenarios {
			archive, err := os.ReadFile(scenario)
			if err != nil {
				t.Fatal(err)
			}
			files := ingesttest.Files(string(archive))
			base := ingesttest.Link(t, files)
			for path, content := range files {
				lines := strings.Split(string(content), "\n")
				for i, line := range lines {
					for _, altered := range []string{"", "\n" + line, text.ReplaceAllString(line, `"x$1`), arguments.ReplaceAllString(line, "()")} {
						if altered == line {
							continue
						}
						edited := maps.Clone(files)
						edited[path] = []byte(strings.Join(slices.Replace(slices.Clone(lines), i, i+1, altered), "\n"))
						updated, err := ingest.Index{}.Overlay(t.Context(), base, []source.Edit{{OldPath: path, NewPath: path, Old: content, New: edited[path]}})
						if err != nil {
							t.Fatalf("%s: %s:%d as %q: %v", scenario, path, i+1, altered, err)
						}
						cold := ingesttest.Link(t, edited)
						for other := range files {
							if diff := cmp.Diff(cold.PartOf(other), updated.PartOf(other)); diff != "" {
								t.Fatalf("%s: with %s:%d as %q, %s differs (-cold +updated):\n%s", scenario, path, i+1, altered, other, diff)
							}
						}
					}
				}
			}
		}
	}
}
