package trial

import (
	"bytes"
	"fmt"
	"path"
	"reflect"
	"slices"
	"time"

	"bizguard/decide"
	"bizguard/ingest/governance"
	"bizguard/policy/rules"
)

// Modes lists a rule's stages of life in order.
func Modes() []governance.Mode {
	return []governance.Mode{governance.Draft, governance.Shadow, governance.Warning, governance.Blocking}
}

// Replayed is a past commit that exercised a rule.
type Replayed struct {
	Repository string    `json:"repository"`
	Commit     string    `json:"commit"`
	Subject    string    `json:"subject"`
	Time       time.Time `json:"time"`
	Outcome
}

// Promotion is the evidence for moving a rule to a later mode, and what came of it.
type Promotion struct {
	Audit    rules.Report    `json:"audit"`
	To       governance.Mode `json:"to"`
	Examples []Example       `json:"examples"`
	// Searched counts the commits that were looked at, and Commits lists those that exercised the rule.
	Searched int        `json:"searched"`
	Commits  []Replayed `json:"commits"`
	// Gaps names the history that could not be replayed.
	Gaps []string `json:"gaps"`
	// Lacks says what evidence is missing.
	Lacks []string `json:"lacks"`
	// Promoted says that the file was changed.
	Promoted bool `json:"promoted"`
}

// What it takes to block: this many harmless changes passed, and at most one merged commit in so many stopped.
const quietToBlock, commitsPerStop = 3, 5

// Weigh fills in what the evidence lacks for the new mode.
func (p *Promotion) Weigh() {
	p.Lacks = []string{}
	lack := func(lacking bool, from governance.Mode, format string, args ...any) {
		if lacking && p.To.Rank() >= from.Rank() {
			p.Lacks = append(p.Lacks, fmt.Sprintf(format, args...))
		}
	}
	var failed, caught, quiet, stopped int
	for _, e := range p.Examples {
		switch {
		case e.Failure != "":
			failed++
		case e.Stops():
			caught++
		case e.Exercised:
			quiet++
		}
	}
	for _, c := range p.Commits {
		if c.Stops() {
			stopped++
		} else {
			quiet++
		}
	}
	id := p.Audit.Rule.ID
	lack(p.Audit.Status == rules.Unbound, governance.Shadow, "the rule binds to nothing; see `bizguard policy audit %s`", id)
	lack(failed > 0, governance.Shadow, "%s of it must be put right first", decide.Count(failed, "failing example"))
	lack(caught+stopped == 0, governance.Warning, "nothing shows that it can stop a change: put a diff that breaks it in %s", ExampleFolder(p.Audit.Rule, Stop))
	wanted := 1
	if p.To == governance.Blocking {
		wanted = quietToBlock
	}
	lack(quiet < wanted, governance.Warning, "it has passed %d of the %s to its code that it needs: put more in %s, or replay more commits",
		quiet, decide.Count(wanted, "harmless change"), ExampleFolder(p.Audit.Rule, Pass))
	lack(p.Audit.Status == rules.Violated || p.Audit.Status == rules.Unknown, governance.Blocking,
		"it is not proved on the current code; see `bizguard policy audit %s`", id)
	lack(stopped*commitsPerStop > len(p.Commits), governance.Blocking,
		"it would have stopped %d of the %d merged commits that touch its code; if they deserved it, use --force", stopped, len(p.Commits))
}

// ExampleFolder returns where a rule's examples of one expectation lie.
func ExampleFolder(rule governance.Rule, expect string) string {
	return path.Join(path.Dir(rule.At.File), rule.ID, expect) + "/"
}

// WithMode returns a rule file in which one word is changed: the rule's mode.
// It tries each place where that word stands, and takes the one that changes this rule and nothing else.
func WithMode(content []byte, rule governance.Rule, to governance.Mode) ([]byte, error) {
	read := func(content []byte) []governance.Rule {
		g, _ := governance.Parse(map[string][]byte{rule.At.File: content})
		for i, r := range g.Rules { // columns may move
			g.Rules[i].At.Column = 0
			for j := range r.Requires {
				r.Requires[j].At.Column = 0
			}
		}
		return g.Rules
	}
	wanted := read(content)
	if at := slices.IndexFunc(wanted, func(r governance.Rule) bool { return r.ID == rule.ID }); at >= 0 {
		wanted[at].Mode = to
		for i := range content {
			if rest, ok := bytes.CutPrefix(content[i:], []byte(rule.Mode)); ok {
				if edited := slices.Concat(content[:i], []byte(to), rest); reflect.DeepEqual(read(edited), wanted) {
					return edited, nil
				}
			}
		}
	}
	return nil, fmt.Errorf("%s:%d: the mode of %s cannot be changed alone, as when rules share it by an alias; write `mode: %s` there yourself",
		rule.At.File, rule.At.Line, rule.ID, to)
}
