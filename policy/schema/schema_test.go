package schema_test

import (
	"strings"
	"testing"

	"bizguard/ingest/source"
	"bizguard/policy"
	"bizguard/policy/flow"
	"bizguard/policy/flow/flowtest"
	"bizguard/policy/schema"
)

// A message ends in the services that break, such as [billing].
func TestScenarios(t *testing.T) {
	flowtest.Check(func(_ *testing.T, change source.Change, code *flow.Change) []policy.Finding {
		in := &policy.Input{Before: code.Before.Link, After: code.After.Link, Edits: change.Edits, Code: code}
		findings := schema.Migrations.Run(in)
		for i, f := range findings {
			findings[i].Message += " [" + strings.Join(f.Breaks, " ") + "]"
		}
		return findings
	}).Run(t)
}
