package java

import (
	"slices"

	"bizguard/ingest/facts"
	"bizguard/ingest/syntax"
)

// markAccessors notes which methods only return or assign a field.
func markAccessors(t *facts.Type) {
	for _, m := range t.Members {
		body := m.Code.Tree()
		if m.Kind != facts.Method || body == nil || body.Op != facts.Block || len(body.Kids) == 0 {
			continue
		}
		first, rest := body.Kids[0], body.Kids[1:]
		chained := len(rest) == 1 && rest[0].Op == facts.Return && rest[0].Kids[0].Op == facts.This
		switch {
		case len(m.Params) == 0 && first.Op == facts.Return:
			m.Gets = ownField(first.Kids[0])
		case len(m.Params) == 1 && first.Op == facts.Assign && first.Text == "=" && (len(rest) == 0 || chained) &&
			first.Kids[1].Dotted() == m.Params[0].Name && first.Kids[0].Dotted() != m.Params[0].Name:
			m.Sets = ownField(first.Kids[0])
		}
	}
}

func ownField(n *facts.Node) string {
	if n.Op == facts.Name || n.Op == facts.Select && n.Kids[0].Op == facts.This {
		return n.Text
	}
	return ""
}

// addImpliedMembers adds what the language gives to records, enums and classes with no constructor.
func addImpliedMembers(t *facts.Type, components []facts.Param) {
	switch t.Kind {
	case facts.Record:
		for _, field := range t.Members[:len(components)] {
			generate(t, &field.Declaration, &facts.Member{Type: field.Type, Gets: field.Name}, field.Name)
		}
		generate(t, &t.Declaration, &facts.Member{Kind: facts.Constructor, Params: components}, facts.ConstructorName)
	case facts.Enum:
		own := ownType(t)
		t.Supers = slices.Insert(t.Supers, 0, &facts.TypeRef{Name: "java.lang.Enum", Args: []*facts.TypeRef{own}})
		generate(t, &t.Declaration, static(&facts.Member{Type: &facts.TypeRef{Name: own.Name, Dims: 1}}), "values")
		name := []facts.Param{{Name: "name", Type: &facts.TypeRef{Name: "String"}}}
		generate(t, &t.Declaration, static(&facts.Member{Type: own, Params: name}), "valueOf")
	}
	hasConstructor := slices.ContainsFunc(t.Members, func(m *facts.Member) bool { return m.Kind == facts.Constructor })
	if !hasConstructor && t.Kind == facts.Class {
		generate(t, &t.Declaration, &facts.Member{Kind: facts.Constructor}, facts.ConstructorName)
	}
}

// implySuper starts a constructor with super() unless it calls another constructor itself.
func (l *lowering) implySuper(body *facts.Node, at syntax.Node) {
	delegates := func(n *facts.Node) bool { return n.Op == facts.Call && (n.Text == "this" || n.Text == "super") }
	if !slices.ContainsFunc(body.Kids, delegates) {
		body.Kids = slices.Insert(body.Kids, 0, l.texted(facts.Call, at, "super", l.nothing()))
	}
}

func static(m *facts.Member) *facts.Member {
	m.Modifiers |= facts.Static
	return m
}

// generate adds a member with no source, placed at what causes it, unless the type writes its own.
func generate(t *facts.Type, cause *facts.Declaration, m *facts.Member, name string) {
	for _, other := range t.Members {
		if other.Name != name || other.IsField() != m.IsField() || len(other.Params) != len(m.Params) {
			continue
		}
		sameTypes := slices.EqualFunc(other.Params, m.Params, func(a, b facts.Param) bool { return a.Type.String() == b.Type.String() })
		if sameTypes || m.Kind != facts.Constructor {
			return
		}
	}
	m.Name, m.Line, m.Start, m.End = name, cause.Line, cause.Line, cause.Line
	m.Modifiers |= facts.Public | facts.Generated
	t.Members = append(t.Members, m)
}
