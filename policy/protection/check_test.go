package protection_test

import (
	"testing"

	"bizguard/ingest/source"
	"bizguard/policy"
	"bizguard/policy/flow"
	"bizguard/policy/flow/flowtest"
	"bizguard/policy/protection"
)

func TestScenarios(t *testing.T) {
	flowtest.Check(func(_ *testing.T, _ source.Change, code *flow.Change) []policy.Finding { return protection.Check(code) }).Run(t)
}
