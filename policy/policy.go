// Package policy holds the checks that compare the states before and after a change.
package policy

import (
	"bizguard/ingest/governance"
	"bizguard/ingest/link"
	"bizguard/ingest/source"
	"bizguard/policy/flow"
	"bizguard/query"
)

// Input is what a check sees of one change. It is for one goroutine.
type Input struct {
	// Before and After resolve lazily. State() of each gives its graph, and PartOf a file's share of it.
	Before, After *link.Program
	// Code pairs the members of the edited files across renames and moves.
	Code  *flow.Change
	Edits []source.Edit
	// Tree holds the files before the change.
	Tree source.Tree
	// Relinked lists the files, edited or not, whose nodes, edges, unknowns or ports differ.
	Relinked []string
	Changed  []query.Symbol
	// Governance is the stricter of the base's and the change's, in the names of After. Base is as the base has it.
	Governance, Base governance.Governance
}

// Check returns what a change makes worse. Its cost follows the change, not the workspace.
type Check struct {
	// Name says what is checked, as a decision lists it.
	Name string
	Run  func(*Input) []Finding
}
