// Package contextpack compiles a task in plain words into what an agent should know before it edits.
//
// The words find files, and in them members. The graph does the rest: what depends on those, which rules hold over
// them, and who must approve. Finding is a ranking and can be wrong; a pack never bears on a decision.
package contextpack

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"bizguard/graphdb"
	"bizguard/policy/protection"
	"bizguard/query"
	"bizguard/query/knowledge"
)

// Pack is the context of one task. Its ID is the hash of everything else but Stale.
type Pack struct {
	ID      string `json:"id"`
	Summary string `json:"summary"`
	// Matched is false if no code answers to the task.
	Matched bool `json:"matched"`
	// Stale says what has changed since the state that the pack describes.
	Stale []string `json:"stale,omitempty"`
	Task  string   `json:"task"`
	// Base has the commit of each repository that holds one of Files, if revisions were asked for.
	Base map[string]string `json:"base,omitempty"`

	// Rules, Protections and Approvers are never trimmed.
	Rules       []Rule      `json:"mandatory_rules"`
	Protections []Protected `json:"protections"`
	Approvers   []string    `json:"required_approvers"`

	Files     []File            `json:"files"`
	Impact    Impact            `json:"impact"`
	Knowledge knowledge.Answer  `json:"knowledge"`
	Tests     []query.Test      `json:"required_tests"`
	Unknowns  []graphdb.Unknown `json:"unknowns"`

	// Omitted counts, by section, what did not fit.
	Omitted     map[string]int `json:"omitted,omitempty"`
	Tokens      int            `json:"tokens"`
	TokenBudget int            `json:"token_budget"`
}

// Rule is an enforced rule that the task's code takes part in.
type Rule struct {
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
	// Blocks says that no approval lifts a violation.
	Blocks   bool     `json:"blocks"`
	Effect   string   `json:"effect,omitempty"`
	Requires []string `json:"requires"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
}

// Protected is a method with what was inferred to protect its effects.
type Protected struct {
	Symbol  string   `json:"symbol"`
	File    string   `json:"file"`
	Effects []string `json:"effects"`
	By      []Keep   `json:"by"`
}

// Keep is one protection, with the file name and line at which it is written.
type Keep struct {
	Kind protection.Kind `json:"kind"`
	Text string          `json:"text"`
	At   string          `json:"at"`
}

// File is one that the task concerns, with its most relevant symbols.
type File struct {
	File    string   `json:"file"`
	Service string   `json:"service,omitempty"`
	Symbols []Symbol `json:"symbols,omitempty"`
}

// Symbol is a type or member, by a name that `bizguard explain` takes.
type Symbol struct {
	Name string `json:"name"`
	Line int    `json:"line"`
}

// Impact is what depends on the symbols.
type Impact struct {
	Services []string `json:"services"`
	// Reaches has the endpoints, topics, tables and capabilities among it, nearest first.
	Reaches []string `json:"reaches"`
}

// EstimateTokens counts one token for three ASCII bytes, or for two bytes of other text.
func EstimateTokens(text []byte) int {
	sixths := 0
	for _, b := range text {
		if sixths += 2; b >= 0x80 {
			sixths++
		}
	}
	return (sixths + 5) / 6
}

func (p Pack) compact() []byte {
	text, _ := json.Marshal(p) // it holds only strings, numbers and lists of them
	return text
}

// address returns what the pack's ID must be.
func (p Pack) address() string {
	p.ID, p.Stale = "", nil
	sum := sha256.Sum256(p.compact())
	return fmt.Sprintf("%s%x", idPrefix, sum[:idBytes])
}

const idPrefix, idBytes = "pack-", 12
