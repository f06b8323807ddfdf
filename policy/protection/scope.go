package protection

import (
	"slices"

	"bizguard/policy/flow"
	"bizguard/policy/flow/logic"
)

// held returns the locks that are held on every path to the event.
func held(s *logic.Space, e *flow.Event) (locks []Protection) {
	for _, l := range e.Locks {
		if s.Without(e.When, l.While) == logic.False && (l.Call == nil || l.Call.Index < e.Index) {
			locks = append(locks, protectionAt(Lock, l.Site))
		}
	}
	for _, a := range e.Aspects {
		if a.Locks() {
			locks = append(locks, annotated(Lock, a))
		}
	}
	return locks
}

func (c *comparison) compareLocks(p pairing) {
	was := held(c.Space, p.before[0])
	if len(was) == 0 || p.copied || len(held(c.Space, p.after)) > 0 {
		return
	}
	if slices.ContainsFunc(p.before[1:], func(e *flow.Event) bool { return len(held(c.Space, e)) == 0 }) {
		return
	}
	// The lock may now be taken inside a call that is new here.
	for _, e := range c.after.Events[:p.after.Index] {
		if !c.before.index(c.Space).terms[e.Term] {
			c.want(e)
		}
	}
	c.lose(p.after, was[0], c.Before.MethodAt(was[0].File, was[0].Line, p.before[0].Method), loss{})
}

func (c *comparison) writes(e *flow.Event) bool {
	lead := c.reach.at(e)
	return lead != nil && lead.effect.Kind == flow.Write
}

// compareTransactions finds two writes, or the turns of one in a loop, that were in one transaction and are not now.
func (c *comparison) compareTransactions() {
	parted := func(p, q pairing) bool {
		return p.before[0].Transaction != nil && p.before[0].Transaction == q.before[0].Transaction &&
			(p.after.Transaction == nil || p.after.Transaction != q.after.Transaction)
	}
	var alone []*flow.Event
	for i, p := range c.pairs {
		if p.copied || p.before[0].Transaction == nil {
			continue
		}
		for _, q := range c.pairs[:i+1] {
			if !parted(p, q) || q.copied || q.after == p.after && !p.after.Repeated ||
				c.And(p.after.When, q.after.When) == logic.False || !c.writes(p.after) || !c.writes(q.after) {
				continue
			}
			t, l := p.before[0].Transaction, loss{how: ", so some of its rows may be kept without the others"}
			if q.after != p.after {
				l.how = ", which it shared with " + c.reach.at(q.after).effect.String()
				l.notes = append(l.notes, q.after.Note("this may be kept without it"))
			}
			c.lose(p.after, Protection{Kind: Transaction, Text: t.Text, File: t.File, Line: t.Line}, c.Before.MethodAt(t.File, t.Line, c.before.Root), l)
			return
		}
		if p.after.Transaction == nil && len(p.after.Effects) == 0 && c.writes(p.after) {
			alone = append(alone, p.after)
		}
	}
	for _, e := range alone { // it may make several writes
		c.want(e)
	}
}
