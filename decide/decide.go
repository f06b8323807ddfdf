package decide

import (
	"fmt"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/internal/version"
	"bizguard/policy"
	"bizguard/query"
)

// Decide gives the first outcome that applies, from the gravest.
func Decide(a Analysis) Decision {
	d := Decision{Decision: policy.Allow, ChangeID: a.ChangeID(), Findings: orEmpty(a.Findings), Impact: a.Impact, Unknowns: orEmpty(a.Unknowns),
		RequiredTests: orEmpty(a.RequiredTests), AdvisedTests: orEmpty(a.AdvisedTests), Checked: a.Checked}
	d.Fingerprint = digest(version.Engine(), a.Base, a.Edits, d.ChangeID)
	if len(d.RequiredTests) > 0 {
		d.Decision = policy.AllowWithTests
	}
	for _, f := range d.Findings {
		if f.Decision.Rank() > d.Decision.Rank() {
			d.Decision = f.Decision
		}
		if f.Decision == policy.RequireApproval {
			d.RequiredApprovers = append(d.RequiredApprovers, f.Owners...)
		}
	}
	d.RequiredApprovers = distinct(d.RequiredApprovers)
	d.Summary, d.NextActions = d.summary(), d.nextActions()
	return d
}

// ChangeID names the change and what it meets, wherever it applies.
func (a Analysis) ChangeID() string {
	var met []string
	for _, f := range a.Findings {
		if f.Decision != policy.Allow {
			met = append(met, digest(f.Rule, f.Subject, string(f.Decision), strings.Join(f.Breaks, ",")))
		}
	}
	return digest(append(distinct(met), a.Content)...)
}

func (d *Decision) summary() string {
	switch d.Decision {
	case policy.Allow:
		if len(d.Checked.Files) == 0 {
			return "there is no change"
		}
		if d.Impact.ChangedCount == 0 {
			return "no analysed behaviour changes"
		}
		return "nothing that was checked gets worse"
	case policy.AllowWithTests:
		return Count(len(d.RequiredTests), "test") + " must pass first"
	}
	deciding := slices.DeleteFunc(slices.Clone(d.Findings), func(f policy.Finding) bool { return f.Decision != d.Decision })
	if len(deciding) > 1 {
		return fmt.Sprintf("%s (and %d more)", deciding[0].Message, len(deciding)-1)
	}
	return deciding[0].Message
}

func (d *Decision) nextActions() []Action {
	actions := []Action{}
	for _, f := range d.Findings {
		fix := Action{Kind: "fix", Description: f.Remedy}
		if f.File != "" {
			fix.Description = query.Place(f.File, f.Line) + ": " + f.Remedy
		}
		if f.Decision != policy.Allow && f.Remedy != "" && len(actions) < maxFixes {
			actions = append(actions, fix)
		}
	}
	if d.Decision == policy.RequireApproval {
		who := "a maintainer"
		if len(d.RequiredApprovers) > 0 {
			who = strings.Join(d.RequiredApprovers, " and ")
		}
		actions = append(actions, Action{Kind: "request_approval", Description: "If this is intended, ask " + who + " to approve it."})
	}
	if len(d.RequiredTests) > 0 && d.Decision.Rank() <= policy.RequireApproval.Rank() {
		actions = append(actions, Action{Kind: "run_tests", Description: "Run the required tests."})
	}
	return actions
}

const maxFixes = 10

// Count gives a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// distinct returns the items sorted, without repeats, and never nil.
func distinct(items []string) []string {
	return orEmpty(slices.Compact(slices.Sorted(slices.Values(items))))
}

// orEmpty keeps null out of the JSON.
func orEmpty[T policy.Finding | policy.Evidence | graphdb.Unknown | query.Test | string](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
