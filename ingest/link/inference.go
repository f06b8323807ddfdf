package link

import (
	"slices"

	"bizguard/ingest/facts"
)

// instance is a call whose target is chosen, and whose free type variables are still to be inferred.
type instance struct {
	node   *facts.Node
	target *Member
	result *Type
	known  bindings
	free   []facts.TypeParam
	args   []argument
}

// maxRetries bounds the nesting of calls that are resolved twice, which doubles the work at each level.
const maxRetries = 3

// instantiate infers the free variables from the arguments and from what the context expects,
// resolves the lambdas among the arguments, and returns the result's type.
func (r *resolver) instantiate(call *instance, expected *Type) *Type {
	b, spread := slices.Clip(call.known), spreads(call.target, call.args)
	for i, arg := range call.args {
		if arg.open == nil {
			b.infer(call.free, paramAt(call.target, i, spread), arg.typ)
		}
	}
	for i, arg := range call.args {
		if arg.function == nil && arg.open == nil {
			continue
		}
		formal := paramAt(call.target, i, spread)
		hinted := slices.Clip(b)
		hinted.infer(call.free, call.result, expected)
		wanted := hinted.apply(formal)
		if arg.open != nil {
			b.infer(call.free, formal, r.retry(arg, wanted.without(call.free)))
			continue
		}
		r.info[arg.function.ID].typ = wanted
		if returned := r.function(arg.function, wanted); formal != nil && formal.Class.Function() != nil {
			b.infer(call.free, formal.MemberType(formal.Class.Function()), returned)
		}
	}
	b.infer(call.free, call.result, expected)
	for i := range call.free {
		if b.lookup(&call.free[i]) == nil {
			r.open = call
		}
	}
	return b.apply(call.result)
}

func (r *resolver) retry(arg argument, expected *Type) *Type {
	if r.retries < maxRetries && expected != nil {
		r.retries++
		arg.typ = r.instantiate(arg.open, expected)
		r.info[arg.open.node.ID].typ = arg.typ
		r.retries--
	}
	return arg.typ.without(arg.open.free)
}

// without returns the type with each of the variables unknown.
func (t *Type) without(variables []facts.TypeParam) *Type {
	if t == nil || len(variables) == 0 {
		return t
	}
	for i := range variables {
		if t.Var == &variables[i] {
			return nil
		}
	}
	if t.Var != nil || len(t.Args) == 0 {
		return t
	}
	erased := &Type{Class: t.Class, Dims: t.Dims, Args: make([]*Type, len(t.Args))}
	for i, arg := range t.Args {
		erased.Args[i] = arg.without(variables)
	}
	return erased
}
