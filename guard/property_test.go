package guard

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"bizguard/guard/guardtest"
	"bizguard/internal/testkit"
)

// picture describes everything below root: kind, mode, content and link target.
func picture(root string) map[string]string {
	all := map[string]string{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		info := testkit.Must(entry.Info())
		all[path] = info.Mode().String()
		if info.Mode().IsRegular() {
			all[path] += fmt.Sprintf(" %.6x", sha256.Sum256(testkit.Must(os.ReadFile(path))))
		} else if info.Mode()&fs.ModeSymlink != 0 {
			all[path] += " -> " + testkit.Must(os.Readlink(path))
		}
		return nil
	})
	return all
}

func same(t *testing.T, what string, want, got map[string]string) {
	t.Helper()
	for _, path := range slices.AppendSeq(slices.Sorted(maps.Keys(want)), maps.Keys(got)) {
		if got[path] != want[path] {
			t.Errorf("%s: %q is %q, was %q", what, path, got[path], want[path])
			return
		}
	}
}

// tree is a random folder. Its links never lead out of it.
type tree struct {
	*rand.Rand
	files, folders []string
}

func (r *tree) pick(from ...string) string { return from[r.IntN(len(from))] }

func (r *tree) grow(dir string, depth int) {
	testkit.Must(0, os.MkdirAll(dir, 0o755))
	r.folders = append(r.folders, dir)
	for i := range r.IntN(6) + max(0, 3-depth*3) {
		name := r.pick("a", "b.txt", "with space", "-rf", "it's", `q"q`, "new\nline", "tab\t", "é密", "\xff\xfe", "*", "[x]", "$x", ".hidden", `back\slash`, "{a,b}", "~") + strconv.Itoa(i)
		path := filepath.Join(dir, name)
		switch kind := r.IntN(10); {
		case kind < 3 && depth < 3:
			r.grow(path, depth+1)
			testkit.Must(0, os.Chmod(path, []fs.FileMode{0o755, 0o700, 0o775 | fs.ModeSetgid, 0o777 | fs.ModeSticky}[r.IntN(4)]))
		case kind == 3 && len(r.files) > 0:
			testkit.Must(0, os.Symlink(r.pick("nowhere", r.pick(r.files...), r.pick(r.folders...)), path))
		case kind == 4 && len(r.files) > 0:
			testkit.Must(0, os.Link(r.pick(r.files...), path))
		case kind == 5 && depth > 1:
			testkit.Must(0, syscall.Mkfifo(path, 0o640))
		default:
			testkit.Must(0, os.WriteFile(path, []byte(strings.Repeat(strconv.Itoa(r.IntN(50)), r.IntN(4)*r.IntN(9000))), 0o600))
			testkit.Must(0, os.Chmod(path, []fs.FileMode{0o644, 0o600, 0o755, 0o664}[r.IntN(4)]))
			r.files = append(r.files, path)
		}
	}
}

func quoted(path string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "\xff\xfe", `'$'\xff\xfe''`).Replace(path) + "'"
}

// destroyer names only absolute paths inside the tree, or paths below a cd to one that has succeeded.
func (r *tree) destroyer() string {
	file := r.pick(r.files...)
	return strings.NewReplacer(
		"FILE", quoted(file), "OTHER", quoted(r.pick(r.files...)), "DIR", quoted(r.pick(r.folders...)),
		"PARENT", quoted(filepath.Dir(file)), "NAME", quoted("./"+filepath.Base(file)),
	).Replace(r.pick(
		"rm -f FILE OTHER", "rm -rf DIR", "rm -rf DIR/*", "rm -rf DIR/.h* DIR/*[0-2]", "unlink FILE", "(cd PARENT && rm NAME)",
		"find DIR -delete", "find DIR -type f -delete", "find DIR -type l -exec rm {} +", "find DIR -empty -delete", "find DIR -mindepth 1 -name '*1' -prune -exec rm -rf {} +",
		"find DIR -type f -print0 | xargs -0 rm -f", `for f in DIR/*; do rm -rf "$f"; done`, `(d=DIR; sh -c 'rm -r "$1"' sh "$d")`,
		": > FILE", "echo new > FILE", "echo new | tee FILE OTHER", "cp OTHER FILE", "mv OTHER FILE", "ln -sf no/where FILE", "truncate -s 1 FILE",
		"dd if=/dev/null of=FILE", "sed -i s/1/x/ FILE", "false && rm FILE", "env A=1 nice rm -r DIR",
	))
}

func run(s *guardtest.Setting, command string) string {
	out, _ := s.Command("bash", "-c", command).CombinedOutput() // a generated command may well fail half-way
	return string(out)
}

// seeds can be raised for a longer hunt.
func seeds(quick int) int {
	more, _ := strconv.Atoi(os.Getenv("BIZGUARD_TEST_SEEDS"))
	return max(quick, more)
}

func unlimited(s *guardtest.Setting) {
	put(filepath.Join(s.Workspace, ConfigFile), "budget: {per_minute: 100000}\n")
}

func put(path, content string) {
	testkit.Must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	testkit.Must(0, os.WriteFile(path, []byte(content), 0o644))
}

func TestDestroyedTreesComeBackIdentical(t *testing.T) {
	s, g := newSetting(t)
	unlimited(s)
	changed := 0
	for seed := range seeds(60) {
		root := filepath.Join(s.Workspace, "tree"+strconv.Itoa(seed))
		r := &tree{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
		if r.grow(root, 0); len(r.files) == 0 {
			continue
		}
		command := r.destroyer()
		for r.IntN(3) == 0 {
			command += r.pick("; ", " && ", "\n") + r.destroyer()
		}
		what := fmt.Sprintf("seed %d, %q", seed, strings.ReplaceAll(command, root, ""))
		before := picture(root)
		verdict := g.BeforeShell(Shell{Command: command})
		if same(t, what+", after the hook", before, picture(root)); verdict.Action != Proceed {
			t.Errorf("%s: %+v", what, verdict)
			continue
		}
		if run(s, command); !maps.Equal(before, picture(root)) {
			changed++
		}
		if verdict.Transaction != "" {
			if _, err := g.Restore(RestoreRequest{ID: verdict.Transaction, Force: true}); err != nil {
				t.Errorf("%s: %v", what, err)
			}
		}
		same(t, what, before, picture(root))
	}
	if changed < seeds(60)/2 {
		t.Errorf("only %d commands destroyed anything", changed)
	}
}

func TestExplicitDeleteKeepsTimesAndHardLinks(t *testing.T) {
	s, g := newSetting(t)
	for seed := range 10 {
		root := filepath.Join(s.Workspace, "tree"+strconv.Itoa(seed))
		r := &tree{Rand: rand.New(rand.NewPCG(uint64(seed), 2))}
		r.grow(root, 0)
		describe := func() map[string]string {
			all := picture(root)
			for _, path := range slices.Concat(r.files, r.folders) {
				info := testkit.Must(os.Lstat(path))
				all[path] += fmt.Sprint(info.ModTime().UnixNano(), info.Sys().(*syscall.Stat_t).Nlink)
			}
			return all
		}
		before := describe()
		if deletion := testkit.Must(g.Delete(DeleteRequest{Paths: []string{root}})); len(picture(root)) > 0 {
			t.Fatalf("seed %d: %+v", seed, deletion)
		}
		testkit.Must(g.Restore(RestoreRequest{Last: true}))
		same(t, root, before, describe())
	}
}

func TestGitStateComesBack(t *testing.T) {
	const describe = "git rev-parse HEAD; git symbolic-ref HEAD; git for-each-ref; git stash list; git ls-files -s; git status -s; git -C ../wt status -s"
	const prune = "git reflog expire --expire=now HEAD refs/heads/main; git gc -q --prune=now"
	for _, command := range []string{
		"git reset --hard", "git reset --hard HEAD~1", "git checkout -- .", "git restore -SW src", "git switch -f feature", "git clean -fd",
		"git stash drop", "git branch -D feature", "git tag -d v1", "git worktree remove --force ../wt", "git rm -rf src",
		"git reset --hard origin/main && git clean -fd && git stash clear", "git checkout feature -- src/util.go",
	} {
		t.Run(command, func(t *testing.T) {
			s, g := newSetting(t)
			run(s, "echo staged > src/new.go; echo staged >> pom.xml; git add src/new.go pom.xml; echo more >> pom.xml; rm web/index.js")
			state := func() map[string]string {
				all := picture(filepath.Dir(s.Workspace))
				maps.DeleteFunc(all, func(path, _ string) bool {
					return strings.Contains(path, "/.git/") || strings.HasPrefix(path, s.Env["BIZGUARD_HOME"])
				})
				all["git"] = run(s, describe)
				return all
			}
			before := state()
			verdict := g.BeforeShell(Shell{Command: command})
			same(t, "after the hook", before, state())
			if out := run(s, command+"; "+prune); maps.Equal(before, state()) {
				t.Fatalf("nothing was destroyed: %s", out)
			}
			if report, err := g.Restore(RestoreRequest{ID: verdict.Transaction, Force: strings.Contains(command, "feature --")}); err != nil {
				t.Fatalf("%v: %+v after %+v", err, report, verdict)
			}
			same(t, "after the restore", before, state())
		})
	}
}
