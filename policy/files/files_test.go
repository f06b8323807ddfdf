package files_test

import (
	"testing"

	"bizguard/ingest/ingesttest"
	"bizguard/ingest/source"
	"bizguard/policy"
	"bizguard/policy/files"
)

func TestWhichCredentialsAsk(t *testing.T) {
	made := []byte("client-secret: " + "Zq8vT3xLm9" + "Rw2KpB7nYc4HdF\n")
	for _, c := range []struct {
		base, added string
		asks        bool
	}{
		{"README.md", "a/src/main/resources/application.yml", true},
		{"README.md", "a/src/test/resources/application.yml", false},
		{"b/src/main/resources/application.yml", "a/src/main/resources/application.yml", false},
		{"b/src/test/resources/application.yml", "a/src/main/resources/application.yml", true},
	} {
		asks := false
		for _, f := range files.Secrets.Run(&policy.Input{Tree: source.Memory(map[string][]byte{c.base: made}), Edits: []source.Edit{{NewPath: c.added, New: made}}}) {
			asks = asks || f.Decision == policy.RequireApproval
		}
		if asks != c.asks {
			t.Errorf("%+v: asks is %v", c, asks)
		}
	}
}

func TestOnlyAnEditedLuaScriptAsks(t *testing.T) {
	p := ingesttest.Link(t, ingesttest.Files(`
-- pom.xml --
<project><groupId>shop</groupId><artifactId>shop</artifactId></project>
-- src/main/java/App.java --
@org.springframework.boot.autoconfigure.SpringBootApplication public class App { public static void main(String[] args) {} }`)).Program()
	const script = "src/main/resources/take.lua"
	for old, want := range map[string]int{"": 0, script: 1} {
		if got := files.Readable.Run(&policy.Input{Before: p, After: p, Edits: []source.Edit{{OldPath: old, NewPath: script, New: []byte("return 1")}}}); len(got) != want {
			t.Errorf("from %q: %v", old, got)
		}
	}
}
