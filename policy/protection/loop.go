package protection

import (
	"slices"

	"bizguard/ingest/facts"
	"bizguard/policy/flow"
	"bizguard/policy/flow/logic"
)

// role is what a clause of a loop's test is for.
type role uint8

const (
	// decides is a condition like that of an if.
	decides role = iota
	// traverses asks whether there is more to go through, and protects nothing.
	traverses
	// counts bounds the turns, as a number of tries or a flag does.
	counts
	// drains tests a value that the loop changes, such as a balance.
	drains
)

// clause is a part of the test of a loop around an event.
type clause struct {
	flow.Clause
	loop flow.Site
	role role
	// moving names its variables that the loop assigns.
	moving []string
}

// circuit is all the loops around an event.
type circuit struct {
	clauses []clause
	// bounds counts the clauses and collections that end the loops in time, and jumps the statements that leave them.
	loops, bounds, jumps int
}

func circuitOf(t *flow.Trace, e *flow.Event) (c circuit) {
	for _, loop := range t.Loops {
		if e.Index < loop.Start || e.Index >= loop.End {
			continue
		}
		if c.loops++; loop.Node.Op == facts.ForEach {
			c.bounds++
		}
		for n := range loop.Node.All() {
			if n.Op == facts.Break || n.Op == facts.Return || n.Op == facts.Throw {
				c.jumps++
			}
		}
		for _, part := range loop.Clauses {
			found := classify(loop.Site, part)
			if c.clauses = append(c.clauses, found); found.role != decides {
				c.bounds++
			}
		}
	}
	return c
}

func classify(loop flow.Site, part flow.Clause) clause {
	c := clause{Clause: part, loop: loop}
	for n := range loop.Node.All() {
		steps := n.Op == facts.Unary && len(n.Text) > 1
		if !steps && n.Op != facts.Assign || n.Kids[0].Text == "" || !readsVariable(part.Node, n.Kids[0].Text) {
			continue
		}
		c.moving = append(c.moving, n.Kids[0].Text)
		if steps || n.Kids[1].Op == facts.Number || n.Kids[1].Op == facts.Bool {
			c.role = max(c.role, counts)
		} else {
			c.role = drains
		}
	}
	if asksForMore(part.Node, len(c.moving) > 0) {
		c.role = traverses
	}
	return c
}

func readsVariable(test *facts.Node, variable string) bool {
	return slices.ContainsFunc(slices.Collect(test.All()), func(n *facts.Node) bool {
		return (n.Op == facts.Name || n.Op == facts.Select) && n.Text == variable
	})
}

// asksForMore recognises the test of an index, an iterator, a cursor, a page or a batch.
func asksForMore(test *facts.Node, moving bool) bool {
	says := func(n *facts.Node, words ...string) bool {
		return slices.ContainsFunc(slices.Collect(n.All()), func(part *facts.Node) bool { return part.Op != facts.String && flow.HasWord(part.Text, words...) })
	}
	if says(test, "retry", "retries", "tries", "attempt", "attempts") {
		return false
	}
	if test.Op == facts.Binary && (test.Text == "<" || test.Text == "<=") && test.Kids[0].Op == facts.Call && test.Kids[0].Text == "size" {
		return says(test, "page", "batch", "chunk", "total") // otherwise a cap on what is gathered
	}
	return moving && test.Op == facts.Binary && (test.Kids[0].Op == facts.Null || test.Kids[1].Op == facts.Null) ||
		says(test, "next", "previous", "more", "empty", "size", "length", "len", "page", "pages", "batch", "batches", "chunk", "chunks", "offset", "cursor", "poll", "read")
}

// compareLoops finds a clause of a loop's own test that no longer holds an effect back.
func (c *comparison) compareLoops(p pairing) {
	if len(c.before.Loops) == 0 || p.copied {
		return
	}
	now := circuitOf(c.after.Trace, p.after)
	var lost *clause
	for _, old := range p.before {
		if lost = c.lostClause(old, p.after, now); lost == nil {
			return
		}
	}
	guard := protectionAt(Guard, lost.loop)
	c.lose(p.after, guard, lost.loop.Method, loss{how: ": the loop now goes on without `" + flow.Spell(lost.Node) + "`"})
}

func (c *comparison) lostClause(old, e *flow.Event, now circuit) *clause {
	was := circuitOf(c.before.Trace, old)
	bounds := now.bounds + max(0, was.loops-now.loops) // a stream, or a call for all at once, ends by itself
	repeats := now.loops > 0 || e.Repeated
	unbounded := repeats && bounds < was.bounds && bounds+now.jumps < was.bounds+was.jumps
	for _, part := range was.clauses {
		spelled := func(later clause) bool { return flow.Spell(later.Node) == flow.Spell(part.Node) }
		retested := slices.ContainsFunc(now.clauses, func(later clause) bool {
			return later.role == drains && slices.ContainsFunc(part.moving, func(name string) bool { return readsVariable(later.Node, name) })
		})
		var lost bool
		switch {
		case part.role == traverses:
		case part.loop.Node.Op == facts.DoLoop && part.role == decides:
			tested := c.Atoms(c.translated(c.everyTest()))
			lost = repeats && slices.ContainsFunc(c.Atoms(part.Test), func(atom *logic.Term) bool { return !slices.Contains(tested, atom) && !c.moot(atom) })
		case part.role == decides:
			lost = c.escapes(part, old, e, now)
		default:
			lost = unbounded && !slices.ContainsFunc(now.clauses, spelled) ||
				part.role == drains && part.loop.Node.Op == facts.Loop && retested && c.escapes(part, old, e, now)
		}
		if lost {
			return &part
		}
	}
	return nil
}

// everyTest is a condition over all that the later walk tests.
func (c *comparison) everyTest() logic.Cond {
	all := logic.True
	for _, atom := range c.after.index(c.Space).atoms {
		all = c.And(all, c.Atom(atom))
	}
	return all
}

// escapes reports whether the later event is reached where an earlier clause does not hold.
func (c *comparison) escapes(part clause, old, e *flow.Event, now circuit) bool {
	is := e.When
	for _, later := range now.clauses {
		if later.loop.Node.Op == facts.Loop {
			is = c.And(is, later.Test)
		}
	}
	if c.Without(is, part.Test) == logic.False || c.reach.at(e) == nil {
		return false
	}
	was, is := c.ordinary(old.When, old.Handling), c.translated(c.assume(c.ordinary(is, e.Handling), c.novel))
	test := c.Forget(c.ordinary(part.Test, false), c.moot)
	if c.Possible(c.Without(c.And(is, was), test), true) == logic.False {
		return false
	}
	c.refine(c.And(was, test), is, true)
	return true
}
