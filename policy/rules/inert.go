package rules

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
	"bizguard/policy/flow"
)

// This file tells, from syntax alone, the edits that cannot bear on a proof. It needs no proof, so
// it also holds where one gives up.

// onlyRenames reports whether the change leaves all code as it was, but for names and lines of logging.
func (b *bound) onlyRenames(c *flow.Change) bool {
	keyed := slices.ContainsFunc(b.needs, func(n need) bool { return n.Guard != nil && n.Guard.Key != "" || n.Lock != nil && n.Lock.Key != "" })
	return !slices.ContainsFunc(c.Edited, func(pair flow.Pair) bool {
		return !sameCode(c, pair, nil) || keyed && !slices.EqualFunc(pair.Before.Params, pair.After.Params, func(a, b facts.Param) bool { return a.Name == b.Name })
	})
}

// onlyAdds reports whether the change does no more than rename, and add code that leads neither to the effect nor round a guard.
func (b *bound) onlyAdds(c *flow.Change) bool {
	way, complete := ancestors(b.places())
	leads := func(m *flow.Method) bool { return way[m] }
	aside := func(m *flow.Method, statement *facts.Node) bool {
		for n := range statement.All() {
			switch site := (flow.Site{Method: m, Node: n}); {
			case n.Op == facts.Return, n.Op == facts.Break, n.Op == facts.Continue, n.Op == facts.Assign, n.Op == facts.Unparsed,
				n.Op == facts.Unary && len(n.Text) > 1, b.effect.at(site), slices.Contains(b.siblings, site):
				return false
			case site.IsCall() && m.Callee(n) != nil:
				if callee := m.Callee(n); slices.ContainsFunc(callee.Implementations(), leads) || callee.Sets != "" && tests(m, callee.Sets) {
					return false
				}
			}
		}
		return true
	}
	return complete && !slices.ContainsFunc(c.Edited, func(pair flow.Pair) bool {
		if pair.Before == nil {
			return way[pair.After] || len(pair.After.Declarations()) > 1
		}
		return !sameCode(c, pair, aside)
	})
}

// tests reports whether a branch of a method may depend on a field.
func tests(m *flow.Method, field string) bool {
	for branch := range m.Body().All() {
		if branch.Op == facts.If || branch.Op == facts.Conditional || branch.Op == facts.Switch || branch.Op == facts.Declare {
			for n := range branch.Kids[0].All() {
				if strings.HasSuffix(strings.ToLower(n.Text), strings.ToLower(field)) {
					return true
				}
			}
		}
	}
	return false
}

// twins compares the two versions of one method.
type twins struct {
	*flow.Change
	flow.Pair
	// mayAdd says which statements the later version may have more.
	mayAdd func(*flow.Method, *facts.Node) bool
	// variables pairs the locals, both ways.
	variables map[*link.Variable]*link.Variable
}

func sameCode(c *flow.Change, pair flow.Pair, mayAdd func(*flow.Method, *facts.Node) bool) bool {
	old, now := pair.Before, pair.After
	if old == nil || now == nil || old.Modifiers != now.Modifiers || old.Python() || len(old.Params) != len(now.Params) || old.Type.String() != now.Type.String() {
		return false
	}
	same := func(a, b *flow.Method) bool { return a.ID == c.OldID(b.ID) }
	t := twins{c, pair, mayAdd, map[*link.Variable]*link.Variable{}}
	return c.OldID(now.OwnerID()) == old.OwnerID() && slices.EqualFunc(old.Declarations(), now.Declarations(), same) &&
		slices.EqualFunc(old.Link.Class.Ancestors(), now.Link.Class.Ancestors(), t.sameType) && slices.EqualFunc(old.Link.ParamTypes(), now.Link.ParamTypes(), t.sameType) &&
		slices.EqualFunc(old.Annotations(), now.Annotations(), t.sameAnnotation) &&
		(old.ID == now.ID || len(old.Callers()) == len(now.Callers())) && t.same(old.Body(), now.Body())
}

func (t twins) sameType(old, now *link.Type) bool {
	return old == nil && now == nil || old != nil && now != nil && old.Class.ID() == t.OldID(now.Class.ID())
}

func (t twins) sameAnnotation(old, now flow.Annotation) bool {
	arguments := func(a flow.Annotation) (texts []string) {
		if body := a.Link.Written().Body(); body != nil {
			for n := range body.Root.All() {
				texts = append(texts, n.Text+n.Type.String())
			}
		}
		return texts
	}
	return old.Link.Class.Name == now.Link.Class.Name && old.OnType == now.OnType && slices.Equal(arguments(old), arguments(now))
}

func (t twins) same(old, now *facts.Node) bool {
	if old == nil || now == nil || old.Op != now.Op {
		return old == now
	}
	if old.Op == facts.Block {
		return t.sameStatements(old.Kids, now.Kids)
	}
	return t.sameName(old, now) && slices.EqualFunc(old.Kids, now.Kids, t.same)
}

func (t twins) sameName(old, now *facts.Node) bool {
	was, is := t.Pair.Before.Resolved(), t.Pair.After.Resolved()
	if (old.Type != nil || now.Type != nil) && (old.Type.String() != now.Type.String() || !t.sameType(was.Resolve(old.Type), is.Resolve(now.Type))) {
		return false
	}
	if old.Op == facts.Name || old.Op == facts.Declare {
		if a, b := was.Variable(old), is.Variable(now); a != nil || b != nil {
			if a != nil && b != nil && t.variables[a] == nil && t.variables[b] == nil && a.Param == b.Param {
				t.variables[a], t.variables[b] = b, a
			}
			return a != nil && b != nil && t.variables[a] == b
		}
	}
	if a, b := was.Target(old), is.Target(now); a != nil || b != nil {
		return a != nil && b != nil && a.ID() == t.OldID(b.ID())
	}
	return old.Text == now.Text && (old.Op != facts.Call || t.sameType(was.Receiver(old), is.Receiver(now)))
}

func (t twins) sameStatements(was, is []*facts.Node) bool {
	was = slices.DeleteFunc(slices.Clone(was), func(n *facts.Node) bool { return logs(t.Pair.Before, n) })
	for _, now := range is {
		switch {
		case logs(t.Pair.After, now):
		case len(was) > 0 && t.same(was[0], now):
			was = was[1:]
		case t.mayAdd == nil || !t.mayAdd(t.Pair.After, now):
			return false
		}
	}
	return len(was) == 0
}

// logs recognises a call of a library's logger whose arguments are only read.
func logs(m *flow.Method, n *facts.Node) bool {
	if n.Op != facts.Call || m.Callee(n) != nil || !flow.HasWord(n.Kids[0].Text, "log", "logger") || !slices.Contains([]string{"trace", "debug", "info", "warn", "error"}, n.Text) {
		return false
	}
	for part := range n.All() {
		site := flow.Site{Method: m, Node: part}
		if part != n && site.IsCall() && (m.Callee(part) == nil || m.Callee(part).Gets == "") || part.Op == facts.Assign || part.Op == facts.Unary {
			return false
		}
	}
	return true
}
