package protection

import (
	"cmp"
	"slices"

	"bizguard/policy/flow"
	"bizguard/policy/flow/logic"
)

// Of lists, by line, what a method itself puts between its caller and the effects that it leads to, and names those
// effects. Calls stay closed, so what protects inside a callee is that callee's to list.
func Of(m *flow.Method) (found []Protection, effects []string, err error) {
	if m.Body() == nil || m.IsField() {
		return nil, nil, nil
	}
	s, leads, known := logic.NewSpace(maxWork), reach{}, aspects{}
	err = flow.Bounded(func() {
		trace := flow.Walk(s, m, flow.Options{Entered: true, Follow: func(*flow.Method, *flow.Frame) bool { return false }})
		var protected []*flow.Event
		for _, e := range trace.Events {
			if lead := leads.at(e); lead != nil && e.When != logic.False {
				protected, effects = append(protected, e), append(effects, lead.effect.String())
			}
		}
		for _, e := range protected {
			found = slices.Concat(found, held(s, e), checksBefore(s, trace, e), refusals(s, trace, e, protected))
			if t := e.Transaction; t != nil {
				found = append(found, Protection{Kind: Transaction, Text: t.Text, File: t.File, Line: t.Line})
			}
			for _, a := range e.Aspects {
				if kind := known.kindOf(m.Program(), a); kind != "" {
					found = append(found, annotated(kind, a))
				}
			}
		}
	})
	slices.SortFunc(found, func(a, b Protection) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Text, b.Text), cmp.Compare(b.Kind, a.Kind))
	})
	slices.Sort(effects)
	same := func(a, b Protection) bool { return a.File == b.File && a.Line == b.Line && a.Text == b.Text }
	return slices.CompactFunc(found, same), slices.Compact(effects), err
}

// checksBefore returns the calls, named as checks, whose refusal keeps an effect from happening.
func checksBefore(s *logic.Space, trace *flow.Trace, effect *flow.Event) (found []Protection) {
	for _, e := range trace.Events[:effect.Index] {
		if e.Fails != nil && isCheck(e) && s.And(e.When, effect.When) != logic.False && s.And(s.And(e.When, s.Atom(e.Fails)), effect.When) == logic.False {
			found = append(found, protectionAt(Guard, e.Site))
		}
	}
	return found
}

// refusals returns the branches of which one side leads to the effect and the other to no further one, and those
// that throw at the effect's result.
func refusals(s *logic.Space, trace *flow.Trace, effect *flow.Event, all []*flow.Event) (found []Protection) {
	for _, b := range trace.Branches {
		if b.Node == nil || s.And(b.When, effect.When) == logic.False {
			continue
		}
		for _, taken := range []bool{true, false} {
			side := flow.Turn{Branch: b, Taken: taken}.Cond(s)
			goesOn := func(e *flow.Event) bool { return e.Index >= b.Before && s.And(side, e.When) != logic.False }
			switch {
			case side == logic.False || slices.ContainsFunc(all, goesOn):
			case b.Before <= effect.Index:
				found = append(found, protectionAt(Guard, b.Site))
			case s.And(side, trace.Returns) == logic.False && len(effect.Result) > 0 && slices.ContainsFunc(s.Atoms(b.Test), func(atom *logic.Term) bool {
				return atom == effect.Result[0].Term || atom.Kind != logic.Fails && slices.Contains(atom.Args, effect.Result[0].Term)
			}):
				found = append(found, protectionAt(RowCount, b.Site))
			}
		}
	}
	return found
}
