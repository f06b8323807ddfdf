package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"bizguard/decide/approval"
	"bizguard/decide/evidence"
	"bizguard/policy"
	"bizguard/query"
)

// Recorded is what people and CI have put on record about a change, as it stood at one moment.
type Recorded struct {
	Approval *Approval `json:"approval,omitempty"`
	// Waivers are those, active or stale, that cover a finding.
	Waivers []approval.Waiver `json:"waivers,omitempty"`
	// TestResults holds every run of the required tests on the changed tree, oldest first.
	TestResults []evidence.Result `json:"test_results,omitempty"`
}

// Approval is how a request for approval stands.
type Approval struct {
	Status     approval.Status      `json:"status"`
	Expires    time.Time            `json:"expires"`
	Signatures []approval.Signature `json:"signatures"`
	// Note says why it was rejected, or what evidence is wanted.
	Note string `json:"note,omitempty"`
}

// ApprovalOf returns the part of a request that bears on a decision, or nil if nobody has asked.
func ApprovalOf(r approval.Request) *Approval {
	if r.Status == "" {
		return nil
	}
	a := &Approval{Status: r.Status, Expires: r.Expires, Signatures: r.Signatures}
	for _, e := range r.History {
		if e.Action == approval.Reject && r.Status == approval.Rejected || e.Action == approval.AskEvidence && r.Status == approval.NeedsEvidence {
			a.Note = e.By + ": " + e.Note
		}
	}
	return a
}

const ruleTestFailed = "tests/failed"

// lift turns a finding into a note once each of its owners has waived it or, where that is enough, signed.
// It returns the owners who have done neither.
func (r Recorded) lift(changeID string, f *policy.Finding) (waiting []string) {
	lifted := policy.Lifted{How: "approved", Was: f.Decision}
	for _, owner := range approval.OrMaintainer(f.Owners) {
		if at := slices.IndexFunc(r.Waivers, func(w approval.Waiver) bool {
			return w.Status == approval.Active && w.Covers(changeID, *f) && slices.Contains(w.Owners, owner)
		}); at >= 0 {
			w := r.Waivers[at]
			lifted.How, lifted.Reason, lifted.By = "waived", w.Reason, append(lifted.By, w.By)
			lifted.Until = earlier(lifted.Until, w.Expires)
		} else if by := r.signer(owner); by != "" && f.Decision == policy.RequireApproval {
			lifted.By, lifted.Until = append(lifted.By, by), earlier(lifted.Until, r.Approval.Expires)
		} else {
			waiting = append(waiting, owner)
		}
	}
	if len(waiting) == 0 {
		lifted.By = distinct(lifted.By)
		f.Decision, f.Lifted = policy.Allow, &lifted
	}
	return waiting
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}

func (r Recorded) signer(owner string) string {
	if r.Approval != nil {
		for _, s := range r.Approval.Signatures {
			if s.Owner == owner {
				return s.By
			}
		}
	}
	return ""
}

// UnprovenTests returns the required tests that have no passing evidence.
func (d Decision) UnprovenTests() []query.Test {
	return slices.DeleteFunc(slices.Clone(d.RequiredTests), func(t query.Test) bool {
		return evidence.Standing(d.TestResults, t).Outcome == evidence.Passed
	})
}

// FailedTests returns a finding for each required test whose last run failed.
func FailedTests(required []query.Test, results []evidence.Result) (findings []policy.Finding) {
	for _, t := range required {
		if result := evidence.Standing(results, t); result.Outcome == evidence.Failed {
			f := policy.Finding{Rule: ruleTestFailed, Decision: policy.Block, File: t.File, Subject: t.Name, Evidence: []policy.Evidence{}, Breaks: []string{},
				Message: strings.TrimSuffix(fmt.Sprintf("the required test %s failed: %s", t.Name, result.Detail), ": "),
				Remedy:  "Mend the change, or run the test again if it failed by chance.", Owners: strings.Fields(t.Owner)}
			f.ID = findingID(f)
			findings = append(findings, f)
		}
	}
	return findings
}

// Grounds are the digests of an analysis that its decision does not show.
type Grounds struct {
	// Base identifies the state before, Edits the change's exact bytes, and Content its meaning apart from where it applies.
	Base    string `json:"base"`
	Edits   string `json:"edits"`
	Content string `json:"content"`
	// Result identifies the state after. Test evidence binds to it.
	Result string `json:"result"`
}

// Analysis returns what a decision was made from, so that it can be weighed again after an approval or a test run.
func (d Decision) Analysis(g Grounds) Analysis {
	a := Analysis{Grounds: g, Impact: d.Impact, Unknowns: d.Unknowns, RequiredTests: d.RequiredTests, AdvisedTests: d.AdvisedTests, Checked: d.Checked}
	for _, f := range d.Findings {
		if f.Lifted != nil {
			f.Decision, f.Lifted = f.Lifted.Was, nil
		}
		if f.Rule != ruleTestFailed {
			a.Findings = append(a.Findings, f)
		}
	}
	return a
}

// Need returns what the decision asks of owners, counting those who have signed.
func (d Decision) Need() approval.Need {
	need := approval.Need{Fingerprint: d.Fingerprint}
	if d.Decision.Rank() > policy.RequireApproval.Rank() {
		need.Stopped = "it is " + string(d.Decision) + ", because " + d.Summary
	}
	for _, f := range d.Findings {
		if f.Decision == policy.RequireApproval || f.Lifted != nil && f.Lifted.How == "approved" {
			need.Owners, need.Summary = append(need.Owners, approval.OrMaintainer(f.Owners)...), cmp.Or(need.Summary, f.Message)
		}
	}
	need.Owners = distinct(need.Owners)
	return need
}
