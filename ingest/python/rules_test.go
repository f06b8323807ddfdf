package python_test

import (
	"testing"

	"bizguard/ingest/ingesttest"
	"bizguard/ingest/source"
	"bizguard/policy"
	"bizguard/policy/flow"
	"bizguard/policy/flow/flowtest"
	"bizguard/policy/protection"
	"bizguard/policy/rules"
)

func TestDeclaredRulesHoldInPython(t *testing.T) {
	flowtest.Check(func(t *testing.T, change source.Change, code *flow.Change) []policy.Finding {
		declared, err := ingesttest.Governance(change.Before)
		if err != nil {
			t.Fatal(err)
		}
		for _, report := range rules.Audit(code.Before, declared.Rules) {
			if report.Status != rules.Holds || len(report.Effects) == 0 {
				t.Fatalf("%s does not hold before the change: %v %v", report.Rule.ID, report.Unbound, report.Faults)
			}
		}
		if findings := rules.Check(code, change.Edits, declared.Rules, declared.Rules); len(findings) > 0 {
			return findings
		}
		return protection.Check(code)
	}).Run(t)
}
