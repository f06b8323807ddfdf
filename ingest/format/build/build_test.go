package build

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"bizguard/ingest/format/gradle"
	"bizguard/ingest/format/maven"
)

// Each scenario's comment lists its modules: folder, name, compile, test and runtime classpaths, libraries, application.
func TestScenarios(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			poms, scripts := map[string]*maven.POM{}, map[string]*gradle.Script{}
			for _, f := range archive.Files {
				if maven.Reader.Wants(f.Name) {
					document, _ := maven.Reader.Read(f.Name, f.Data)
					poms[f.Name] = document.(*maven.POM)
				} else {
					document, _ := gradle.Reader.Read(f.Name, f.Data)
					scripts[f.Name] = document.(*gradle.Script)
				}
			}
			var got strings.Builder
			for _, m := range Modules(poms, scripts) {
				fmt.Fprintln(&got, m.Dir, m.Name, m.Visible, m.TestVisible, m.Runtime, m.Libraries, m.Boot)
			}
			if diff := cmp.Diff(string(archive.Comment), got.String()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTruncatedFilesAreRead(t *testing.T) {
	archive, _ := txtar.ParseFile("testdata/gradle.txtar")
	for _, f := range archive.Files {
		for end := range f.Data {
			if document, _ := gradle.Reader.Read(f.Name, f.Data[:end]); document == nil {
				t.Fatalf("%s cut at %d", f.Name, end)
			}
		}
	}
	document, problems := maven.Reader.Read("pom.xml", []byte("<project>\n<artifactId>a</artifactId>\n<dependencies></project>"))
	if document.(*maven.POM).Artifact != "a" || len(problems) != 1 || problems[0].Line != 3 {
		t.Errorf("%+v, %v", document, problems)
	}
}
