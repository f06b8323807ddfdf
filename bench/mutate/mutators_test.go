package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bizguard/internal/testkit"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

func mutantsIn(t *testing.T, dir string) []*mutant {
	t.Helper()
	_, all, err := generate([]string{dir})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func hasKind(mutants []*mutant, name string) bool {
	return slices.ContainsFunc(mutants, func(m *mutant) bool { return m.kind == name })
}

func TestEveryKindApplies(t *testing.T) {
	all := mutantsIn(t, "testdata/shop")
	for _, k := range slices.Concat(removingKinds, preservingKinds) {
		if !hasKind(all, k.name) {
			t.Errorf("no %s mutant", k.name)
		}
	}
}

// The JVM is the oracle: every mutant compiles, a preserving one writes and refuses what the original does, and a
// removing one writes more on some input.
func TestLabelsHoldWhenRun(t *testing.T) {
	testkit.Need(t, "javac")
	driver, err := filepath.Abs("testdata/Driver.java")
	if err != nil {
		t.Fatal(err)
	}
	all := mutantsIn(t, "testdata/shop")
	all = append([]*mutant{{file: all[0].file, label: preserving}}, all...)
	java := exec.CommandContext(t.Context(), "java", "-XX:TieredStopAtLevel=1", driver)
	java.Dir, java.Stderr = t.TempDir(), os.Stderr
	for i, m := range all {
		folder := fmt.Sprint("m", i)
		source := strings.Replace(m.file.edited(0, len(m.file.src), m.change), "package shop", "package "+folder, 1)
		write(t, filepath.Join(java.Dir, folder, "Shop.java"), source)
		java.Args = append(java.Args, folder)
	}
	out, err := java.Output()
	if err != nil {
		t.Fatal(err)
	}
	traces := strings.Split(string(out), "\n")
	for i, m := range all {
		switch {
		case m.label == preserving && traces[i] != traces[0]:
			t.Errorf("%s changes behaviour: %v", m.kind, m.change)
		case m.label == removing && !strings.HasPrefix(m.kind, "drop-") && !writesMore(traces[i], traces[0]):
			// The drop- kinds show only under a framework or a second thread.
			t.Errorf("%s lets no new write through: %v", m.kind, m.change)
		}
	}
}

func writesMore(trace, original string) bool {
	before := strings.Split(original, ";")
	for i, after := range strings.Split(trace, ";") {
		if strings.Count(after, " ") > strings.Count(before[i], " ") {
			return true
		}
	}
	return false
}

func TestDoubtfulPlacesAreLeftAlone(t *testing.T) {
	const guard = `if (a < 0) throw new E(); `
	for _, c := range []struct{ why, kind, sure, doubtful string }{
		{"no write follows", "delete-if-throw",
			`void f(int a) {` + guard + `r.save(a); }`, `void f(int a) { r.save(a);` + guard + `}`},
		{"null fails anyway", "delete-if-throw",
			`void f(O o) { if (o == null) throw new E(); r.save(o); }`, `void f(O o) { if (o == null) throw new E(); r.save(o.id()); }`},
		{"another guard may cover it", "delete-if-return",
			`void f(O o) { if (o.state() == 1) return; if (o.age() != 2) throw new E(); r.save(o); }`,
			`void f(O o) { if (o.state() == 1) return; if (o.state() != 2) throw new E(); r.save(o); }`},
		{"nothing to write", "unwrap-write",
			`void f(L l) { if (l.isValid()) r.saveAll(l); }`, `void f(L l) { if (!l.isEmpty()) r.saveAll(l); }`},
		{"a late throw rolls back", "move-after-write",
			`public void f(int a) {` + guard + `r.save(a); }`, `@Transactional public void f(int a) {` + guard + `r.save(a); }`},
		{"only one write runs", "drop-transaction",
			`@Transactional public void f(int a) { if (a > 0) { r.save(a); } r.delete(a); }`,
			`@Transactional public void f(int a) { if (a > 0) { r.save(a); return; } r.delete(a); }`},
		{"nobody shares the monitor", "drop-lock",
			`void f(Object m) { synchronized (m) { r.save(1); } }`, `void f() { Object m = new Object(); synchronized (m) { r.save(1); } }`},
		{"the framework reads the name", "rename-parameter",
			`void f(int a) {` + guard + `r.save(a); }`, `@GetMapping void f(int a) {` + guard + `r.save(a); }`},
		{"the second guard needs the first", "reorder-guards",
			`void f(int a, O o) { if (o == null) throw new E();` + guard + `r.save(o); }`,
			`void f(O o) { if (o == null) throw new E(); if (o.isOld()) throw new E(); r.save(o); }`},
		{"a local would capture the helper's field", "inline-helper",
			`void f(int b) { v(); r.save(b); } private void v() {` + guard + `}`, `void f(int a) { v(); r.save(a); } private void v() {` + guard + `}`},
	} {
		for members, want := range map[string]bool{c.sure: true, c.doubtful: false} {
			dir := t.TempDir()
			write(t, filepath.Join(dir, "C.java"), "@RestController class C { OrderRepository r; "+members+" }")
			if got := hasKind(mutantsIn(t, dir), c.kind); got != want {
				t.Errorf("%s: %s applies = %v in %s", c.why, c.kind, got, members)
			}
		}
	}
}

func TestDiffsApplyWhateverTheLineEnds(t *testing.T) {
	source := mutantsIn(t, "testdata/shop")[0].file.src
	for _, content := range []string{source, strings.ReplaceAll(source, "\n", "\r\n"), strings.TrimSpace(source)} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "src/main/Shop.java"), content)
		write(t, filepath.Join(dir, "src/test/Shop.java"), content)
		all := mutantsIn(t, dir)
		for _, m := range slices.Concat(draw(all, removing, 10, 1), draw(all, preserving, 10, 1)) {
			apply := exec.CommandContext(t.Context(), "git", "apply", "--check")
			apply.Dir, apply.Stdin = dir, strings.NewReader(string(m.diff))
			apply.Env = append(os.Environ(), "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
			if out, err := apply.CombinedOutput(); err != nil || m.file.path != "src/main/Shop.java" {
				t.Errorf("%s in %s: %v\n%s", m.kind, m.file.path, err, out)
			}
		}
	}
}
