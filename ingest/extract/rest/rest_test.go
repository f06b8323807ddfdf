package rest_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/graphdb"
	"bizguard/ingest/ingesttest"
)

// application is put at the top of each App.java, and makes its folder a service.
const application = "@SpringBootApplication class App {}\n"

// Each scenario marks its client calls with "// want", and lists its routes in a file of that name.
func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			archive := strings.ReplaceAll(string(text), "/App.java --\n", "/App.java --\n"+application)
			s := ingesttest.Want(t, archive, graphdb.Requests)
			var routes []string
			for _, e := range s.Graph().EdgesOfType(graphdb.Routes) {
				routes = append(routes, strings.TrimPrefix(e.From, "service://")+">"+e.To)
			}
			slices.Sort(routes)
			want := slices.Sorted(strings.FieldsSeq(string(ingesttest.Files(archive)["routes"])))
			if diff := cmp.Diff(want, slices.Compact(routes)); diff != "" {
				t.Errorf("routes (-want +got):\n%s", diff)
			}
		})
	}
}
