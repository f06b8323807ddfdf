// Package decide turns what the checks find into a decision.
//
// Analyze reads both states of a change and gives an Analysis, which depends on nothing else.
// Decide, which does no I/O, weighs that against what has been recorded about the change.
package decide

import (
	"bizguard/graphdb"
	"bizguard/policy"
	"bizguard/query"
)

// Decision is the answer about one change. It is the same from every interface.
type Decision struct {
	Decision policy.Verdict `json:"decision"`
	// Summary says why, in a line.
	Summary string `json:"summary"`
	// ChangeID covers the change's content and findings, without line numbers.
	ChangeID string `json:"change_id"`
	// Fingerprint covers every input of this decision.
	Fingerprint string            `json:"fingerprint"`
	Findings    []policy.Finding  `json:"findings"`
	Impact      Impact            `json:"impact"`
	Unknowns    []graphdb.Unknown `json:"unknowns"`
	// RequiredTests must pass. AdvisedTests also reach the change, but nothing waits for them.
	RequiredTests []query.Test `json:"required_tests"`
	AdvisedTests  []query.Test `json:"advised_tests"`
	// RequiredApprovers have yet to sign.
	RequiredApprovers []string `json:"required_approvers"`
	NextActions       []Action `json:"next_actions"`
	Checked           Checked  `json:"checked"`
	Recorded
}

// Impact is what a change alters and reaches.
type Impact struct {
	Services []query.ServiceImpact `json:"services"`
	// Changed holds the first of the ChangedCount symbols that the change alters.
	Changed      []query.Symbol `json:"changed"`
	ChangedCount int            `json:"changed_count"`
	// AffectedCount counts the nodes that depend on them.
	AffectedCount int      `json:"affected_count"`
	Capabilities  []string `json:"capabilities"`
	Invariants    []string `json:"invariants"`
}

// Action is one thing to do next.
type Action struct {
	// Kind is fix, request_approval, await_approval, run_tests or waive.
	Kind        string `json:"kind"`
	Description string `json:"description"`
	// Command does it, where one can.
	Command []string `json:"command,omitempty"`
}

// Checked says what a decision rests on, and what it does not.
type Checked struct {
	Checks []string `json:"checks"`
	// Rules holds the ids of the declared rules that ran.
	Rules []string `json:"rules"`
	Files []File   `json:"files"`
	// Gaps are what was not checked, apart from unread files.
	Gaps []string `json:"gaps"`
}

// File is one edited file.
type File struct {
	Path string `json:"path"`
	// Status is added, deleted, renamed or modified.
	Status string `json:"status"`
	// Format names what it was read as. It is empty for a file that was only scanned for secrets.
	Format string `json:"format,omitempty"`
}

// Analysis is all that follows from the sources and the change alone.
type Analysis struct {
	Grounds
	// Findings are sorted, the gravest first. Each that needs approval has its Owners complete.
	Findings      []policy.Finding
	Impact        Impact
	Unknowns      []graphdb.Unknown
	RequiredTests []query.Test
	AdvisedTests  []query.Test
	Checked       Checked
}
