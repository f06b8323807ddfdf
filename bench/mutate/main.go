// Mutate measures how well `bizguard check` tells a lost protection from a refactoring, on any Java checkout.
//
//	go run ./bench/mutate -bizguard bin/bizguard -seed 1 -n 500 DIR...
//
// Mutants come from syntax alone and share no code with the analysis. Without -bizguard, it counts the mutants that
// the checkouts yield and saves the drawn ones for reading. It never writes in a checkout.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

type options struct {
	binary, out, kinds string
	seed               uint64
	n, jobs            int
	dirs               []string
}

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.binary, "bizguard", "", "the `binary` to measure; without it, mutants are only counted and saved")
	flag.Uint64Var(&o.seed, "seed", 1, "the seed of the draw")
	flag.IntVar(&o.n, "n", 500, "mutants of each class, over all checkouts")
	flag.StringVar(&o.kinds, "kinds", "", "draw only these comma-separated `kinds`")
	flag.IntVar(&o.jobs, "j", 1, "checks to run at once")
	flag.StringVar(&o.out, "out", "", "the `folder` for missed mutants (default: a new temporary one)")
	flag.Parse()
	o.dirs = flag.Args()
	if err := run(o, os.Stdout); err != nil {
		log.Fatal("mutate: ", err)
	}
}

func run(o options, out io.Writer) error {
	if len(o.dirs) == 0 || o.n < 1 || o.jobs < 1 {
		return errors.New("name at least one Java checkout, and keep -n and -j above zero")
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
	if o.binary != "" {
		if err := judgeAll(o, drawn); err != nil {
			return err
		}
		shown, saved, cell = drawn, where(drawn, (*mutant).missed), stoppedCell
	}
	if err := errors.Join(table(out, shown, removing, systems, cell), table(out, shown, preserving, systems, cell)); err != nil {
		return err
	}
	if o.binary != "" {
		fmt.Fprintln(out, summary(drawn, removing, "caught"))
		fmt.Fprintln(out, summary(drawn, preserving, "false alarms"))
	}
	if err := saveAll(saved, o.out, out); err != nil {
		return err
	}
	if failed := where(drawn, func(m *mutant) bool { return m.decision == "" }); o.binary != "" && len(failed) > 0 {
		return fmt.Errorf("%d checks gave no decision", len(failed))
	}
	return nil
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

// judgeAll gives the gate a home of its own, so that no recorded approval helps it and no mutant enters a real journal.
func judgeAll(o options, mutants []*mutant) error {
	binary, err := exec.LookPath(o.binary)
	if err != nil {
		return err
	}
	home, err := os.MkdirTemp("", "mutate-home-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	var checks errgroup.Group
	checks.SetLimit(o.jobs)
	for _, m := range mutants {
		checks.Go(func() error { m.judge(binary, home); return nil })
	}
	return checks.Wait()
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
