package data

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/sql"
	"bizguard/ingest/link"
)

// step is one call in the making of a query object.
type step struct {
	site
	// optional marks one that is made on some paths only.
	optional bool
}

// steps returns, in order, the calls that have built an expression's object: those of its chain, those
// made earlier on its variable, and those of the methods that return it or are handed it.
func (s site) steps(depth int) []step {
	if depth == 0 {
		return nil
	}
	switch n := s.node; n.Op {
	case facts.New:
		return []step{{site: s}}
	case facts.Cast:
		return s.at(n.Kids[0]).steps(depth)
	case facts.Conditional:
		return alternativeSteps([]site{s.at(n.Kids[1]), s.at(n.Kids[2])}, depth-1)
	case facts.Call:
		if m := s.Target(n); m.InWorkspace() && m.Body() != nil && !isWrapper(m.Class.Type()) && !isWrapper(s.Receiver(n)) {
			return alternativeSteps(results(m.Body()), depth-1)
		}
		return append(s.at(n.Kids[0]).steps(depth), step{site: s})
	case facts.Name:
		v := s.Variable(n)
		if v == nil {
			return nil
		}
		var values []site
		for _, value := range s.assignedValues(v) {
			if value != nil && s.Variable(chainRoot(value)) != v {
				values = append(values, s.at(value))
			}
		}
		if values == nil && v.Decl != nil && len(v.Decl.Kids) > 0 {
			values = append(values, s.at(v.Decl.Kids[0]))
		}
		return append(alternativeSteps(values, depth-1), s.stepsOn(v, depth)...)
	}
	return nil
}

func alternativeSteps(values []site, depth int) []step {
	var steps []step
	for _, value := range values {
		for _, st := range value.steps(depth) {
			st.optional = st.optional || len(values) > 1
			steps = append(steps, st)
		}
	}
	return steps
}

// stepsOn returns the calls made on a variable before the site, or in all of a body that is the site.
func (s site) stepsOn(v *link.Variable, depth int) []step {
	var steps []step
	nodes := s.Nodes()
	for i := range nodes {
		n := &nodes[i]
		if n == s.node && n != s.Root || depth == 0 {
			break
		}
		if n.Op != facts.Name || s.Variable(n) != v {
			continue
		}
		optional, parent := s.mayBeSkipped(n), s.Parent(n)
		if at := slices.Index(parent.Kids, n) - 1; parent.Op == facts.Call && at >= 0 {
			if m := s.Target(parent); m.InWorkspace() && m.Body() != nil && at < len(m.Body().Params) && !isPlus(m.Class) {
				for _, st := range (site{m.Body(), m.Body().Root}).stepsOn(m.Body().Params[at], depth-1) {
					steps = append(steps, step{st.site, optional || st.optional})
				}
			}
		}
		for ; parent != nil && parent.Op == facts.Call && parent.Kids[0] == n; n, parent = parent, s.Parent(parent) {
			steps = append(steps, step{s.at(parent), optional})
		}
	}
	return steps
}

// mayBeSkipped reports whether the site can be reached without an earlier node.
func (s site) mayBeSkipped(n *facts.Node) bool {
	around := map[*facts.Node]bool{}
	for at := s.node; at != nil; at = s.Parent(at) {
		around[at] = true
	}
	for n = s.Parent(n); n != nil && !around[n]; n = s.Parent(n) {
		if slices.Contains([]facts.Op{facts.If, facts.Loop, facts.ForEach, facts.Switch, facts.Catch, facts.Conditional, facts.Lambda}, n.Op) {
			return true
		}
	}
	return n != nil && (n.Op == facts.If || n.Op == facts.Switch)
}

// text returns the one value of a string, or a hole.
func (s site) text(n *facts.Node) string {
	if values := s.Strings(n); len(values) == 1 {
		return values[0]
	}
	return link.Hole
}

func (q *query) require(at step, conditions []sql.Condition) {
	for _, c := range conditions {
		c.Optional = c.Optional || at.optional
		q.Conditions = append(q.Conditions, c)
	}
}

// tests gives what the methods of MyBatis-Plus's wrappers and MongoDB's criteria are in SQL.
const tests = ",eq:= ?,is:= ?,ne:<> ?,gt:> ?,ge:>= ?,gte:>= ?,lt:< ?,le:<= ?,lte:<= ?,in:in (?),inSql:in (?),notIn:not in (?),nin:not in (?)," +
	"notInSql:not in (?),like:like ?,likeLeft:like ?,likeRight:like ?,notLike:not like ?,isNull:is null,isNotNull:is not null," +
	"notBetween:not between ?,exists:exists,regex:regexp ?,"

func testOf(method string) string {
	_, rest, _ := strings.Cut(tests, ","+method+":")
	test, _, _ := strings.Cut(rest, ",")
	return test
}
