package main

import (
	"bytes"
	"context"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"slices"
	"time"
)

const checkTimeout = 5 * time.Minute // the first check of a system also indexes it

// judge asks the gate about one mutant. The exit code only repeats the decision, so the JSON alone counts.
func (m *mutant) judge(binary, home string) {
	ctx, cancel := context.WithTimeout(context.Background(), checkTimeout)
	defer cancel()
	var stderr bytes.Buffer
	check := exec.CommandContext(ctx, binary, "-C", m.system.dir, "check", "--diff", "-", "--json")
	check.Env = append(os.Environ(), "BIZGUARD_HOME="+home)
	check.Stdin, check.Stderr = bytes.NewReader(m.diff), &stderr
	out, err := check.Output()
	var answer struct {
		Decision string `json:"decision"`
	}
	if json.Unmarshal(out, &answer) != nil || answer.Decision == "" {
		log.Printf("no decision on %s in %s (%v): %s", m.kind, m.file.path, err, bytes.TrimSpace(stderr.Bytes()))
	}
	m.decision = answer.Decision
}

func (m *mutant) stopped() bool {
	return slices.Contains([]string{"REQUIRE_APPROVAL", "BLOCK"}, m.decision)
}

func (m *mutant) passed() bool {
	return slices.Contains([]string{"ALLOW", "ALLOW_WITH_TESTS"}, m.decision)
}

// missed is also true of an incomplete or failed check, which is right for neither label.
func (m *mutant) missed() bool {
	if m.label == removing {
		return !m.stopped()
	}
	return !m.passed()
}
