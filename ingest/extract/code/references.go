package code

import (
	"slices"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// references emits what one declaration refers to: every call, and the first use of each field and type.
type references struct {
	*link.Unit
	from   string
	own    *link.Class
	types  []*link.Class
	fields []fieldUse
}

type fieldUse struct {
	how   graphdb.EdgeType
	field *link.Member
}

func (r *references) typ(t *link.Type, line int) {
	if t == nil || t.Var != nil {
		return
	}
	r.class(t.Class, line)
	for _, arg := range t.Args {
		r.typ(arg, line)
	}
}

func (r *references) class(c *link.Class, line int) {
	if c != r.own && c.InWorkspace() && !c.Decl.Has(facts.Generated) && !slices.Contains(r.types, c) {
		r.types = append(r.types, c)
		r.Edge(graphdb.Edge{From: r.from, To: c.ID(), Type: graphdb.UsesType, Line: line})
	}
}

func (r *references) once(how graphdb.EdgeType, field *link.Member, line, site int) {
	if use := (fieldUse{how, field}); field.InWorkspace() && !field.Has(facts.Generated) && !slices.Contains(r.fields, use) {
		r.fields = append(r.fields, use)
		r.Edge(graphdb.Edge{From: r.from, To: field.ID(), Type: how, Line: line, Site: site})
	}
}

func (r *references) annotations(list link.Annotations) {
	for _, a := range list {
		if a.Written() != a {
			continue
		}
		r.class(a.Class, a.Line())
		if body := a.Body(); body != nil {
			r.body(body)
		}
	}
}

func (r *references) body(b *link.Body) {
	for n := range b.Root.All() {
		switch n.Op {
		case facts.Name, facts.Select:
			if field := b.Target(n); field != nil {
				r.field(b, n, field)
			}
		case facts.Call, facts.MethodRef, facts.New:
			r.call(b, n)
		case facts.Lambda:
			if b.Target(n).InWorkspace() && b.TypeOf(n) != nil {
				r.class(b.TypeOf(n).Class, n.Line)
			}
		case facts.ClassLiteral, facts.Cast, facts.InstanceOf, facts.Declare:
			r.typ(b.Resolve(n.Type), n.Line)
		case facts.ForEach:
			r.implied(b, n.Kids[1], "iterator")
		case facts.Try:
			for _, resource := range n.Kids[0].Kids {
				r.implied(b, resource, "close")
			}
		}
	}
}

// implied adds the call that a statement makes on a value unasked. It has no Site, as no node is the call.
func (r *references) implied(b *link.Body, value *facts.Node, name string) {
	if t := b.TypeOf(value); t != nil && t.Dims == 0 && t.Class.InWorkspace() && b.Member != nil {
		for _, m := range t.Class.Methods(name) {
			if m.InWorkspace() && len(m.Decl.Params) == 0 && !m.Has(facts.Generated) {
				r.Edge(graphdb.Edge{From: r.from, To: m.ID(), Type: graphdb.Calls, Line: value.Line})
			}
		}
	}
}

func (r *references) field(b *link.Body, n *facts.Node, field *link.Member) {
	site, parent := n.ID, b.Parent(n)
	if b.Member == nil {
		site = 0
	}
	changed := parent != nil && parent.Kids[0] == n && (parent.Op == facts.Assign || parent.Op == facts.Unary && len(parent.Text) > 1)
	if changed {
		r.once(graphdb.WritesField, field, n.Line, site)
	}
	if !changed || parent.Text != "=" {
		r.once(graphdb.ReadsField, field, n.Line, site)
	}
}

func (r *references) call(b *link.Body, n *facts.Node) {
	if n.Op == facts.New {
		r.typ(b.TypeOf(n), n.Line)
	}
	target := b.Target(n)
	if !target.InWorkspace() || b.Member == nil {
		return
	}
	if field := target.Accessed(); target.Decl.Gets != "" {
		r.once(graphdb.ReadsField, field, n.Line, n.ID)
	} else {
		r.once(graphdb.WritesField, field, n.Line, n.ID)
	}
	switch {
	case !target.Has(facts.Generated) || target.Decl.Kind == facts.Constructor && len(target.Decl.Params) > 0:
		r.EdgeAt(b, n, graphdb.Calls, target.ID(), "")
	case target.Accessed() == nil:
		r.class(target.Class, n.Line)
	}
	for _, other := range b.Doubts(n) {
		if other.InWorkspace() && !other.Has(facts.Generated) {
			r.EdgeAt(b, n, graphdb.Calls, other.ID(), Possible)
		}
	}
}
