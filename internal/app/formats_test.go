package app

import (
	"fmt"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"bizguard/ingest/governance"
	"bizguard/ingest/source"
	"bizguard/internal/team"
	"bizguard/internal/testkit"
	"bizguard/query/knowledge"
)

func TestFilesOfFormat1Open(t *testing.T) {
	archive, home, files := testkit.Must(txtar.ParseFile("testdata/files-1.txtar")), t.TempDir(), map[string][]byte{}
	for _, f := range archive.Files {
		files[f.Name] = f.Data
	}
	g, problems := governance.Parse(files)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	setting := testkit.Must(team.ParseSetting(files[team.SettingFile]))
	corpus := testkit.Must(knowledge.Load(source.Memory(files), func(text string) string { return text }))
	got := fmt.Sprint(len(g.Rules), len(g.Rules[0].Requires), g.Catalog.Capabilities[0].Tests[0].Command, g.Contracts[0].Critical, setting, corpus.Documents())
	if want := "3 7 [mvn test] true {https://bizguard.example.com shop} 1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	testkit.Must(0, txtar.Write(archive, home))
	t.Setenv("BIZGUARD_HOME", home)
	if _, err := team.Connect(setting.URL, false); err != nil {
		t.Errorf("the sign-in is lost: %v", err)
	}
}
