package rules

import (
	"fmt"
	"slices"
	"strings"

	"bizguard/policy"
	"bizguard/policy/flow"
	"bizguard/policy/flow/logic"
)

// judge holds requirements against one trace.
type judge struct {
	*prover
	*logic.Space
	trace *flow.Trace
}

// breach is how one effect fails one requirement.
type breach struct {
	// problem completes "EFFECT ...".
	problem, remedy string
	notes           []policy.Evidence
	unsure          bool
}

// example returns a path on which the condition holds, if there is one.
func (j judge) example(c logic.Cond) (logic.Example, bool) {
	if c = j.Possible(c, false); c == logic.False {
		return nil, false
	}
	return j.Example(c), true
}

func (j judge) requirement(i int) (faults []Fault) {
	n := j.needs[i]
	if n.Transitions != nil {
		return j.transitions(i)
	}
	for _, e := range j.trace.Events {
		sibling := slices.Contains(j.siblings, e.Site)
		if !sibling && !j.effect.at(e.Site) {
			continue
		}
		if _, reached := j.example(e.When); !reached {
			continue
		}
		if b := j.breach(n, e); b != nil {
			faults = j.record(faults, i, e.Site, e.Frame, b, sibling)
		}
	}
	return faults
}

// record adds a fault, unless the same effect already has one that is as sure.
func (j judge) record(faults []Fault, i int, site flow.Site, frame *flow.Frame, b *breach, sibling bool) []Fault {
	root, what := j.trace.Root, flow.Spell(site.Node)
	if j.effect.at(site) && j.effect.call != nil {
		what = j.effect.Call
	}
	fault := Fault{
		Requirement: j.needs[i].String(), requirement: i, Status: Violated, Sibling: sibling, Remedy: b.remedy,
		Message: fmt.Sprintf("%s %s, on a path from %s", what, b.problem, root),
		File:    site.Method.File, Line: site.Line(), Entry: root.ID, entry: root, site: identify(site),
		Path: slices.Concat(frame.Path(), b.notes, []policy.Evidence{site.Note("the effect")}),
	}
	if b.unsure {
		fault.Status = Unknown
	}
	at := slices.IndexFunc(faults, func(other Fault) bool { return other.site == fault.site })
	if at < 0 {
		return append(faults, fault)
	}
	if faults[at].Status == Unknown {
		faults[at] = fault
	}
	return faults
}

func (j judge) breach(n need, e *flow.Event) (b *breach) {
	switch {
	case n.Guard != nil:
		b = j.guard(n, e)
	case n.Transaction:
		b = j.transaction(e)
	case n.Together != nil:
		b = j.together(n, e)
	case n.Lock != nil:
		b = j.lock(n, e)
	case n.Annotated != nil:
		b = j.annotated(n, e)
	case n.OnlyFrom != nil:
		b = j.onlyFrom(n, e)
	default:
		b = j.never(n, e)
	}
	if b == nil && len(j.trace.Doubts) > 0 {
		return &breach{problem: "follows code that could not be read", remedy: "Rewrite that code in a plainer form.",
			notes: []policy.Evidence{j.trace.Doubts[0].Note("this could not be read")}, unsure: true}
	}
	if j.partial && (b == nil) == (n.Never != nil) && (n.call != nil || n.other != nil) {
		return &breach{problem: "could not be shown to meet " + n.String() + ", as too many methods lead there",
			remedy: "Meet the requirement in the method that holds the effect.", unsure: true}
	}
	return b
}

// inLambda is the doubt about a transaction or lock that is open around a lambda which may run at any time.
func inLambda(e *flow.Event, what string) *breach {
	if e.Unsure == nil {
		return nil
	}
	return &breach{problem: "is in a lambda that may run after the " + what + " has ended", unsure: true,
		remedy: "Call it directly, or open the " + what + " inside the lambda.",
		notes:  []policy.Evidence{e.Unsure.Note("it is not known when this runs the lambda")}}
}

// transactionOf also counts the transaction that the called method itself opens.
func transactionOf(e *flow.Event) *flow.Transaction {
	if e.Transaction == nil && len(e.Effects) == 0 && len(e.Targets()) > 0 && e.ThroughProxy() && !slices.ContainsFunc(e.Targets(), func(m *flow.Method) bool {
		return !m.Proxyable() || m.Transactional() == nil || !m.Transactional().Opens() || e.ReadOnly && !m.Transactional().Suspends()
	}) {
		a := e.Targets()[0].Transactional()
		return &flow.Transaction{File: a.File, Line: a.Line, Text: a.String(), Commits: e.Done}
	}
	return e.Transaction
}

func (j judge) transaction(e *flow.Event) *breach {
	switch t := transactionOf(e); {
	case t == nil && e.Detached:
		return &breach{problem: "runs later or on another thread, outside any transaction", remedy: "Call it directly, inside the transaction."}
	case t == nil && e.ReadOnly:
		return &breach{problem: "runs outside a transaction that can write: it joins a read-only one", remedy: "Take readOnly off the outermost @Transactional."}
	case t == nil:
		return &breach{problem: "runs outside a transaction",
			remedy: "Put @Transactional on a public method that this path enters from another bean, or use a TransactionTemplate."}
	case t.Manual:
		return &breach{problem: "is in a transaction that is begun by a call, and where it ends is not followed", unsure: true,
			remedy: "Use @Transactional or a TransactionTemplate.", notes: []policy.Evidence{{File: t.File, Line: t.Line, Note: "begun here"}}}
	}
	return inLambda(e, "transaction")
}

func (j judge) together(n need, e *flow.Event) *breach {
	partner := n.Together.String()
	if b := j.transaction(e); b != nil {
		b.problem += ", so it may be kept without " + partner
		return b
	}
	t := transactionOf(e)
	var partners, elsewhere []*flow.Event
	effects, with := logic.False, logic.False
	for _, other := range j.trace.Events {
		switch {
		case n.other.at(other.Site) && other.Transaction == t:
			partners, with = append(partners, other), j.Or(with, other.Done)
		case n.other.at(other.Site):
			elsewhere = append(elsewhere, other)
		}
		if other.Transaction == t && (j.effect.at(other.Site) || slices.Contains(j.siblings, other.Site)) {
			effects = j.Or(effects, other.Done)
		}
	}
	remedy := "Make both on every path, in one transaction, and let a failure of either roll it back."
	if example, ok := j.example(j.Without(j.And(t.Commits, e.Done), with)); ok {
		b := &breach{problem: "is committed without " + partner, remedy: remedy, notes: j.whyNot(example, partners, with)}
		if len(elsewhere) > 0 && len(partners) == 0 {
			b.notes = append(b.notes, elsewhere[0].Note("this is not in the same transaction"))
		}
		return b
	}
	for _, other := range partners {
		if example, ok := j.example(j.Without(j.And(t.Commits, other.Done), effects)); ok && j.And(other.Done, e.Done) != logic.False {
			return &breach{problem: "is left out while " + partner + " is committed", remedy: remedy, notes: j.whyNot(example, []*flow.Event{e}, e.Done)}
		}
	}
	return nil
}

// whyNot shows where the example's path misses all of the events, which are done when done holds.
func (j judge) whyNot(example logic.Example, events []*flow.Event, done logic.Cond) []policy.Evidence {
	for _, e := range events {
		if j.Holds(e.When, example) && !j.Holds(e.Done, example) {
			return []policy.Evidence{e.Note("this may throw, and the path goes on")}
		}
	}
	if turn, ok := j.trace.TurnAway(j.Space, example, done); ok {
		return []policy.Evidence{turn.Note(turn.String() + ", which skips it")}
	}
	if len(events) > 0 {
		return []policy.Evidence{events[0].Note("this does not always run first")}
	}
	return nil
}

func (j judge) held(e *flow.Event, counts func(flow.Lock) bool) logic.Cond {
	held := logic.False
	for _, l := range e.Locks {
		if counts(l) {
			held = j.Or(held, l.While)
		}
	}
	return held
}

func (j judge) lock(n need, e *flow.Event) *breach {
	held := j.held(e, func(l flow.Lock) bool {
		return (n.call == nil || l.Call != nil && n.call.surely(l.Call.Site)) && (n.Lock.Key == "" || j.And(e.When, j.keyed(l.On, n.Lock.Key).Not()) == logic.False)
	})
	if n.call == nil && n.Lock.Key == "" && slices.ContainsFunc(e.Aspects, flow.Annotation.Locks) {
		held = logic.True
	}
	if example, ok := j.example(j.Without(e.When, held)); ok {
		return &breach{problem: "runs without the " + n.String(), remedy: "Take the lock before it, and free the lock after it.", notes: j.whyNot(example, nil, held)}
	}
	return inLambda(e, "lock")
}

func (j judge) annotated(n need, e *flow.Event) *breach {
	wanted := func(a flow.Annotation) bool { return a.Is(n.Annotated...) }
	carries := func(m *flow.Method) bool { return m.Proxyable() && slices.ContainsFunc(m.Annotations(), wanted) }
	if targets := e.Targets(); slices.ContainsFunc(e.Aspects, wanted) ||
		len(targets) > 0 && e.ThroughProxy() && !slices.ContainsFunc(targets, func(m *flow.Method) bool { return !carries(m) }) {
		return nil
	}
	names := "@" + strings.Join(n.Annotated, " or @")
	b := &breach{problem: "is reached through no method with " + names, remedy: "Put " + names + " on the entry point, or on a public method that it calls in another bean."}
	for frame := range e.Frame.Stack() {
		if slices.ContainsFunc(frame.Method.Annotations(), wanted) {
			b.notes = append(b.notes, flow.Site{Method: frame.Method}.Note("it has the annotation, but is not called through its proxy"))
		}
	}
	return b
}

func (j judge) onlyFrom(n need, e *flow.Event) *breach {
	for frame := range e.Frame.Stack() {
		if slices.ContainsFunc(n.through, func(name *name) bool { return name.covers(frame.Method.Link) }) {
			return nil
		}
	}
	names := strings.Join(n.OnlyFrom, " or ")
	return &breach{problem: "is reached without passing through " + names, remedy: "Call " + names + " instead."}
}

func (j judge) never(n need, e *flow.Event) *breach {
	switch {
	case n.Never.Inside == "transaction":
		if t := e.Transaction; t != nil {
			return &breach{problem: "runs inside a transaction", remedy: "Move it before the transaction begins, or after it commits.",
				notes: []policy.Evidence{{File: t.File, Line: t.Line, Note: "the transaction begins here"}}, unsure: t.Manual || e.Unsure != nil}
		}
	case n.Never.Inside == "lock":
		for _, l := range e.Locks {
			if _, ok := j.example(j.And(e.When, l.While)); ok {
				return &breach{problem: "runs while a lock is held", remedy: "Move it out of the lock.", notes: []policy.Evidence{l.Note("the lock is taken here")}}
			}
		}
	case n.other != nil:
		for _, other := range j.trace.Events {
			mayPrecede := other.Index < e.Index || e.Detached && other != e
			if !mayPrecede || !n.other.at(other.Site) {
				continue
			}
			if _, ok := j.example(j.And(e.When, other.When)); ok {
				return &breach{problem: "runs after " + n.other.String(), remedy: "Change their order, or keep them on separate paths.",
					notes: []policy.Evidence{other.Note("this comes first")}}
			}
		}
	default:
		return &breach{problem: "happens", remedy: "Remove it."}
	}
	return nil
}
