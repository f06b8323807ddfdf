package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bizguard/decide"
	"bizguard/policy"
)

func TestTheSeedDecidesTheDraw(t *testing.T) {
	diffs := func(seed uint64) (all []string) {
		for _, m := range draw(mutantsIn(t, "testdata/shop"), preserving, 10, seed) {
			all = append(all, string(m.diff))
		}
		return all
	}
	if first := diffs(1); len(first) != 10 || !slices.Equal(first, diffs(1)) || slices.Equal(first, diffs(2)) {
		t.Error("want ten mutants, the same for one seed and others for another")
	}
}

func TestScoring(t *testing.T) {
	always := func(verdict policy.Verdict, err error) func(string, string) (gate, error) {
		return func(string, string) (gate, error) {
			return func([]byte) (decide.Decision, error) { return decide.Decision{Decision: verdict}, err }, nil
		}
	}
	for _, c := range []struct {
		name           string
		open           func(string, string) (gate, error)
		caught, alarms string
		misses         int
	}{
		{"bizguard", openGate, "2 of 2 (100.0%); incomplete: 0", "0 of 2 (0.0%); incomplete: 0", 0},
		{"lenient", always(policy.AllowWithTests, nil), "0 of 2 (0.0%); incomplete: 0", "0 of 2", 2},
		{"strict", always(policy.Block, nil), "2 of 2", "2 of 2 (100.0%)", 2},
		{"failing", always("", errors.New("no")), "0 of 2 (0.0%); incomplete: 2", "0 of 2 (0.0%); incomplete: 2", 4},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := options{open: c.open, out: t.TempDir(), kinds: "delete-if-throw,ignore-row-count,add-comment", n: 2, dirs: []string{filepath.Join(t.TempDir(), "shop")}}
			var out strings.Builder
			if err := errors.Join(os.CopyFS(o.dirs[0], os.DirFS("testdata/shop")), run(o, &out)); err != nil {
				t.Fatal(err)
			}
			for _, want := range []string{"caught: " + c.caught, "false alarms: " + c.alarms, "delete-if-throw"} {
				if !strings.Contains(out.String(), want) {
					t.Errorf("want %q in\n%s", want, &out)
				}
			}
			if saved, _ := filepath.Glob(filepath.Join(o.out, "shop", "*.diff")); len(saved) != c.misses {
				t.Errorf("saved %v, want %d misses", saved, c.misses)
			}
		})
	}
}
