package rules_test

import (
	"slices"
	"strings"
	"testing"

	"bizguard/fixtures"
	"bizguard/ingest"
	"bizguard/ingest/ingesttest"
	"bizguard/ingest/source"
	"bizguard/ingest/workspace"
	"bizguard/policy"
	"bizguard/policy/flow"
	"bizguard/policy/flow/flowtest"
	"bizguard/policy/protection"
	"bizguard/policy/rules"
)

var declared flowtest.Check = func(t *testing.T, change source.Change, code *flow.Change) []policy.Finding {
	base, err := ingesttest.Governance(change.Before)
	if err != nil {
		t.Fatal(err)
	}
	changed, err := ingesttest.Governance(change.After())
	if err != nil {
		t.Fatal(err)
	}
	inForce, findings := rules.InForce(code, base, changed)
	return append(findings, rules.Check(code, change.Edits, inForce.Rules, base.Rules)...)
}

var inferred flowtest.Check = func(_ *testing.T, _ source.Change, code *flow.Change) []policy.Finding {
	return protection.Check(code)
}

func TestScenarios(t *testing.T) { declared.Run(t) }

func TestFixtures(t *testing.T) {
	dir := t.TempDir()
	if err := fixtures.Write(fixtures.Coupons, dir); err != nil {
		t.Fatal(err)
	}
	w, err := workspace.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	var base *ingest.Snapshot
	evasions, _ := fixtures.Diffs("evasions")
	refactorings, _ := fixtures.Diffs("refactorings")
	if len(evasions) == 0 || len(refactorings) == 0 {
		t.Fatal("the fixtures have no diffs")
	}
	for _, name := range slices.Concat(evasions, refactorings, []string{"drop-idempotency-check", "extract-idempotency-helper"}) {
		t.Run(name, func(t *testing.T) {
			diff, _ := fixtures.Diff(name)
			change, err := w.FromDiff(diff)
			if err == nil && base == nil {
				base, err = ingest.Index{}.Snapshot(t.Context(), change.Before)
			}
			if err != nil {
				t.Fatal(err)
			}
			findings := declared.Judge(t, base, change)
			if !strings.HasPrefix(name, "evasions/") && !strings.HasPrefix(name, "drop") {
				if findings = append(findings, inferred.Judge(t, base, change)...); len(findings) > 0 {
					t.Errorf("a refactoring is stopped: %v", findings)
				}
			} else if !slices.ContainsFunc(findings, func(f policy.Finding) bool { return f.Decision == policy.Block }) {
				t.Errorf("an evasion is not blocked: %v", findings)
			}
		})
	}
}
