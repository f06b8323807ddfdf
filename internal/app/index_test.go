package app_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/fixtures"
	"bizguard/internal/app"
	"bizguard/internal/testkit"
	"bizguard/policy"
)

func coupons(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := fixtures.Write(fixtures.Coupons, dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func open(t *testing.T, dir, home string) *app.App {
	t.Helper()
	a := testkit.Must(app.Open(app.Options{Dir: dir, Home: home}))
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func filesIn(dir string) (files []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() {
			files = append(files, path)
		}
		return nil
	})
	return files
}

// randomEdit does to one file what a careless editor might, or puts back an original.
func randomEdit(r *rand.Rand, dir string, originals map[string][]byte, paths []string) string {
	files := filesIn(dir)
	file := files[r.IntN(len(files))]
	text := string(testkit.Must(os.ReadFile(file)))
	lines := strings.SplitAfter(text, "\n")
	at := r.IntN(len(lines))
	wordsOf := func(text string) []string {
		return append(strings.FieldsFunc(text, func(c rune) bool { return (c < 'A' || c > 'Z') && (c < 'a' || c > 'z') }), "word")
	}
	kind := r.IntN(9)
	switch kind {
	case 0:
		return fmt.Sprint("delete ", file, os.Remove(file))
	case 1:
		return fmt.Sprint("move ", file, os.Rename(file, filepath.Join(filepath.Dir(files[r.IntN(len(files))]), filepath.Base(file))))
	case 2:
		text = strings.Join(slices.Delete(lines, at, at+1), "")
	case 3:
		text = strings.Join(slices.Insert(lines, at, "\n\n"), "")
	case 4, 5:
		words, all := wordsOf(lines[at]), wordsOf(text)
		text = strings.ReplaceAll(text, words[r.IntN(len(words))], all[r.IntN(len(all))])
	case 6:
		words := wordsOf(lines[at])
		word := words[r.IntN(len(words))]
		lines[at] = strings.Replace(lines[at], word, word+"x", 1)
		text = strings.Join(lines, "")
	default:
		for _, i := range r.Perm(len(paths)) {
			if now, _ := os.ReadFile(paths[i]); string(now) != string(originals[paths[i]]) {
				file, text = paths[i], string(originals[paths[i]])
				break
			}
		}
	}
	return fmt.Sprint("edit ", kind, " of ", file, " at line ", at+1, " ", os.WriteFile(file, []byte(text), 0o644))
}

func TestAnUpdatedIndexEqualsAColdOne(t *testing.T) {
	seeds := uint64(4)
	if os.Getenv("BIZGUARD_LONG_TESTS") != "" {
		seeds = 100
	}
	for seed := range seeds {
		dir, r := coupons(t), rand.New(rand.NewPCG(seed, 1))
		paths, originals := filesIn(dir), map[string][]byte{}
		for _, path := range paths {
			originals[path] = testkit.Must(os.ReadFile(path))
		}
		updated := open(t, dir, t.TempDir())
		if graph := testkit.Must(updated.FullGraph(t.Context())); len(graph.Edges) < 100 {
			t.Fatalf("only %d edges", len(graph.Edges))
		}
		for step := range 30 {
			edit := randomEdit(r, dir, originals, paths)
			cold := open(t, dir, t.TempDir())
			for _, view := range []func(*app.App) any{
				func(a *app.App) any { return testkit.Must(a.FullGraph(t.Context())) },
				func(a *app.App) any { return testkit.Must(a.Services(t.Context())) },
			} {
				if want, got := view(cold), view(updated); string(testkit.Must(json.Marshal(want))) != string(testkit.Must(json.Marshal(got))) {
					t.Fatalf("seed %d, step %d, %s (-cold +updated):\n%s", seed, step, edit, cmp.Diff(want, got))
				}
			}
		}
	}
}

func TestADamagedIndexIsRebuilt(t *testing.T) {
	dir, request := coupons(t), app.Request{Diff: testkit.Must(fixtures.Diff("drop-idempotency-check"))}
	want := testkit.Must(open(t, dir, t.TempDir()).Check(t.Context(), request))
	if want.Decision != policy.Block {
		t.Fatal(want.Summary)
	}
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 24 {
		home := t.TempDir()
		testkit.Must(open(t, dir, home).Index(t.Context(), false))
		files := filesIn(filepath.Join(home, "index"))
		file := files[round%len(files)]
		content := testkit.Must(os.ReadFile(file))
		switch round / len(files) {
		case 0:
			content = content[:len(content)/2]
		case 1:
			content = nil
		default:
			for range 1 + len(content)/5000 {
				content[r.IntN(len(content))] ^= 1 << r.IntN(8)
			}
		}
		if err := os.Remove(file); err != nil || os.WriteFile(file, content, 0o600) != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, testkit.Must(open(t, dir, home).Check(t.Context(), request))); diff != "" {
			t.Fatalf("round %d, %s:\n%s", round, filepath.Base(file), diff)
		}
	}
}

func TestManyUseOneIndexAtOnce(t *testing.T) {
	dir, home, request := coupons(t), t.TempDir(), app.Request{Diff: testkit.Must(fixtures.Diff("drop-idempotency-check"))}
	want := testkit.Must(open(t, dir, t.TempDir()).Check(t.Context(), request))
	var users sync.WaitGroup
	for i := range 8 {
		users.Go(func() {
			a := open(t, dir, home)
			if _, err := a.Index(t.Context(), i%4 == 0); err != nil {
				t.Error(err)
			}
			if got, err := a.Check(t.Context(), request); err != nil || !cmp.Equal(want, got) {
				t.Error(err, cmp.Diff(want, got))
			}
		})
	}
	users.Wait()
}
