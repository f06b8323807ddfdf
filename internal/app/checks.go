package app

import (
	"slices"

	"bizguard/policy"
	"bizguard/policy/contract"
	"bizguard/policy/files"
	"bizguard/policy/oversight"
	"bizguard/policy/protection"
	"bizguard/policy/rules"
	"bizguard/policy/schema"
)

// checks lists what every change goes through.
var checks = []policy.Check{
	files.Readable,
	{Name: "declared rules", Run: func(in *policy.Input) []policy.Finding {
		return rules.Check(in.Code, in.Edits, in.Governance.Rules, in.Base.Rules)
	}},
	{Name: "inferred protections", Run: func(in *policy.Input) []policy.Finding { return protection.Check(in.Code) }},
	contract.Check,
	schema.Migrations,
	files.Secrets,
	oversight.Check,
}

// Checks returns a copy of that list, for a caller that runs only some.
func Checks() []policy.Check { return slices.Clone(checks) }
