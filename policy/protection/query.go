package protection

import (
	"cmp"
	"slices"

	"bizguard/graphdb"
	"bizguard/ingest/extract/data"
	"bizguard/ingest/format/sql"
	"bizguard/policy/flow"
	"bizguard/policy/flow/logic"
)

// This file holds the queries whose answers decide whether an effect happens.

// query is one read of a table.
type query struct {
	*flow.Event
	table, file string
	conditions  []sql.Condition
}

// queries returns the reads of a walk that are one statement each.
func queries(s *side) (found []query) {
	for _, e := range s.Events {
		reads := func(edge graphdb.Edge) bool { return edge.Type == graphdb.Reads && edge.Site == e.Node.ID }
		if len(e.Effects) > 0 || len(e.Followed) > 0 || len(e.Result) == 0 || !slices.ContainsFunc(e.Method.Edges(), reads) {
			continue
		}
		if a := e.Access(); a != nil && len(a.Statements) == 1 && a.Statements[0].Verb == sql.Select && len(a.Statements[0].Tables) > 0 {
			found = append(found, query{e, a.Statements[0].Tables[0].Name, a.File, a.Statements[0].Conditions})
		}
	}
	return found
}

// about returns the atoms of a condition that depend on the query's answer.
func (c *comparison) about(q query, cond logic.Cond) []*logic.Term {
	return slices.DeleteFunc(slices.Clone(c.Atoms(cond)), func(atom *logic.Term) bool {
		return atom.Kind == logic.Fails || !atom.Has(func(part *logic.Term) bool { return part == q.Result[0].Term })
	})
}

// compareQueries looks at each query that one method makes of one table both before and after the change.
func (c *comparison) compareQueries() {
	was, is := queries(c.before), queries(c.after)
	for _, now := range is {
		others := func(all []query) []query {
			return slices.DeleteFunc(slices.Clone(all), func(q query) bool {
				return q.table != now.table || q.Node.Text != now.Node.Text || c.holder(q.Event) != c.holder(now.Event)
			})
		}
		if olds, nows := others(was), others(is); len(olds) == len(nows) {
			c.compareQuery(olds[slices.IndexFunc(nows, func(q query) bool { return q.Event == now.Event })], now)
		}
	}
}

func (c *comparison) compareQuery(old, now query) {
	optional := func(condition sql.Condition) bool { return condition.Optional }
	lost := slices.DeleteFunc(data.Lost(old.conditions, now.conditions), func(l sql.Condition) bool { return optional(l) || c.testedInstead(l, now) })
	gained := slices.DeleteFunc(data.Lost(now.conditions, old.conditions), func(g sql.Condition) bool {
		return optional(g) || flow.HasWord(g.Column, "deleted", "del", "delete") // a row that is gone is no duplicate
	})
	swap := c.swappedValue(old.Event, now.Event, old.conditions)
	if len(lost)+len(gained) == 0 && swap == nil {
		return
	}
	answers := slices.ContainsFunc(c.before.Result, func(choice flow.Choice) bool {
		return len(c.about(old, choice.When)) > 0 || choice.Term.Has(func(part *logic.Term) bool { return part == old.Result[0].Term })
	})
	c.outward = c.outward || answers || len(c.about(old, c.before.Returns)) > 0
	for _, p := range c.pairs {
		when := p.before[0].When
		if p.copied || p.before[0].Index < old.Index || len(c.about(old, when)) == 0 {
			continue
		}
		in := cmp.Or(old.Callee, old.Method)
		switch refusesMatch := c.refusesMatch(old, when); {
		case swap != nil:
			c.lose(p.after, Protection{Kind: Query, Text: swap.was, File: old.Method.File, Line: old.Line()}, old.Method, swap.loss())
		case len(lost) > 0:
			condition := whereAt(lost[0], old.file, old.Site)
			condition.Kind = Query
			c.lose(p.after, condition, in, loss{notes: []flow.Evidence{now.Note("the query of " + now.table + " that lacks it")}})
		case refusesMatch:
			c.lose(p.after, protectionAt(Guard, old.Site), in, loss{how: ", which now overlooks the rows that fail `" + gained[0].Text + "`"})
		}
	}
}

// testedInstead reports whether the code now tests, in the row that a query gives, what the query used to filter by.
func (c *comparison) testedInstead(lost sql.Condition, now query) bool {
	before, after := c.before.index(c.Space), c.after.index(c.Space)
	return slices.ContainsFunc(after.atoms, func(atom *logic.Term) bool {
		return !before.terms[atom] && !slices.ContainsFunc(before.atoms, func(old *logic.Term) bool { return c.sameShape(old, atom) }) &&
			atom.Has(func(part *logic.Term) bool {
				return part.Kind == logic.Field && sameName(part.Text, lost.Column) && part.Has(func(t *logic.Term) bool { return t == now.Result[0].Term })
			})
	})
}

// refusesMatch reports whether finding a row can only keep a path from the effect, as it does in a search for duplicates.
func (c *comparison) refusesMatch(q query, when logic.Cond) bool {
	isAnswer := func(t *logic.Term) bool {
		if t.Kind == logic.Operator && t.Text == logic.Size {
			t = t.Args[0]
		}
		return t == q.Result[0].Term
	}
	when = c.assume(when, func(atom *logic.Term) bool { return atom.Kind == logic.Fails || atom.Kind == logic.Raises })
	nothing := map[*logic.Term]logic.Cond{}
	for _, atom := range c.about(q, when) {
		switch {
		case isAnswer(atom), atom.Kind == logic.Less && isAnswer(atom.Args[1]):
			nothing[atom] = logic.False
		case atom.Kind == logic.Less && isAnswer(atom.Args[0]):
			nothing[atom] = logic.Of(atom.Args[1] != c.Int(0))
		case atom.Kind == logic.Equal && isAnswer(atom.Args[0]):
			nothing[atom] = logic.Of(atom.Args[1].Kind == logic.Null || atom.Args[1] == c.Int(0))
		}
	}
	unmatched := c.Replace(when, nothing)
	return unmatched != when && c.Without(when, unmatched) == logic.False
}
