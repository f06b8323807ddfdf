package link

import (
	"slices"

	"bizguard/ingest/facts"
)

// Context is a body together with one chain of calls that leads to it, so that its parameters and
// its this mean what those callers gave. Callers are known only after Link.
type Context struct {
	// Body and Site are the outermost call of the chain.
	Body *Body
	Site *facts.Node
	// Open is set once an answer would have been better with one more caller.
	Open bool

	chain []frame
}

// Context starts a chain at a node of the body.
func (b *Body) Context(site *facts.Node) *Context {
	return &Context{Body: b, Site: site, chain: []frame{{Body: b}}}
}

// Assuming is Context with a variable taken to hold an object of a class.
func (b *Body) Assuming(site *facts.Node, v *Variable, c *Class) *Context {
	return &Context{Body: b, Site: site, chain: []frame{{Body: b, subject: v, assumed: c}}}
}

// Callers returns the chain made longer by each call of its outermost member outside test code.
func (c *Context) Callers() []*Context {
	if len(c.chain) > maxCallers || c.Body.Member == nil {
		return nil
	}
	var longer []*Context
	for _, caller := range callersOf(c.Body.Member) {
		chain := append(slices.Clone(c.chain), frame{Body: caller.Body})
		chain[len(c.chain)-1].call = caller.call
		for i := range c.chain {
			chain[i].caller = &chain[i+1]
		}
		longer = append(longer, &Context{Body: caller.Body, Site: caller.call, chain: chain})
	}
	return longer
}

// Expr returns a node of the body that the chain started at.
func (c *Context) Expr(n *facts.Node) Expr { return Expr{n, &c.chain[0], c} }

// Expr is an expression in a Context. Its Node is nil if there is none.
type Expr struct {
	*facts.Node
	frame   *frame
	context *Context
}

// Body returns the body that holds the expression.
func (x Expr) Body() *Body { return x.frame.Body }

// At returns another node of the same body.
func (x Expr) At(n *facts.Node) Expr { return Expr{n, x.frame, x.context} }

// Arg returns an argument of a call, counted from the end if i is negative.
func (x Expr) Arg(i int) Expr {
	if x.Node == nil || len(x.Kids) == 0 {
		return x.At(nil)
	}
	args := x.Args()
	if i < 0 {
		i += len(args)
	}
	if i < 0 || i >= len(args) {
		return x.At(nil)
	}
	return x.At(args[i])
}

// StaticType returns the type that the compiler gives to the expression.
func (x Expr) StaticType() *Type {
	if x.Node == nil {
		return nil
	}
	return x.frame.TypeOf(x.Node)
}

// Strings is Body.Strings in the context.
func (x Expr) Strings() []string {
	if x.Node == nil {
		return unknownValue
	}
	e := &evaluation{}
	values := e.value(x.frame, x.Node)
	x.context.Open = x.context.Open || e.needsCaller
	return values
}

// Back returns the one expression that this one takes its value from: a variable's definition, a
// parameter's argument, a helper's result, a field's initial value or an injected bean.
func (x Expr) Back() (Expr, bool) {
	if x.Node == nil {
		return x, false
	}
	e := &evaluation{}
	f, n := e.back(x.frame, x.Node)
	if n == nil && !e.needsCaller {
		f, n = x.frame.injectedBean(x.Node)
	} else if n == nil {
		// A @Bean method's parameters are injected, whoever else may call it.
		if x.frame.Member.Annotations().Find("Bean") != nil || x.frame.Member.Decl.Kind == facts.Constructor {
			f, n = x.frame.injectedBean(x.Node)
		}
	}
	if n == nil {
		x.context.Open = x.context.Open || e.needsCaller
		return x, false
	}
	return Expr{n, f, x.context}, true
}

// back is one step of Expr.Back, without beans. The node is nil where there is no single source.
func (e *evaluation) back(f *frame, n *facts.Node) (*frame, *facts.Node) {
	if e.steps++; e.steps > maxSteps {
		return nil, nil
	}
	if n.Op == facts.Cast {
		return f, n.Kids[0]
	}
	if v := f.Variable(n); v != nil {
		found := slices.DeleteFunc(slices.Clone(f.Definitions(v, n)), func(d *facts.Node) bool {
			return d != nil && d.Kids[len(d.Kids)-1].Op == facts.Null
		})
		switch {
		case len(found) != 1:
		case found[0] == nil:
			e.needsCaller = e.needsCaller || f.call == nil
			return f.argument(v)
		case found[0].Op == facts.Declare && found[0].Kids[0].Op != facts.Nothing, found[0].Op == facts.Assign && found[0].Text == "=":
			return f, found[0].Kids[len(found[0].Kids)-1]
		}
		return nil, nil
	}
	m := f.Target(n)
	switch {
	case !m.InWorkspace():
	case m.IsField() && m.Body() != nil && m.Has(facts.Final):
		return &frame{Body: m.Body()}, m.Body().Root
	case n.Op == facts.Call && m.Decl.Gets == "":
		if methods := e.dispatch(f, n, m); len(methods) == 1 && methods[0].Body() != nil {
			return &frame{Body: methods[0].Body(), caller: f, call: n}, methods[0].Body().Result()
		}
	}
	return nil, nil
}

// source repeats back for as long as it leads anywhere.
func (e *evaluation) source(f *frame, n *facts.Node) (*frame, *facts.Node) {
	for {
		earlier, from := e.back(f, n)
		if from == nil {
			return f, n
		}
		f, n = earlier, from
	}
}

// Result returns what the body's only return statement gives, or nil. The body may be nil.
func (b *Body) Result() *facts.Node {
	if b == nil {
		return nil
	}
	var results []*facts.Node
	var visit func(*facts.Node)
	visit = func(n *facts.Node) {
		if n.Op == facts.Return && n.Kids[0].Op != facts.Null {
			results = append(results, n.Kids[0])
		} else if n.Op < facts.Name {
			for _, kid := range n.Kids {
				visit(kid)
			}
		}
	}
	if visit(b.Root); len(results) != 1 {
		return nil
	}
	return results[0]
}

// injectedBean returns what the only @Bean method that fits a field or parameter gives.
func (f *frame) injectedBean(n *facts.Node) (*frame, *facts.Node) {
	t := f.TypeOf(n)
	if t == nil || t.Class.InWorkspace() || t.Is("String", "Object") {
		return nil, nil
	}
	var annotations Annotations
	if v, field := f.Variable(n), f.Target(n); v != nil && v.Param >= 0 {
		annotations = f.Member.ParamAnnotations(v.Param)
	} else if field.InWorkspace() && field.IsField() {
		annotations = field.Annotations()
	} else {
		return nil, nil
	}
	for _, chosen := range beansFor(f.Class, t, n.Text, annotations) {
		if len(chosen) == 1 {
			return &frame{Body: chosen[0].Body()}, chosen[0].Body().Result()
		}
	}
	return nil, nil
}

// dispatch returns the methods that a call may run, by what is known of its receiver.
func (e *evaluation) dispatch(f *frame, call *facts.Node, target *Member) []*Member {
	if target.Has(facts.Static|facts.Private|facts.Final) || call.Kids[0].Op == facts.Super {
		return []*Member{target}
	}
	methods := slices.DeleteFunc(slices.Clone(target.Implementations()), func(m *Member) bool { return m.Class.File.Test && m != target })
	if len(methods) > 1 {
		if c := e.receiverClass(f, call); c.InWorkspace() && c.Extends(target.Class) {
			if m := c.Implementation(target); m != nil && !m.Has(facts.Abstract) && !c.IsInterface() && !c.Decl.Has(facts.Abstract) {
				return []*Member{m}
			}
		}
	}
	if len(methods) == 0 {
		return []*Member{target}
	}
	return methods
}

// receiverClass returns the narrowest class known of the object that a call is made on, or nil.
func (e *evaluation) receiverClass(f *frame, call *facts.Node) *Class {
	if receiver := call.Kids[0]; receiver.Op != facts.Nothing && receiver.Op != facts.This && receiver.Op != facts.Super {
		made, from := e.source(f, receiver)
		if made.subject != nil && made.Variable(from) == made.subject {
			return made.assumed
		}
		if t := made.TypeOf(from); t != nil {
			return t.Class
		}
		return nil
	}
	return e.thisClass(f)
}

func (e *evaluation) thisClass(f *frame) *Class {
	switch {
	case f.this != nil:
		return f.this
	case f.call == nil:
		e.needsCaller = e.needsCaller || f.Class.Decl.Has(facts.Abstract) || f.Class.IsInterface()
	case f.call.Op != facts.New:
		if c := e.receiverClass(f.caller, f.call); c.InWorkspace() && c.Extends(f.Class) {
			return c
		}
	}
	return f.Class
}

// given evaluates what a builder or a setter in sight gives to the field that n reads, or gives nil.
func (e *evaluation) given(f *frame, n *facts.Node, field *Member) []string {
	if n.Op == facts.Name || n.Kids[0].Op == facts.This || n.Kids[0].Op == facts.Nothing {
		return nil
	}
	sets := func(f *frame, call *facts.Node) bool {
		m := f.Target(call)
		return call.Op == facts.Call && len(call.Args()) == 1 && m.InWorkspace() && m.Decl.Sets != "" && m.Accessed() == field
	}
	var values []string
	for at := n.Kids[0]; at != nil; f, at = e.back(f, at) {
		if v := f.Variable(at); v != nil {
			for _, call := range f.Calls {
				if call.Text != "" && sets(f, call) && f.Variable(chainStart(call)) == v {
					values = either(values, e.value(f, call.Args()[0]))
				}
			}
		}
		link := at
		for ; link.Op == facts.Call; link = link.Kids[0] {
			if sets(f, link) {
				return either(values, e.value(f, link.Args()[0]))
			}
		}
		if link == at && at.Op == facts.New {
			return either(values, e.constructed(field, f, at))
		}
	}
	// The object comes from elsewhere, and may hold anything.
	if values != nil {
		return either(values, unknownValue)
	}
	return nil
}

// Strings returns the values of a field, or those that a method returns, in an object of a class.
func (m *Member) Strings(of *Class) []string {
	e := &evaluation{this: of}
	if field := m.Accessed(); field != nil {
		m = field
	}
	if key := m.ConfigKey(); key != "" {
		var defaults []string
		if body := m.Body(); body != nil {
			defaults = body.Strings(body.Root)
		}
		return placeholder(key, defaults)
	}
	if m.IsField() {
		return e.field(m, nil)
	}
	if body := m.Body(); body != nil {
		return orUnknown(e.outcomes(&frame{Body: body, this: of}, body.Root, facts.Return))
	}
	return unknownValue
}
