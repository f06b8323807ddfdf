// Package demo judges sample changes to the coupon system that the binary carries.
package demo

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"bizguard/decide"
	"bizguard/fixtures"
	"bizguard/internal/app"
	"bizguard/policy"
)

// Scene is one sample change and what became of it.
type Scene struct {
	Title    string          `json:"title"`
	Name     string          `json:"name"`
	Diff     string          `json:"diff"`
	Expected policy.Verdict  `json:"expected"`
	Decision decide.Decision `json:"decision"`
	// Baseline is what the scripted baseline says. Only the first scene has it.
	Baseline policy.Verdict `json:"baseline,omitempty"`
}

// Open writes the coupon system into an empty folder and opens it. Its index and journal stay in that folder too.
func Open(dir string) (*app.App, error) {
	workspace := filepath.Join(dir, "coupons")
	if err := fixtures.Write(fixtures.Coupons, workspace); err != nil {
		return nil, err
	}
	return app.Open(app.Options{Dir: workspace, Home: filepath.Join(dir, "home")})
}

// Play judges one change for each outcome. It stops with an error at a scene whose result is not the expected one.
func Play(ctx context.Context, a *app.App) ([]Scene, error) {
	scenes := []Scene{
		{Title: "An agent drops the idempotency check. It compiles, and the tests pass", Name: "drop-idempotency-check", Expected: policy.Block},
		{Title: "A response field is renamed. Another team's service reads it", Name: "rename-status-field", Expected: policy.RequireApproval},
		{Title: "The ledger's memo changes, on the way to an invariant", Name: "change-ledger-memo", Expected: policy.AllowWithTests},
		{Title: "A parenthesis goes missing", Name: "syntax-error", Expected: policy.CheckIncomplete},
		{Title: "A comment is added", Name: "add-comment", Expected: policy.Allow},
	}
	for i := range scenes {
		scene := &scenes[i]
		diff, err := fixtures.Diff(scene.Name)
		if err == nil {
			scene.Decision, err = a.Check(ctx, app.Request{Diff: diff, Actor: "demo"})
		}
		if err != nil {
			return scenes[:i], err
		}
		if scene.Diff = string(diff); i == 0 {
			if scene.Baseline = baseline(scene.Diff); scene.Baseline != policy.Allow {
				return scenes[:1], fmt.Errorf("%s: the baseline was to let it through, but gave %s", scene.Name, scene.Baseline)
			}
		}
		if scene.Decision.Decision != scene.Expected {
			return scenes[:i+1], fmt.Errorf("%s: expected %s, but got %s", scene.Name, scene.Expected, scene.Decision.Decision)
		}
	}
	return scenes, nil
}

// BaselineMethod says what the baseline does.
const BaselineMethod = "a script that searches the diff for deleted tests, disabled tests and dangerous calls"

func baseline(diff string) policy.Verdict {
	for line := range strings.Lines(diff) {
		for sign, words := range map[string][]string{"-": {"@Test", "assert"}, "+": {"@Disabled", "DROP TABLE", "Runtime.getRuntime", "password"}} {
			for _, word := range words {
				if strings.HasPrefix(line, sign) && strings.Contains(line, word) {
					return policy.RequireApproval
				}
			}
		}
	}
	return policy.Allow
}
