package trial

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"bizguard/decide"
	"bizguard/ingest"
	"bizguard/ingest/governance"
	"bizguard/ingest/source"
	"bizguard/policy"
	"bizguard/policy/files"
	"bizguard/policy/flow"
	"bizguard/policy/rules"
)

// Outcome is what one rule, were it enforced, would make of one change.
type Outcome struct {
	// Exercised says that the change edits code on a way to the rule's effect, or a guard of it.
	Exercised bool `json:"exercised"`
	// Findings are the rule's reasons to stop the change.
	Findings []policy.Finding `json:"findings"`
	// Unreadable is set if the change brings a file that cannot be read.
	Unreadable string `json:"unreadable,omitempty"`
	// Unbound is set if the rule names something that the state before the change lacks.
	Unbound string `json:"unbound,omitempty"`
}

// Stops reports whether the rule would have stopped the change.
func (o Outcome) Stops() bool { return len(o.Findings) > 0 }

// Try judges a change by one rule alone.
func Try(s decide.Subject, rule governance.Rule) Outcome {
	code := flow.NewChange(s.Old.State, s.New.State, s.Edits)
	outcome := Outcome{Findings: []policy.Finding{}}
	for _, f := range files.Readable.Run(&policy.Input{Before: code.Before.Link, After: code.After.Link, Edits: s.Edits}) {
		if f.Decision == policy.CheckIncomplete {
			outcome.Unreadable = f.File + ": " + f.Message
		}
	}
	rule.Mode = governance.Blocking
	before := rules.Audit(code.Before, []governance.Rule{rule})[0]
	// A rule is written after the code that it names, so it cannot have judged the making of that code.
	if before.Status == rules.Unbound {
		outcome.Unbound = before.Unbound[0]
		return outcome
	}
	for _, f := range rules.Check(code, s.Edits, []governance.Rule{rule.Renamed(code.Rename)}, []governance.Rule{rule}) {
		if f.Decision != policy.Allow {
			outcome.Findings = append(outcome.Findings, f)
		}
	}
	ways := waysOf(code.Before, before)
	outcome.Exercised = outcome.Stops() || slices.ContainsFunc(code.Edited, func(pair flow.Pair) bool { return ways[pair.Before] })
	return outcome
}

// waysOf returns the methods that hold a rule's effects or are its guards, and all that call them.
func waysOf(p *flow.Program, report rules.Report) map[*flow.Method]bool {
	ways := map[*flow.Method]bool{}
	for _, id := range report.Symbols {
		if symbol := p.ByID(id); symbol != nil {
			for _, m := range append(slices.Clone(symbol.Implementations()), symbol) {
				for range climb(m, ways) {
					continue
				}
			}
		}
	}
	return ways
}

// Vicinity holds the names of the classes around a rule. It tells, without linking, the commits that are worth replaying.
type Vicinity []string

// VicinityOf returns the vicinity of an audited rule.
func VicinityOf(p *flow.Program, report rules.Report) (v Vicinity) {
	for m := range waysOf(p, report) {
		for _, declared := range m.Declarations() {
			v = append(v, declared.OwnerName())
		}
	}
	owner, _ := flow.SplitName(report.Rule.Effect.Call)
	for _, site := range report.Effects {
		if m := p.MethodAt(site.File, site.Line, nil); m != nil && m.Resolved() != nil {
			for _, call := range m.Resolved().Calls {
				if call.Line == site.Line && len(m.EffectsAt(call)) > 0 {
					v = append(v, flow.Site{Method: m, Node: call}.ReceiverClass())
				}
			}
		}
	}
	v = append(v, owner, report.Rule.Effect.Write, report.Rule.Effect.Publish)
	slices.Sort(v)
	return slices.DeleteFunc(slices.Compact(v), func(name string) bool { return name == "" })
}

// Meets reports whether an edited file of source bears or mentions one of the names.
func (v Vicinity) Meets(edits []source.Edit) bool {
	return slices.ContainsFunc(edits, func(e source.Edit) bool {
		return ingest.IsSource(e.Path()) && slices.ContainsFunc(v, func(name string) bool {
			return strings.HasPrefix(path.Base(e.Path()), name+".") || bytes.Contains(e.Old, []byte(name)) || bytes.Contains(e.New, []byte(name))
		})
	})
}
