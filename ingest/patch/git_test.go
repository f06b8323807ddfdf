package patch

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/ingest/source"
)

type state map[string][]byte

// randomStep edits, adds, deletes and renames files made of lines that look like a diff's own.
func randomStep(r *rand.Rand, before state) state {
	names := []string{"A.java", "src/B.java", "src/with space.sql", "src/é 订单.md", "a/b/c", "b/d", `q"uote`, "e and f"}
	traps := []string{"", "}", "}", "-- x", "++ y", "- ", "@@ -1 +1 @@", "```", "diff --git a/x b/x", "\\ z", "\ttab ", "dos\r", "*** End Patch"}
	lines := func(n int) (out []string) {
		for range n {
			if r.IntN(2) == 0 {
				out = append(out, traps[r.IntN(len(traps))]+"\n")
			} else {
				out = append(out, fmt.Sprintf("call%d();\n", r.IntN(1000)))
			}
		}
		return out
	}
	after := maps.Clone(before)
	for range 6 {
		name, other := names[r.IntN(len(names))], names[r.IntN(len(names))]
		content, exists := after[name]
		switch roll := r.IntN(8); {
		case !exists:
			after[name] = []byte(strings.Join(lines(r.IntN(4)*10), ""))
		case roll == 0:
			delete(after, name)
		case roll == 1:
			delete(after, name)
			after[other] = content
		case roll == 2:
			after[name] = []byte(strings.TrimSuffix(string(content), "\n"))
		default:
			old := splitLines(content)
			for range 1 + r.IntN(3) {
				at := r.IntN(len(old) + 1)
				old = slices.Replace(old, at, min(len(old), at+r.IntN(3)), lines(r.IntN(3))...)
			}
			after[name] = []byte(strings.Join(old, ""))
		}
	}
	return after
}

func contents(t *testing.T, tree source.Tree) map[string]string {
	files, err := tree.Files()
	all := map[string]string{}
	for _, f := range files {
		read, _ := source.ReadAll(tree, f.Path)
		all[f.Path] = string(read[f.Path])
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// Whatever git writes for two states leads from the first to the second, given either of them.
func TestAgainstGit(t *testing.T) {
	dir := t.TempDir()
	git := func(args ...string) string {
		cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("git %v: %v", args, err)
		}
		return string(out)
	}
	git("init", "-q")
	r, states := rand.New(rand.NewPCG(1, 2)), []state{{}}
	for step := range 60 {
		before := states[len(states)-1]
		after := randomStep(r, before)
		states = append(states, after)
		for name := range before {
			_ = os.Remove(filepath.Join(dir, name))
		}
		for name, content := range after {
			_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755)
			if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		git("add", "-A")
		git("commit", "-q", "--allow-empty", "-m", "Step\n\n- one\n+ two\n@@ three")
		if step < 2 {
			continue
		}
		check := func(style, text string, before state) source.Change {
			from, to := source.Memory(before), source.Memory(after)
			var change source.Change
			for i, given := range []source.Tree{to, from} {
				var err error
				if change, err = Apply(given, []byte(text)); err != nil {
					t.Fatalf("step %d, %s, tree %d: %v\n%s", step, style, i, err, text)
				}
				if diff := cmp.Diff(contents(t, from), contents(t, change.Before)) + cmp.Diff(contents(t, to), contents(t, change.After())); diff != "" {
					t.Fatalf("step %d, %s, tree %d:\n%s\n%s", step, style, i, diff, text)
				}
			}
			return change
		}
		var change source.Change
		for _, style := range []string{"diff", "diff -U0", "diff -U9 --no-renames", "diff --no-prefix", "diff -C -C", "diff --color", "diff --stat -p --full-index", "-c core.quotePath=false -c diff.suppressBlankEmpty=true diff"} {
			change = check(style, git(append(strings.Fields(style), "HEAD~", "HEAD")...), before)
		}
		check("show", git("show"), before)
		check("fenced", "Done:\n````diff\n"+git("diff", "HEAD~")+"````\n- a note\n", before)
		check("mail", git("format-patch", "--stdout", "-2"), states[len(states)-3])
		check("Unified", Unified(change.Edits), before)
		if err := os.WriteFile(filepath.Join(dir, ".git", "ours.diff"), []byte(Unified(change.Edits)), 0o644); err != nil {
			t.Fatal(err)
		}
		git("apply", "--check", "--reverse", ".git/ours.diff")
	}
}
