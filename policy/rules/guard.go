package rules

import (
	"fmt"
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/policy"
	"bizguard/policy/flow"
	"bizguard/policy/flow/logic"
)

func (j judge) guard(n need, e *flow.Event) *breach {
	var earlier, later []*flow.Event
	passed := logic.False
	for _, g := range j.trace.Events {
		switch {
		case !n.call.surely(g.Site):
		case g.End > e.Index:
			later = append(later, g)
		default:
			earlier = append(earlier, g)
			if j.toothless(n, g) == nil {
				passed = j.Or(passed, j.And(j.And(g.Done, j.answered(n, g)), j.keyed(g.Args, n.Guard.Key)))
			}
		}
	}
	example, violated := j.example(j.Without(e.When, passed))
	if !violated {
		return nil
	}
	guard := n.Guard.Call
	b := &breach{problem: "is reached without " + guard, remedy: "Call " + guard + " before it on every path, and let a refusal stop the path."}
	if n.Guard.Key != "" {
		b.remedy = fmt.Sprintf("Call %s with the request's %s before it on every path, and let a refusal stop the path.", guard, n.Guard.Key)
	}
	for _, g := range earlier {
		note := func(problem, text string) *breach {
			b.problem, b.notes = problem, []policy.Evidence{g.Note(text)}
			return b
		}
		switch hollow := j.toothless(n, g); {
		case !j.Holds(g.When, example):
		case hollow != nil:
			b.problem, b.remedy = "relies on "+guard+", which can no longer refuse", "Give "+guard+" back its way to refuse."
			b.notes = []policy.Evidence{flow.Site{Method: hollow}.Note("no path through this refuses")}
			return b
		case !j.Holds(g.Done, example):
			return note("is reached although "+guard+" has refused", "what this throws does not stop the path")
		case !j.Holds(j.answered(n, g), example):
			return note(fmt.Sprintf("is reached although %s returned %t", guard, !*n.Guard.Returns), "its answer does not stop the path")
		default:
			return note("is reached without "+guard+" on "+n.Guard.Key, "no argument here derives from the entry point's "+n.Guard.Key)
		}
	}
	if len(earlier) == 0 && len(later) > 0 {
		b.problem, b.notes = "is reached before "+guard, []policy.Evidence{later[0].Note("this comes too late")}
	} else {
		b.notes = j.whyNot(example, earlier, passed)
	}
	return b
}

func (j judge) answered(n need, g *flow.Event) logic.Cond {
	if n.Guard.Returns == nil {
		return logic.True
	}
	return g.Result.Test(j.Space, j.Truth) ^ logic.Of(!*n.Guard.Returns)
}

// toothless returns an implementation of the guard that cannot refuse this call, if there is one.
func (j judge) toothless(n need, g *flow.Event) *flow.Method {
	for _, m := range g.Followed {
		entered, inside := logic.False, j.trace.Events[g.Index+1:g.End]
		for _, frame := range g.Frames {
			if frame.Method == m {
				entered = frame.When
			}
		}
		refuses := g.Refuses
		if n.Guard.Returns != nil {
			refuses = j.Or(refuses, j.Without(g.Done, j.answered(n, g)))
		}
		// A guard that throws nothing itself may leave the refusal to a unique key, a library or another service.
		for _, e := range inside {
			if n.Guard.Returns == nil && !j.mustThrow[n.call.text] && e.MayRefuse() && !e.Swallowed {
				refuses = j.Or(refuses, e.When)
			}
		}
		if _, can := j.example(j.And(entered, refuses)); !can && !j.alreadyPassed(n, g) {
			return m
		} else if _, throws := j.example(j.And(entered, g.Refuses)); throws {
			j.throws[n.call.text] = true
		}
	}
	return nil
}

// alreadyPassed reports whether the guard is one that only reads fields which the path has tested, so that it cannot refuse here but can elsewhere.
func (j judge) alreadyPassed(n need, g *flow.Event) bool {
	if slices.ContainsFunc(g.Args, func(arg flow.Value) bool { return arg[0].Term.Literal() }) || len(g.Followed) != 1 {
		return false
	}
	alone := flow.Walk(j.Space, g.Followed[0], flow.Options{Exact: true, Follow: j.follows})
	if n.Guard.Returns != nil {
		_, can := j.example(j.And(alone.Returns, alone.Result.Test(j.Space, j.Truth)^logic.Of(*n.Guard.Returns)))
		return can
	}
	return slices.ContainsFunc(alone.Throws, func(t flow.Throw) bool {
		_, can := j.example(t.When)
		return can && t.Cause == nil
	})
}

// keyed returns when one of the values derives from the entry point's input of that name.
func (j judge) keyed(values []flow.Value, key string) logic.Cond {
	if key == "" {
		return logic.True
	}
	d := derivation{root: j.trace.Root, key: plain(key), known: map[*logic.Term]bool{}}
	keyed := logic.False
	for _, v := range values {
		keyed = j.Or(keyed, v.Test(j.Space, func(t *logic.Term) logic.Cond {
			return logic.Of((d.derives(t) || d.holdsKey(t)) && !t.Has(flow.Varies))
		}))
	}
	return keyed
}

// plain makes idempotencyKey, idempotency_key and Idempotency-Key one name.
func plain(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
}

type derivation struct {
	root  *flow.Method
	key   string
	known map[*logic.Term]bool
}

func (d derivation) derives(t *logic.Term) bool {
	derives, known := d.known[t]
	if known {
		return derives
	}
	switch t.Kind {
	case logic.Input:
		derives = d.namesKey(t.Text)
	case logic.Either:
		derives = !slices.ContainsFunc(t.Args, func(arg *logic.Term) bool { return !d.derives(arg) })
	case logic.Field:
		derives = plain(t.Text) == d.key && fromInput(t) || d.derives(t.Args[0])
	case logic.Call: // request.getHeader("Idempotency-Key"), or a getter with no source
		named := strings.TrimPrefix(plain(t.Text), "get") == d.key ||
			slices.ContainsFunc(t.Args, func(arg *logic.Term) bool { return arg.Kind == logic.String && plain(arg.Text) == d.key })
		derives = named && fromInput(t) || slices.ContainsFunc(t.Args, d.derives)
	default:
		derives = slices.ContainsFunc(t.Args, d.derives)
	}
	d.known[t] = derives
	return derives
}

func fromInput(t *logic.Term) bool {
	for len(t.Args) > 0 && t.Kind != logic.Either && t.Kind != logic.Object {
		t = t.Args[0]
	}
	return t.Kind == logic.Input
}

// namesKey reports whether a parameter is called by the key, in the code or on the wire.
func (d derivation) namesKey(parameter string) bool {
	if plain(parameter) == d.key {
		return true
	}
	i := slices.IndexFunc(d.root.Params, func(p facts.Param) bool { return p.Name == parameter })
	for _, declaration := range d.root.Declarations() {
		for _, a := range declaration.Params[i].Annotations {
			for n := range a.Args.Tree().All() {
				if n.Op == facts.String && plain(n.Text) == d.key {
					return true
				}
			}
		}
	}
	return false
}

// holdsKey reports whether the term is a whole request, one of whose fields is the key.
func (d derivation) holdsKey(t *logic.Term) bool {
	i := slices.IndexFunc(d.root.Params, func(p facts.Param) bool { return t.Kind == logic.Input && p.Name == t.Text })
	if i < 0 || d.root.Link.ParamTypes()[i] == nil {
		return false
	}
	for _, ancestor := range d.root.Link.ParamTypes()[i].Class.Ancestors() {
		if slices.ContainsFunc(ancestor.Class.Decl.Members, func(m *facts.Member) bool { return m.IsField() && plain(m.Name) == d.key }) {
			return true
		}
	}
	return false
}
