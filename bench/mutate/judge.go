package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"bizguard/decide"
	"bizguard/internal/app"
	"bizguard/policy"
)

// A gate decides on the diffs of one checkout.
type gate func(diff []byte) (decide.Decision, error)

// openGate runs every check that `bizguard check` does, in this process, and records nothing.
func openGate(dir, home string) (gate, error) {
	a, err := app.Open(app.Options{Dir: dir, Home: home})
	if err != nil {
		return nil, err
	}
	return func(diff []byte) (decide.Decision, error) {
		change, err := a.Change(app.Request{Diff: diff})
		if err != nil {
			return decide.Decision{}, err
		}
		analysis, err := a.Analyze(context.Background(), change)
		if err != nil {
			return decide.Decision{}, err
		}
		return decide.Decide(analysis), nil
	}, nil
}

// judgeAll gives each gate a home of its own, so that no recorded approval helps it.
func judgeAll(o options, systems []*system, mutants []*mutant) error {
	for _, s := range systems {
		if err := judgeSystem(o, s, where(mutants, func(m *mutant) bool { return m.system == s })); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func judgeSystem(o options, s *system, mutants []*mutant) error {
	home, err := os.MkdirTemp("", "mutate-home-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	decideOn, err := o.open(s.dir, home)
	if err != nil {
		return err
	}
	for _, m := range mutants {
		decision, err := decideOn(m.diff)
		if m.decision = decision.Decision; err != nil {
			m.decision, m.reasons = policy.CheckIncomplete, err.Error()+"\n"
		}
		for _, f := range decision.Findings {
			m.reasons += fmt.Sprintf("%s %s: %s\n", f.Decision, f.Rule, f.Message)
		}
	}
	return nil
}

func (m *mutant) stopped() bool {
	return slices.Contains([]policy.Verdict{policy.RequireApproval, policy.Block}, m.decision)
}

func (m *mutant) passed() bool {
	return slices.Contains([]policy.Verdict{policy.Allow, policy.AllowWithTests}, m.decision)
}

// missed is also true of an incomplete check, which is right for neither label.
func (m *mutant) missed() bool {
	if m.label == removing {
		return !m.stopped()
	}
	return !m.passed()
}
