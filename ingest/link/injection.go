package link

import (
	"bizguard/ingest/facts"
)

// InjectedWith returns the annotation of one of the names that says what is injected into the
// parameter or field that n reads: on itself, on its setter, or on the constructor's parameter that sets it.
func (b *Body) InjectedWith(n *facts.Node, names ...string) *Annotation {
	if v := b.Variable(n); v != nil && v.Param >= 0 {
		return b.Member.ParamAnnotations(v.Param).Find(names...)
	}
	field := (&frame{Body: b}).fieldRead(n)
	if field == nil {
		return nil
	}
	if a := field.Annotations().Find(names...); a != nil {
		return a
	}
	for _, setter := range field.Class.Named("set" + facts.Capital(field.Name)) {
		if a := setter.Annotations().Find(names...); a != nil {
			return a
		}
	}
	for _, constructor := range field.Class.Named(facts.ConstructorName) {
		for i := range constructor.Decl.Params {
			if a := constructor.ParamAnnotations(i).Find(names...); a != nil && constructor.Body().passes(i, field) {
				return a
			}
		}
	}
	return nil
}

// passes reports whether the body, which may be nil, assigns a parameter to a field.
func (b *Body) passes(param int, field *Member) bool {
	if b == nil {
		return false
	}
	for n := range b.Root.All() {
		if n.Op == facts.Assign && b.Target(n.Kids[0]) == field && b.Variable(n.Kids[1]) == b.Params[param] {
			return true
		}
	}
	return false
}
