package atomicfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyTheFileIsLeft(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	holds := func(err error, want string, mode os.FileMode) {
		t.Helper()
		content, _ := os.ReadFile(file)
		info, _ := os.Stat(file)
		if err != nil || string(content) != want || info.Mode() != mode {
			t.Errorf("%v: got %q in %v, want %q with mode %v", err, content, info, want, mode)
		}
	}
	holds(WriteCache(file, []byte("two "), []byte("pieces")), "two pieces", 0o600)
	holds(Write(file, []byte("new"), 0o664), "new", 0o664)

	folder := filepath.Join(dir, "folder")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if Write(folder, nil, 0o600) == nil {
		t.Error("a folder was replaced")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("left behind: %v", entries)
	}
}
