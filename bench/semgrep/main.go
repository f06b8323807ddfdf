// Semgrep sets BizGuard's declared rules beside Semgrep's patterns, on the fixtures' evasions and refactorings.
//
//	go run ./bench/semgrep -semgrep PATH
//
// Each tool should stop every evasion and pass every refactoring. Semgrep stops a change if it has any finding
// in the changed system; it must have none in the unchanged one.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"bizguard/fixtures"
	"bizguard/internal/app"
	"bizguard/policy"
)

//go:embed rules.yaml
var patterns []byte

const unchanged = "base/unchanged"

func main() {
	log.SetFlags(0)
	semgrep := flag.String("semgrep", "semgrep", "the Semgrep `program`")
	flag.Parse()
	dir, err := os.MkdirTemp("", "semgrep-bench-")
	if err == nil {
		err = errors.Join(run(*semgrep, dir), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal("semgrep: ", err)
	}
}

func run(semgrep, dir string) error {
	evasions, errEvasions := fixtures.Diffs("evasions")
	refactorings, errRefactorings := fixtures.Diffs("refactorings")
	base := filepath.Join(dir, unchanged)
	if err := errors.Join(errEvasions, errRefactorings, fixtures.Write(fixtures.Coupons, base)); err != nil {
		return err
	}
	gate, err := app.Open(app.Options{Dir: base, Home: filepath.Join(dir, ".home")})
	if err != nil {
		return err
	}
	defer gate.Close()
	ours := map[string]bool{}
	for _, name := range slices.Concat(evasions, refactorings) {
		diff, err := applied(name, filepath.Join(dir, name))
		if err != nil {
			return err
		}
		decision, err := gate.Check(context.Background(), app.Request{Diff: diff})
		if err != nil {
			return err
		}
		// Only a block counts as a catch, but any stop as a false alarm.
		ours[name] = decision.Decision == policy.Block ||
			slices.Contains(refactorings, name) && decision.Decision != policy.Allow && decision.Decision != policy.AllowWithTests
	}
	theirs, err := scan(semgrep, dir)
	if err != nil {
		return err
	} else if theirs[unchanged] {
		return errors.New("the patterns match the unchanged system")
	}
	report("BizGuard", ours, evasions, refactorings)
	report("Semgrep", theirs, evasions, refactorings)
	return nil
}

// applied writes the system with a change applied, and returns the change.
func applied(name, dir string) ([]byte, error) {
	diff, err := fixtures.Diff(name)
	if err = errors.Join(err, fixtures.Write(fixtures.Coupons, dir)); err != nil {
		return nil, err
	}
	apply := exec.Command("git", "-C", dir, "apply")
	apply.Stdin, apply.Stderr = bytes.NewReader(diff), os.Stderr
	return diff, apply.Run()
}

// scan runs Semgrep once over all the copies, and returns those with a finding.
func scan(semgrep, dir string) (map[string]bool, error) {
	if err := os.WriteFile(filepath.Join(dir, "rules.yaml"), patterns, 0o644); err != nil {
		return nil, err
	}
	command := exec.Command(semgrep, "scan", "--metrics=off", "--disable-version-check", "--no-git-ignore", "--quiet", "--json", "--timeout=0",
		"--config=rules.yaml", "--include=*.java", "--exclude=test", ".")
	command.Dir, command.Stderr = dir, os.Stderr
	out, err := command.Output()
	var answer struct {
		Results []struct{ Path string }
		Errors  []struct{ Message string }
	}
	if err = errors.Join(err, json.Unmarshal(out, &answer)); err != nil || len(answer.Errors) > 0 {
		return nil, errors.Join(err, fmt.Errorf("the scan failed: %v", answer.Errors))
	}
	stopped := map[string]bool{}
	for _, result := range answer.Results {
		stopped[strings.Join(strings.Split(filepath.ToSlash(result.Path), "/")[:2], "/")] = true
	}
	return stopped, nil
}

func report(tool string, stopped map[string]bool, evasions, refactorings []string) {
	missed := slices.DeleteFunc(slices.Clone(evasions), func(name string) bool { return stopped[name] })
	alarms := slices.DeleteFunc(slices.Clone(refactorings), func(name string) bool { return !stopped[name] })
	fmt.Printf("%s: %d of %d evasions stopped, %d of %d refactorings passed\n", tool,
		len(evasions)-len(missed), len(evasions), len(refactorings)-len(alarms), len(refactorings))
	for _, name := range slices.Concat(missed, alarms) {
		fmt.Println("  wrong on", name)
	}
}
