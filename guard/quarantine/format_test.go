package quarantine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bizguard/internal/testkit"
)

// The sample holds a deleted folder and a deleted branch. It is never written again.
func TestAQuarantineOfFormat1Opens(t *testing.T) {
	store, tree := New(t.TempDir(), DefaultLimits), testkit.Must(filepath.EvalSymlinks(t.TempDir()))
	testkit.Must(0, os.CopyFS(store.Dir, os.DirFS("testdata/format-1")))
	headers := testkit.Must(store.List())
	if len(headers) != 2 {
		t.Fatalf("%+v", headers)
	}
	if r := testkit.Must(store.Get(headers[0].ID)).Repositories[0]; len(r.Refs["refs/heads/draft"]) != 40 || !store.has(r.Pack) {
		t.Errorf("the branch is lost: %+v", r)
	}
	folder := testkit.Must(store.Get(headers[1].ID))
	move := strings.NewReplacer("/tmp/shop", tree).Replace
	for i, e := range folder.Entries {
		e.Path, e.SameAs, e.Owner = Path(move(string(e.Path))), Path(move(string(e.SameAs))), [2]int{os.Getuid(), os.Getgid()}
		folder.Entries[i] = e
	}
	testkit.Must(store.Restore(folder, RestoreOptions{}))
	for name, want := range map[string]string{"a.txt": "kept\n", "b.txt": "kept\n", "link": "kept\n", "caf\xe9": "raw\n"} {
		if got, err := os.ReadFile(filepath.Join(tree, "notes", name)); string(got) != want {
			t.Errorf("%q: %q, %v", name, got, err)
		}
	}
}
