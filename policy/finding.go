package policy

import (
	"slices"
	"time"

	"bizguard/graphdb"
	"bizguard/policy/flow"
)

// Verdict is one of the five outcomes.
type Verdict string

// The outcomes, from the mildest to the gravest.
const (
	Allow           Verdict = "ALLOW"
	AllowWithTests  Verdict = "ALLOW_WITH_TESTS"
	RequireApproval Verdict = "REQUIRE_APPROVAL"
	CheckIncomplete Verdict = "CHECK_INCOMPLETE"
	Block           Verdict = "BLOCK"
)

// Rank orders verdicts from the mildest.
func (v Verdict) Rank() int {
	return slices.Index([]Verdict{Allow, AllowWithTests, RequireApproval, CheckIncomplete, Block}, v)
}

// ExitCode is what a command that gives the verdict exits with.
func (v Verdict) ExitCode() int {
	return slices.Index([]Verdict{Allow, Block, CheckIncomplete, RequireApproval, AllowWithTests}, v)
}

// Finding is one thing that a change makes worse.
type Finding struct {
	// ID names the finding for a waiver. A check leaves it empty.
	ID string `json:"id,omitempty"`
	// Rule is a declared rule's id, or the name of a built-in check, such as contract/endpoint-removed.
	Rule string `json:"rule"`
	// Decision is what this finding alone asks for; Allow makes it a note.
	Decision Verdict `json:"decision"`
	Message  string  `json:"message"`
	File     string  `json:"file"`
	Line     int     `json:"line"`
	// Source is the text of that line. A check leaves it empty.
	Source string `json:"source,omitempty"`
	// Before says that File and Line are in the state before the change.
	Before   bool       `json:"before,omitempty"`
	Evidence []Evidence `json:"evidence"`
	// Breaks names just those other services that would stop working.
	Breaks []string `json:"breaks"`
	Remedy string   `json:"remedy"`
	// Owners must approve. The owners of the services in Breaks are added by Decide.
	Owners []string `json:"owners,omitempty"`
	// Subject tells this finding from others of its rule, without line numbers. Waivers bind to it.
	Subject string `json:"subject"`
	// Unknown is set where the finding is that an unknown could hide something.
	Unknown *graphdb.Unknown `json:"-"`
	// Lifted is set where people have made a note of a finding that would stop the change.
	Lifted *Lifted `json:"lifted,omitempty"`
}

// Lifted says who set a finding aside.
type Lifted struct {
	// How is approved or waived.
	How    string    `json:"how"`
	Was    Verdict   `json:"was"`
	By     []string  `json:"by"`
	Reason string    `json:"reason,omitempty"`
	Until  time.Time `json:"until"`
}

// Evidence is one step of a finding's proof.
type Evidence = flow.Evidence
