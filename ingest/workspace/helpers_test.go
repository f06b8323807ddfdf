package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/ingest/source"
	"bizguard/internal/problem"
)

// folder is a temporary folder, with a throw-away home.
type folder struct {
	*testing.T
	dir string
}

func newFolder(t *testing.T) folder {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("BIZGUARD_HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return folder{t, t.TempDir()}
}

func (f folder) in(sub string) folder { return folder{f.T, filepath.Join(f.dir, sub)} }

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) git(args ...string) string {
	f.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}, args...)...)
	var complaint strings.Builder
	cmd.Dir, cmd.Stderr = f.dir, &complaint
	out, err := cmd.Output()
	if err != nil {
		f.Fatalf("git %v: %v: %s", args, err, &complaint)
	}
	return string(out)
}

// write takes paths and contents in turn.
func (f folder) write(files ...string) folder {
	f.Helper()
	for ; len(files) > 0; files = files[2:] {
		path := filepath.Join(f.dir, files[0])
		f.must(os.MkdirAll(filepath.Dir(path), 0o755))
		f.must(os.WriteFile(path, []byte(files[1]), 0o644))
	}
	return f
}

func (f folder) remove(path string) { f.must(os.RemoveAll(filepath.Join(f.dir, path))) }

func (f folder) repo(files ...string) folder {
	f.must(os.MkdirAll(f.dir, 0o755))
	f.git("init", "-q", "-b", "main")
	if len(files) > 0 {
		f.commit(files...)
	}
	return f
}

func (f folder) commit(files ...string) {
	f.write(files...)
	f.git("add", "-A")
	f.git("commit", "-qm", "step")
}

func (f folder) open() *Workspace {
	f.Helper()
	w, err := Open(f.dir)
	f.must(err)
	return w
}

// is returns a check that a change has just the edits described.
func (f folder) is(want ...string) func(source.Change, error) source.Change {
	return func(change source.Change, err error) source.Change {
		f.Helper()
		f.must(err)
		var got []string
		for _, e := range change.Edits {
			text := fmt.Sprintf("%s>%s %s>%s", e.OldPath, e.NewPath, e.Old, e.New)
			if e.OldMode+e.NewMode != "" {
				text += " " + e.OldMode + ">" + e.NewMode
			}
			if e.Opaque != "" {
				text += " opaque"
			}
			if e.Ignored {
				text += " ignored"
			}
			got = append(got, text)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			f.Errorf("edits (-want +got):\n%s", diff)
		}
		return change
	}
}

// holds returns a check that a tree has just the files given as path=content.
func (f folder) holds(want ...string) func(source.Tree, error) source.Tree {
	return func(tree source.Tree, err error) source.Tree {
		f.Helper()
		f.must(err)
		files, err := tree.Files()
		f.must(err)
		var got []string
		for _, file := range files {
			content, err := source.ReadAll(tree, file.Path, "absent")
			f.must(err)
			if source.Hash(content[file.Path]) != file.Hash {
				f.Errorf("%s is listed with another hash", file.Path)
			}
			got = append(got, file.Path+"="+string(content[file.Path]))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			f.Errorf("files (-want +got):\n%s", diff)
		}
		return tree
	}
}

// fails returns a check for a problem, which gives the file that it names.
func (f folder) fails(code string) func(any, error) string {
	return func(_ any, err error) string {
		f.Helper()
		p, _ := errors.AsType[problem.Problem](err)
		if list, ok := errors.AsType[problem.List](err); ok {
			p = list[0]
		}
		if p.Code != code || p.Remedy == "" {
			f.Errorf("got %#v, want %s with a remedy", err, code)
		}
		return p.File
	}
}

func (f folder) stamps() map[string]string {
	stamps := map[string]string{}
	f.must(filepath.Walk(f.dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			stamps[path] = fmt.Sprint(info.Size(), info.ModTime())
		}
		return err
	}))
	return stamps
}
