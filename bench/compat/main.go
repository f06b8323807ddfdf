// Command compat checks BizGuard's verdicts on generated pairs of contracts against oasdiff and buf.
// Each pair is a random contract and the same with one edit. It fails on any disagreement that is
// not a deliberate one.
//
//	go run ./bench/compat -oasdiff PATH -buf PATH [-seed 1] [-pairs 2000]
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
)

// trial is one pair and the two verdicts on it.
type trial struct {
	edit string
	// deliberate is why BizGuard means to differ on this edit, if it does.
	deliberate   string
	ours, theirs bool
}

type oracle struct {
	name   string
	binary *string
	run    func(binary, dir string, random *rand.Rand, pairs int) ([]trial, error)
}

func main() {
	oracles := []oracle{
		{"oasdiff", flag.String("oasdiff", "oasdiff", "the oasdiff binary"), runOasdiff},
		{"buf", flag.String("buf", "buf", "the buf binary"), runBuf},
	}
	seed := flag.Uint64("seed", 1, "seed of the generator")
	pairs := flag.Int("pairs", 2000, "pairs for each oracle")
	flag.Parse()
	var failures []error
	for _, o := range oracles {
		failures = append(failures, o.judge(*seed, *pairs))
	}
	if err := errors.Join(failures...); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (o oracle) judge(seed uint64, pairs int) error {
	dir, err := os.MkdirTemp("", "compat")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	trials, err := o.run(*o.binary, dir, rand.New(rand.NewPCG(seed, 0)), pairs)
	if err != nil {
		return fmt.Errorf("%s: %w", o.name, err)
	}
	byEdit := map[string][]trial{}
	for _, t := range trials {
		byEdit[t.edit] = append(byEdit[t.edit], t)
	}
	fmt.Printf("%-52s %6s %9s %9s\n", "edit", "pairs", "BizGuard", o.name)
	var failures []error
	agreed, deliberate := 0, 0
	for _, edit := range slices.Sorted(maps.Keys(byEdit)) {
		ours, theirs, differ := tally(byEdit[edit])
		reason := byEdit[edit][0].deliberate
		fmt.Printf("%-52s %6d %9d %9d  %s\n", edit, len(byEdit[edit]), ours, theirs, reason)
		agreed += len(byEdit[edit]) - differ
		if reason != "" {
			deliberate += differ
		}
		if differ > 0 && reason == "" {
			failures = append(failures, fmt.Errorf("%s: %s: %d pairs differ", o.name, edit, differ))
		}
	}
	fmt.Printf("%s: %d pairs of %d edits, %d agree, %d differ on purpose, %d differ otherwise\n\n",
		o.name, len(trials), len(byEdit), agreed, deliberate, len(trials)-agreed-deliberate)
	return errors.Join(failures...)
}

// tally counts the pairs that each side calls breaking, and those on which they differ.
func tally(trials []trial) (ours, theirs, differ int) {
	for _, t := range trials {
		if t.ours {
			ours++
		}
		if t.theirs {
			theirs++
		}
		if t.ours != t.theirs {
			differ++
		}
	}
	return ours, theirs, differ
}

// output runs an oracle, for which one exit code besides zero just means that it found something.
func output(dir string, found int, binary string, arguments ...string) ([]byte, error) {
	command := exec.Command(binary, arguments...)
	command.Dir, command.Stderr = dir, os.Stderr
	command.Env = append(os.Environ(), "HOME="+dir, "DO_NOT_TRACK=1", "OASDIFF_NO_TELEMETRY=1")
	out, err := command.Output()
	if command.ProcessState != nil && command.ProcessState.ExitCode() == found {
		err = nil
	}
	return out, err
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
