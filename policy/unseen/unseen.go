// Package unseen holds the checks for a workspace that is known to lack some of a contract's possible users.
package unseen

import (
	"cmp"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/internal/problem"
	"bizguard/policy"
)

// Repositories is for a team server that holds the given repositories. A contract that breaks
// needs approval while the catalog expects another.
func Repositories(present []string) policy.Check {
	return policy.Check{Name: "expected repositories", Run: func(in *policy.Input) (findings []policy.Finding) {
		missing := slices.DeleteFunc(slices.Sorted(slices.Values(in.Governance.Catalog.Repositories)), func(name string) bool {
			return slices.Contains(present, name)
		})
		if len(missing) == 0 {
			return findings
		}
		names := strings.Join(missing, ", ")
		for _, c := range breaking(in) {
			f := c.finding("team/repository-missing", policy.RequireApproval, problem.Problem{
				Code: "REPOSITORY_MISSING", Message: "the server lacks " + names + ", which may use it",
				Remedy: "Run `bizguard publish` in " + names + ".",
			})
			f.Subject += " " + names
			findings = append(findings, f)
		}
		return findings
	}}
}

// Offline is for one repository whose team server cannot be used. No change to a contract can be judged.
func Offline(cause problem.Problem) policy.Check {
	cause.Code, cause.Message = cmp.Or(cause.Code, "SERVER_UNREACHABLE"), "the other side is not known, because "+cause.Message
	return policy.Check{Name: "contract changes", Run: func(in *policy.Input) (findings []policy.Finding) {
		for _, c := range append(breaking(in), relying(in)...) {
			findings = append(findings, c.finding("team/server-needed", policy.CheckIncomplete, cause))
		}
		return findings
	}}
}

func (c change) finding(rule string, verdict policy.Verdict, cause problem.Problem) policy.Finding {
	message := c.what + "; " + cause.Message
	return policy.Finding{
		Rule: rule, Decision: verdict, Message: message, File: c.file, Line: c.line, Before: c.before, Subject: c.subject, Remedy: cause.Remedy,
		Unknown: &graphdb.Unknown{Code: cause.Code, File: c.file, Line: c.line, Message: message, Remedy: cause.Remedy},
	}
}
