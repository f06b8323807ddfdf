package link

import (
	"slices"

	"bizguard/ingest/facts"
)

func isFunction(n *facts.Node) bool { return n.Op == facts.Lambda || n.Op == facts.MethodRef }

// arguments resolves all but lambdas and method references, which must wait for the callee.
func (r *resolver) arguments(nodes []*facts.Node) []argument {
	args := make([]argument, len(nodes))
	for i, n := range nodes {
		if isFunction(n) {
			args[i].function = n
		} else {
			r.open = nil
			args[i].typ = r.walk(n, nil)
			if r.open != nil && r.open.node == n {
				args[i].open = r.open
			}
			args[i].foreign = args[i].typ == nil && r.isForeign(n)
			if args[i].foreign && n.Op == facts.Select && r.IsType(n.Kids[0]) {
				args[i].owner = r.TypeOf(n.Kids[0]).Class
			}
		}
	}
	return args
}

// maxForeignSteps keeps the look back along a chain from growing with its length.
const maxForeignSteps = 4

// isForeign holds for a chain of calls or fields on an outside type that is handed nothing of the workspace.
func (r *resolver) isForeign(n *facts.Node) bool {
	for range maxForeignSteps {
		if n.Op != facts.Call && n.Op != facts.Select || n.Type != nil || r.Target(n) != nil {
			return false
		}
		for _, arg := range n.Args() {
			if t := r.TypeOf(arg); t == nil || !t.isForeign() {
				return false
			}
		}
		if n = n.Kids[0]; r.TypeOf(n) != nil {
			return r.TypeOf(n).isForeign()
		}
	}
	return false
}

func (t *Type) isForeign() bool {
	return t == nil || t.Var == nil && !t.Class.InWorkspace() && !slices.ContainsFunc(t.Args, func(arg *Type) bool { return !arg.isForeign() })
}

func (r *resolver) call(n *facts.Node, expected *Type) *Type {
	receiver := r.walk(n.Kids[0], nil)
	args := r.arguments(n.Args())
	var candidates []*Member
	switch {
	case n.Text == "this" || n.Text == "super":
		if receiver = r.Class.Type(); n.Text == "super" {
			receiver = r.self(&facts.Node{Op: facts.Super})
		}
		candidates = receiver.Class.Named(facts.ConstructorName)
	case n.Kids[0].Op == facts.Nothing:
		receiver, candidates = r.unqualified(n.Text)
	case receiver != nil && receiver.Dims > 0:
		if n.Text == "clone" {
			return receiver
		}
		candidates = r.p.object().Methods(n.Text)
	case receiver != nil:
		candidates = receiver.Class.Methods(n.Text)
	}
	target := r.bind(n, receiver, candidates, args)
	if target == nil {
		r.functionArguments(args)
		return nil
	}
	if n.Text == "getClass" && receiver != nil {
		return &Type{Class: r.p.Outside("java.lang.Class"), Args: []*Type{receiver}}
	}
	b := receiver.as(target.Class).bindings()
	if n.Type != nil {
		for i, ref := range n.Type.Args[:min(len(n.Type.Args), len(target.Decl.TypeParams))] {
			b = append(b, binding{&target.Decl.TypeParams[i], r.Resolve(ref)})
		}
	}
	return r.instantiate(&instance{n, target, target.Type(), b, target.Decl.TypeParams, args}, expected)
}

// bind chooses among overloads and records the result on the node.
func (r *resolver) bind(n *facts.Node, receiver *Type, candidates []*Member, args []argument) *Member {
	if slices.ContainsFunc(candidates, r.hidden) {
		candidates = slices.DeleteFunc(slices.Clone(candidates), r.hidden)
	}
	target, doubts := choose(receiver, candidates, args)
	// An overload that hands its work to another is far commoner than one that calls itself.
	if doubts = slices.DeleteFunc(doubts, func(m *Member) bool { return m == r.Member }); target == r.Member && len(doubts) > 0 {
		target, doubts = doubts[0], doubts[1:]
	}
	r.info[n.ID].receiver, r.info[n.ID].target = receiver, target
	if len(doubts) > 0 {
		if r.doubts == nil {
			r.doubts = map[*facts.Node][]*Member{}
		}
		r.doubts[n] = doubts
	}
	return target
}

func (r *resolver) hidden(m *Member) bool {
	return m.Has(facts.Private) && m.Class.File != r.Class.File
}

// unqualified finds the class that a call with no receiver is made on.
func (r *resolver) unqualified(name string) (receiver *Type, candidates []*Member) {
	for _, a := range r.anonymous {
		declared := slices.ContainsFunc(a.body.Kids, func(n *facts.Node) bool { return n.Op == facts.Lambda && n.Text == name })
		if declared && a.super != nil {
			return a.super, a.super.Class.Methods(name)
		}
	}
	if r.enclosing(func(t *Type) bool {
		receiver, candidates = t, t.Class.Methods(name)
		return candidates != nil
	}) {
		return receiver, candidates
	}
	imports, single := r.staticImports(name)
	for _, c := range slices.Backward(imports) {
		if methods := c.Methods(name); methods != nil {
			receiver, candidates = rawType(c), append(slices.Clone(methods), candidates...)
		}
	}
	switch {
	case candidates != nil:
		return receiver, candidates
	case single:
		return rawType(imports[0]), nil
	}
	return r.Class.Type(), nil
}

func (r *resolver) functionArguments(args []argument) {
	for _, arg := range args {
		if arg.function != nil {
			r.function(arg.function, nil)
		}
	}
}

func (r *resolver) creation(n *facts.Node, expected *Type) *Type {
	t := r.Resolve(n.Type)
	args := r.arguments(n.Args())
	var target *Member
	if t != nil {
		target = r.bind(n, t, t.Class.Named(facts.ConstructorName), args)
	}
	diamond := t != nil && t.Args == nil && t.Class.Decl.TypeParams != nil
	switch {
	case target != nil && diamond:
		t = r.instantiate(&instance{n, target, t.Class.Type(), nil, t.Class.Decl.TypeParams, args}, expected)
	case target != nil:
		r.instantiate(&instance{n, target, t, t.bindings(), target.Decl.TypeParams, args}, nil)
	default:
		r.functionArguments(args)
		if diamond {
			var b bindings
			b.infer(t.Class.Decl.TypeParams, t.Class.Type(), expected)
			t = b.apply(t.Class.Type())
		}
	}
	if body := n.Kids[0]; body.Op == facts.ClassBody {
		r.classBody(body, t)
	}
	return t
}

func (r *resolver) classBody(body *facts.Node, super *Type) {
	mark := len(r.locals)
	r.anonymous = append(r.anonymous, anonymousClass{super, body})
	for _, n := range body.Kids {
		if n.Op != facts.Lambda {
			r.walk(n, nil)
		}
	}
	for _, n := range body.Kids {
		if n.Op != facts.Lambda {
			continue
		}
		var overridden *Member
		if super != nil {
			args := make([]argument, len(n.Kids[0].Kids))
			for i, param := range n.Kids[0].Kids {
				args[i].typ = r.Resolve(param.Type)
			}
			overridden, _ = choose(super, super.Class.Methods(n.Text), args)
		}
		r.info[n.ID].typ = super
		r.lambda(n, super, overridden)
	}
	r.anonymous, r.locals = r.anonymous[:len(r.anonymous)-1], r.locals[:mark]
}

// function resolves a lambda or method reference as the given interface, and returns the type of its result.
func (r *resolver) function(n *facts.Node, as *Type) *Type {
	var method *Member
	if as != nil {
		method = as.Class.Function()
	}
	if n.Op == facts.Lambda {
		return r.lambda(n, as, method)
	}
	var args []argument
	if method != nil {
		b := as.as(method.Class).bindings()
		for _, t := range method.ParamTypes() {
			args = append(args, argument{typ: b.apply(t)})
		}
	}
	return r.methodReference(n, args, method != nil)
}

func (r *resolver) lambda(n *facts.Node, as *Type, method *Member) *Type {
	mark, outer := len(r.locals), r.returns
	r.returns = &outcome{}
	var params []*Type
	var b bindings
	if method != nil {
		b = as.as(method.Class).bindings()
		params, r.returns.expected = method.ParamTypes(), b.apply(method.Type())
	}
	for i, param := range n.Kids[0].Kids {
		t := r.Resolve(param.Type)
		if t == nil && i < len(params) {
			t = b.apply(params[i])
		}
		r.declare(param, t)
	}
	r.walk(n.Kids[1], nil)
	found := r.returns.found
	r.info[n.ID].target, r.locals, r.returns = method, r.locals[:mark], outer
	return found
}

// methodReference binds n to a method that takes args; typed says whether those are known at all.
func (r *resolver) methodReference(n *facts.Node, args []argument, typed bool) *Type {
	receiver := r.walk(n.Kids[0], nil)
	if receiver == nil || receiver.Dims > 0 {
		return receiver
	}
	candidates := receiver.Class.Named(facts.ConstructorName)
	if n.Text != "new" {
		candidates = receiver.Class.Methods(n.Text)
	}
	var target *Member
	if !typed && len(candidates) > 0 {
		target = slices.MinFunc(candidates, func(a, b *Member) int { return len(a.Decl.Params) - len(b.Decl.Params) })
		args = make([]argument, len(target.Decl.Params))
	}
	if r.IsType(n.Kids[0]) && n.Text != "new" && typed {
		statics := slices.DeleteFunc(slices.Clone(candidates), func(m *Member) bool { return !m.Has(facts.Static) })
		if target, _ = choose(receiver, statics, args); target != nil || len(args) == 0 {
			candidates = statics
		} else {
			// The first argument is the receiver.
			if actual := args[0].typ.as(receiver.Class); actual != nil {
				receiver = actual
			}
			args = args[1:]
		}
	}
	target = r.bind(n, receiver, candidates, args)
	switch {
	case n.Text == "new":
		return receiver
	case target == nil:
		return nil
	}
	return r.instantiate(&instance{n, target, target.Type(), receiver.as(target.Class).bindings(), target.Decl.TypeParams, args}, nil)
}
