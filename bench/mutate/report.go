package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
)

// table prints the mutants with one label, a row for each kind and a column for each system.
func table(out io.Writer, all []*mutant, l label, systems []*system, cell func([]*mutant) string) error {
	rows := map[string][]*mutant{}
	all = where(all, func(m *mutant) bool { return m.label == l })
	for _, m := range all {
		rows[m.kind] = append(rows[m.kind], m)
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(title string, mutants []*mutant) {
		cells := []string{title}
		for _, s := range systems {
			cells = append(cells, cell(where(mutants, func(m *mutant) bool { return m.system == s })))
		}
		fmt.Fprintln(w, strings.Join(append(cells, cell(mutants)), "\t"))
	}
	header := []string{string(l)}
	for _, s := range systems {
		header = append(header, s.name)
	}
	fmt.Fprintln(w, strings.Join(append(header, "all"), "\t"))
	for _, kind := range slices.Sorted(maps.Keys(rows)) {
		row(kind, rows[kind])
	}
	row("all", all)
	fmt.Fprintln(w)
	return w.Flush()
}

func where(mutants []*mutant, keep func(*mutant) bool) []*mutant {
	return slices.DeleteFunc(slices.Clone(mutants), func(m *mutant) bool { return !keep(m) })
}

func countCell(mutants []*mutant) string { return fmt.Sprint(len(mutants)) }

func stoppedCell(mutants []*mutant) string {
	if len(mutants) == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d", len(where(mutants, (*mutant).stopped)), len(mutants))
}

func summary(all []*mutant, l label, stoppedMeans string) string {
	mutants := where(all, func(m *mutant) bool { return m.label == l })
	stopped, passed := len(where(mutants, (*mutant).stopped)), len(where(mutants, (*mutant).passed))
	return fmt.Sprintf("%s: %d of %d (%.1f%%); incomplete: %d", stoppedMeans, stopped, len(mutants),
		100*float64(stopped)/float64(max(1, len(mutants))), len(mutants)-stopped-passed)
}
