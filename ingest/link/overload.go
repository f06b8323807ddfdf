package link

import (
	"slices"

	"bizguard/ingest/facts"
)

// argument is a value of a type, or a lambda or method reference, which has none yet.
type argument struct {
	typ      *Type
	function *facts.Node
	// open is set for a generic call whose type depends on the parameter that it is passed to.
	open *instance
	// foreign marks a value of unknown type that outside code made, which knows none of the workspace's types.
	foreign bool
	// owner is set for such a value that is a constant, which is mostly of the class that holds it.
	owner *Class
}

// spreads reports whether a variadic method takes the arguments one by one, and not as an array.
func spreads(m *Member, args []argument) bool {
	if !m.Has(facts.Variadic) {
		return false
	}
	params := m.ParamTypes()
	if len(args) != len(params) {
		return true
	}
	last := args[len(args)-1].typ
	return last == nil || last.fitIn(params[len(params)-1]) < fits
}

func paramAt(m *Member, i int, spread bool) *Type {
	params := m.ParamTypes()
	if spread && i >= len(params)-1 {
		return params[len(params)-1].withDims(-1)
	}
	return params[i]
}

// applicable is a method that the arguments may suit.
type applicable struct {
	method *Member
	spread bool
	// phase is javac's: 0 without boxing, 1 with it, 2 with variable arity.
	phase int
	// unsure counts the arguments that may or may not fit.
	unsure int
}

// choose picks the overload that javac would. Where unknown types leave that open, it also
// returns the others that remain.
func choose(receiver *Type, candidates []*Member, args []argument) (best *Member, doubts []*Member) {
	var buffer [4]applicable
	suited := buffer[:0]
	for _, m := range candidates {
		if a, ok := try(receiver, m, args); ok {
			suited = append(suited, a)
		}
	}
	if len(suited) == 0 {
		return onlyByArity(receiver, candidates, len(args)), nil
	}
	chosen := suited[0]
	for _, a := range suited[1:] {
		if a.better(chosen, args) {
			chosen = a
		}
	}
	if chosen.unsure > 0 || slices.ContainsFunc(args, func(a argument) bool { return a.typ == nil && a.function == nil }) {
		for _, a := range suited {
			if a.method != chosen.method && a.unsure == chosen.unsure && a.phase == chosen.phase {
				doubts = append(doubts, a.method)
			}
		}
	}
	return chosen.method, doubts
}

func takes(m *Member, count int) bool {
	return count == len(m.Decl.Params) || m.Has(facts.Variadic) && count >= len(m.Decl.Params)-1
}

// onlyByArity trusts that the code compiles over an inferred type, where the class can have no other such method.
func onlyByArity(receiver *Type, candidates []*Member, count int) *Member {
	var only *Member
	for _, m := range candidates {
		if takes(m, count) {
			if only != nil || !m.InWorkspace() {
				return nil
			}
			only = m
		}
	}
	if only == nil || only.Decl.Kind == facts.Constructor {
		return only
	}
	if slices.ContainsFunc(receiver.Class.Ancestors(), func(t *Type) bool { return t.Class.File == nil }) {
		return nil
	}
	return only
}

func try(receiver *Type, m *Member, args []argument) (applicable, bool) {
	if !takes(m, len(args)) {
		return applicable{}, false
	}
	a := applicable{method: m, spread: spreads(m, args)}
	var b bindings
	if len(args) > 0 && m.Class.Decl.TypeParams != nil && m.Decl.Kind == facts.Method {
		b = receiver.as(m.Class).bindings()
	}
	for i, arg := range args {
		switch arg.fitIn(b.apply(paramAt(m, i, a.spread))) {
		case misfit:
			return a, false
		case unlikely:
			a.unsure += len(args) + 1
		case lessLikely:
			a.unsure++
		case mayFit:
			a.unsure += rank(arg.typ != nil || arg.function != nil)
		case fitsBoxed:
			a.phase = 1
		}
	}
	if a.spread {
		a.phase = 2
	}
	return a, true
}

func (a argument) fitIn(param *Type) fit {
	if a.foreign && param != nil && param.Class.InWorkspace() {
		return unlikely
	}
	if a.owner != nil && param != nil && !param.Class.same(a.owner) {
		return lessLikely
	}
	if a.function == nil {
		return a.typ.fitIn(param)
	}
	if param == nil || param.Class.File == nil && !param.Class.primitive && param.Dims == 0 {
		return mayFit
	}
	method := param.Class.Function()
	if method == nil || param.Dims > 0 {
		return misfit
	}
	if a.function.Op == facts.MethodRef {
		return fits
	}
	if len(a.function.Kids[0].Kids) != len(method.Decl.Params) {
		return misfit
	}
	value, statement := lambdaShape(a.function.Kids[1])
	if returnsNothing(method) {
		return fits * fit(rank(statement))
	}
	return fits * fit(rank(value))
}

func returnsNothing(m *Member) bool { return m.Decl.Type != nil && m.Decl.Type.Name == "void" }

// lambdaShape says whether a body can stand for a method with a result, and for one without.
func lambdaShape(body *facts.Node) (value, statement bool) {
	if len(body.Kids) == 1 && body.Kids[0].Op == facts.Return {
		op := body.Kids[0].Kids[0].Op
		return op != facts.Nothing, op == facts.Nothing || op == facts.Call || op == facts.New || op == facts.Assign || op == facts.Unary
	}
	value = returnsValue(body)
	endsAbruptly := len(body.Kids) > 0 && (body.Kids[len(body.Kids)-1].Op == facts.Throw || body.Kids[len(body.Kids)-1].Op == facts.Loop)
	return value || endsAbruptly, !value
}

func returnsValue(n *facts.Node) bool {
	if n.Op == facts.Return {
		return n.Kids[0].Op != facts.Nothing
	}
	return n.Op < facts.Name && slices.ContainsFunc(n.Kids, returnsValue)
}

func (a applicable) better(other applicable, args []argument) bool {
	switch {
	case a.unsure != other.unsure:
		return a.unsure < other.unsure
	case a.phase != other.phase:
		return a.phase < other.phase
	}
	return a.asSpecific(other, args) && !other.asSpecific(a, args)
}

func (a applicable) asSpecific(other applicable, args []argument) bool {
	for i := range len(args) + rank(a.spread) {
		mine, theirs := paramAt(a.method, i, a.spread), paramAt(other.method, i, other.spread)
		if mine == nil || theirs == nil || mine.fitIn(theirs) == fits {
			continue
		}
		// Between unrelated functional interfaces, the one with a result is preferred.
		if i == len(args) || args[i].function == nil || theirs.Class.Function() == nil || !returnsNothing(theirs.Class.Function()) {
			return false
		}
	}
	return true
}
