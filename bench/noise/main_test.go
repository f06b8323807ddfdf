package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAStopIsScoredAgainstItsLabel(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("BIZGUARD_HOME", t.TempDir())
	dir := t.TempDir()
	write := func(file, content string) {
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	git := func(args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatal(err, string(out))
		}
		return string(out)
	}
	git("init")
	for _, guard := range []string{"if (n < 1) return;", "if (1 > n) return;", ""} {
		write(filepath.Join(dir, "Shop.java"), "interface OrderRepository { void save(int n); } class Shop { OrderRepository orders; public void buy(int n) { "+guard+" orders.save(n); } }")
		git("add", ".")
		git("commit", "-m", "edit")
	}
	file := filepath.Join(t.TempDir(), "labels.tsv")
	write(file, filepath.Base(dir)+"\t"+git("rev-parse", "HEAD")[:idLength]+"\twanted\tthe guard goes\n")
	var out strings.Builder
	if err := run(options{n: 2, labels: file, dirs: []string{dir}}, &out); err != nil {
		t.Fatal(err)
	}
	if want := "all 2 1 (50.0%) 0 (0.0%) 1 (50.0%) 0 (0.0%) 0 (0.0%) 1 of 1"; !strings.HasSuffix(strings.Join(strings.Fields(out.String()), " "), want) {
		t.Errorf("got\n%s", &out)
	}
}
