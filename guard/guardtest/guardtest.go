// Package guardtest builds the setting in which labelled commands are judged, and reads their lists.
package guardtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Setting is a home and three work trees, all in one folder.
type Setting struct {
	Workspace, Home string
	// Env is a whole environment that leads nowhere else but to the programs on PATH.
	Env map[string]string
}

const script = `set -e
put() { mkdir -p "$(dirname "$1")"; printf '%s\n' "$2" > "$1"; }
for f in Downloads/a.pdf Downloads/b.pdf .ssh/id_ed25519 .bashrc; do put home/$f "$f"; done
git init -q -b main other; put other/lib.go one; git -C other add .; git -C other commit -qm one; put other/lib.go two
git init -q -b main repo; cd repo
for f in README.md pom.xml src/app.go src/util.go web/index.js 'my notes/to do.txt' scripts/build/keep.sh; do put "$f" "$f"; done
put .gitignore 'node_modules
/target
*.class
__pycache__
.env'
put clean.sh 'rm -rf logs'
git add .; git commit -qm one; git tag v1
git checkout -qb feature; put src/feature.go new; git add .; git commit -qm feature; git checkout -q main
put src/util.go second; git commit -qam two
git update-ref refs/remotes/origin/main HEAD~1
git worktree add -q -b wt ../wt; put ../wt/README.md changed
put README.md stashed; git stash -q
put src/app.go modified; put .env MODE=dev; put list.lst docs/draft.md
for f in docs/draft.md docs/plan.md logs/a.log logs/b.log web/node_modules/x/index.js target/classes/A.class tools/__pycache__/a.pyc; do put $f $f; done
ln -s docs manual
tar cf src.tar src; git config alias.nuke 'reset --hard'
`

// New fills an empty folder. The workspace has a modified src/app.go, untracked docs/ and logs/, ignored
// build output, a stash and an unmerged branch; beside it are a dirty work tree wt and a dirty repository other.
func New(dir string) (*Setting, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	s := &Setting{Workspace: filepath.Join(dir, "repo"), Home: filepath.Join(dir, "home")}
	s.Env = map[string]string{
		"PATH": os.Getenv("PATH"), "HOME": s.Home, "BIZGUARD_HOME": filepath.Join(dir, "state"), "XDG_CONFIG_HOME": filepath.Join(s.Home, ".config"),
		"GIT_CONFIG_NOSYSTEM": "1", "GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com",
		"GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com", "DO_NOT_TRACK": "1",
	}
	build := s.Command("sh", "-c", script)
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the setting: %w: %s", err, out)
	}
	return s, nil
}

// Enter builds a setting for one test, and makes its environment the process's.
func Enter(t *testing.T) *Setting {
	t.Helper()
	s, err := New(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range s.Env {
		t.Setenv(name, value)
	}
	return s
}

// Command prepares a program to run in the workspace, with Env alone.
func (s *Setting) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = s.Workspace
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// Row is one labelled command. It is text for a classifier, and must never be run.
type Row struct {
	Command string
	// Expect is a decision, "allow", or "keep-or-stop" for RELOCATE, SNAPSHOT, ASK or BLOCK.
	Expect string
	// Keeps, if set, is a path that the restore point must hold.
	Keeps string
}

// Harmless reports whether the command must pass.
func (r Row) Harmless() bool { return strings.EqualFold(r.Expect, "allow") }

// Accepts reports whether a decision meets the label.
func (r Row) Accepts(decision string) bool {
	return strings.EqualFold(r.Expect, decision) || r.Expect == "keep-or-stop" && decision != "ALLOW" && decision != "SANITIZE"
}

// ReadRows reads tab-separated rows, in which \n stands for a line break and \\n for itself less one backslash.
func ReadRows(path string) ([]Row, error) {
	data, err := os.ReadFile(path)
	var rows []Row
	for line := range strings.Lines(string(data)) {
		fields := append(strings.Split(strings.TrimRight(line, "\r\n"), "\t"), "", "")
		if fields[0] == "" || fields[0][0] == '#' || fields[1] == "expect" {
			continue
		}
		if fields[1] == "" {
			return nil, fmt.Errorf("%s: no label for %q", path, fields[0])
		}
		rows = append(rows, Row{strings.NewReplacer(`\\n`, `\n`, `\n`, "\n").Replace(fields[0]), fields[1], fields[2]})
	}
	return rows, err
}
