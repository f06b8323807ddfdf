package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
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
	const protocol = `[ "$1" = -C ] && [ -f "$2/Shop.java" ] && [ "$3 $4 $5 $6" = "check --diff - --json" ] || exit 9` + "\n"
	answer := func(decision string) string { return `echo '{"decision": "` + decision + `"}'; exit 3` }
	for _, c := range []struct {
		name, script, caught, alarms string
		misses                       int
		fails                        bool
	}{
		{"right", `if grep -q '^-.*throw'; then ` + answer("REQUIRE_APPROVAL") + `; else ` + answer("ALLOW") + `; fi`,
			"2 of 2 (100.0%); incomplete or failed: 0", "0 of 2 (0.0%); incomplete or failed: 0", 0, false},
		{"lenient", answer("ALLOW_WITH_TESTS"), "0 of 2 (0.0%); incomplete or failed: 0", "0 of 2", 2, false},
		{"strict", answer("BLOCK"), "2 of 2", "2 of 2 (100.0%)", 2, false},
		{"incomplete", answer("CHECK_INCOMPLETE"), "0 of 2 (0.0%); incomplete or failed: 2", "0 of 2 (0.0%); incomplete or failed: 2", 4, false},
		{"crashing", "exit 1", "0 of 2 (0.0%); incomplete or failed: 2", "0 of 2", 4, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := options{binary: filepath.Join(t.TempDir(), "gate"), out: t.TempDir(), kinds: "delete-if-throw,ignore-row-count,add-comment",
				n: 2, jobs: 2, dirs: []string{"testdata/shop"}}
			write(t, o.binary, "#!/bin/sh\n"+protocol+c.script+"\n")
			var out strings.Builder
			if err := run(o, &out); (err != nil) != c.fails {
				t.Errorf("run: %v", err)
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
