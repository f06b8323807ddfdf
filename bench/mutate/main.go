// Mutate measures how well `bizguard check` tells a lost protection from a refactoring, on any Java checkout.
//
//	go run ./bench/mutate -seed 1 -n 500 DIR...
//
// Mutants come from syntax alone and share no code with the analysis. With -list, it counts the mutants that
// the checkouts yield and saves the drawn ones for reading. It never writes in a checkout.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
)

type options struct {
	out, kinds string
	list       bool
	seed       uint64
	n          int
	dirs       []string
	open       func(dir, home string) (gate, error)
}

func main() {
	log.SetFlags(0)
	o := options{open: openGate}
	flag.BoolVar(&o.list, "list", false, "count all mutants and save the drawn ones, and judge none")
	flag.Uint64Var(&o.seed, "seed", 1, "the seed of the draw")
	flag.IntVar(&o.n, "n", 500, "mutants of each class, over all checkouts")
	flag.StringVar(&o.kinds, "kinds", "", "draw only these comma-separated `kinds`")
	flag.StringVar(&o.out, "out", "", "the `folder` for missed mutants (default: a new temporary one)")
	flag.Parse()
	o.dirs = flag.Args()
	if err := run(o, os.Stdout); err != nil {
		log.Fatal("mutate: ", err)
	}
}

func run(o options, out io.Writer) error {
	if len(o.dirs) == 0 || o.n < 1 {
		return errors.New("name at least one Java checkout, and keep -n above zero")
	}
	systems, all, err := generate(o.dirs)
	if err != nil {
		return err
	}
	if o.kinds != "" {
		all = where(all, func(m *mutant) bool { return slices.Contains(strings.Split(o.kinds, ","), m.kind) })
	}
	drawn := slices.Concat(draw(all, removing, o.n, o.seed), draw(all, preserving, o.n, o.seed))
	if len(drawn) == 0 {
		return errors.New("no mutant: the checkouts show no protected write of the kinds asked for")
	}
	shown, saved, cell := all, drawn, countCell
	if !o.list {
		if err := judgeAll(o, systems, drawn); err != nil {
			return err
		}
		shown, saved, cell = drawn, where(drawn, (*mutant).missed), stoppedCell
	}
	if err := errors.Join(table(out, shown, removing, systems, cell), table(out, shown, preserving, systems, cell)); err != nil {
		return err
	}
	if !o.list {
		fmt.Fprintln(out, summary(drawn, removing, "caught"))
		fmt.Fprintln(out, summary(drawn, preserving, "false alarms"))
	}
	return saveAll(saved, o.out, out)
}

func generate(dirs []string) (systems []*system, all []*mutant, err error) {
	for _, dir := range dirs {
		s, err := load(dir)
		if err != nil {
			return nil, nil, err
		}
		mutants, err := s.mutants()
		if err != nil {
			return nil, nil, err
		}
		systems, all = append(systems, s), append(all, mutants...)
	}
	return systems, all, nil
}

func saveAll(mutants []*mutant, dir string, out io.Writer) (err error) {
	if len(mutants) == 0 {
		return nil
	}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "mutants-"); err != nil {
			return err
		}
	}
	for _, m := range mutants {
		if err := m.save(dir); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(out, "%d diffs saved in %s\n", len(mutants), dir)
	return err
}
