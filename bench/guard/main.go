// Command guard scores the action guard beside its peers, as whole processes.
//
//	guard commands BIZGUARD CC-SAFETY-NET LIST.tsv...
//	guard cpu      BIZGUARD CC-SAFETY-NET
//	guard secrets  BIZGUARD GITLEAKS GITLEAKS.toml
//	guard systems  BIZGUARD GITLEAKS CHECKOUT...
//
// The programs are absolute paths. No listed command is ever run.
package main

import (
	"fmt"
	"os"
	"time"

	"bizguard/guard/guardtest"
)

// contest is the two programs, and a throw-away setting for them.
type contest struct {
	*guardtest.Setting
	ours, peer string
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	modes := map[string]func(contest, []string) error{"commands": commands, "cpu": cpu, "secrets": generated, "systems": systems}
	if len(args) < 3 || modes[args[0]] == nil || len(args) < 4 && args[0] != "cpu" {
		return fmt.Errorf("usage: guard commands|cpu|secrets|systems BIZGUARD PEER [INPUT...]")
	}
	dir, err := os.MkdirTemp("", "guard-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	setting, err := guardtest.New(dir)
	if err != nil {
		return err
	}
	return modes[args[0]](contest{setting, args[1], args[2]}, args[3:])
}

func cpuTime(state *os.ProcessState) time.Duration { return state.UserTime() + state.SystemTime() }
