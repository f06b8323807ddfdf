package data

import (
	"slices"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/sql"
	"bizguard/ingest/link"
)

// JPA writes a changed field of a loaded entity with no further call. The write is put at the call
// of a plain setter, and else at the assignment. An object counts as loaded unless it is seen to be new.

func isJPAEntity(c *link.Class) bool { return kindOf(c) == jpaEntity }

// assignedField returns the field of an entity that a node assigns, or nil.
func assignedField(b *link.Body, n *facts.Node) *link.Member {
	if n.Op != facts.Assign && (n.Op != facts.Unary || len(n.Text) < 2) || b.Member.Decl.Kind != facts.Method || b.Member.Decl.Sets != "" {
		return nil
	}
	if field := b.Target(n.Kids[0]); field.InWorkspace() && field.IsField() && isJPAEntity(objectType(site{b, n.Kids[0]})) {
		return field
	}
	return nil
}

// objectType returns the class of the object whose field a Name or Select means, or nil.
func objectType(s site) *link.Class {
	if s.node.Op != facts.Select {
		return s.Class
	}
	if t := s.TypeOf(s.node.Kids[0]); t != nil {
		return t.Class
	}
	return nil
}

func assignment(s site, field *link.Member) *Access {
	target := s.node.Kids[0]
	if s.objectOf(target).isNew(maxDepth) {
		return nil
	}
	return s.sets(objectType(s.at(target)), field)
}

// setsLoaded reports whether a call on an entity is that of a setter, on an object that may have been loaded.
func (s site) setsLoaded() bool {
	setter := s.Target(s.node)
	return setter.InWorkspace() && setter.Decl.Sets != "" && !s.objectOf(s.node).isNew(maxDepth)
}

// objectOf returns the object on which a field or a method is named.
func (s site) objectOf(use *facts.Node) site {
	if len(use.Kids) > 0 && use.Kids[0].Op != facts.Nothing {
		return s.at(use.Kids[0])
	}
	return s.at(&facts.Node{Op: facts.This})
}

func setterCall(s site) *Access {
	if !s.setsLoaded() {
		return nil
	}
	return s.sets(s.Receiver(s.node).Class, s.Target(s.node).Accessed())
}

func (s site) sets(c *link.Class, field *link.Member) *Access {
	e := EntityOf(c)
	p := e.find(func(p Property) bool { return p.Field == field })
	if p == nil || p.Column == "" && p.related != nil {
		return nil
	}
	q := e.query(sql.Update, s.node.Line).byID()
	q.Tables[0].Name = p.Table
	q.column(p.Table, p.Column, true)
	return q.in(s.Class.File.Path)
}

// maxDepth bounds how far a value is followed through variables and methods.
const maxDepth = 6

// isNew reports whether an expression's object is one that no persistence context holds yet.
func (s site) isNew(depth int) bool {
	if depth == 0 {
		return false
	}
	allNew := func(sites []site) bool {
		return !slices.ContainsFunc(sites, func(v site) bool { return !v.isNew(depth - 1) })
	}
	switch n := s.node; n.Op {
	case facts.New, facts.Null, facts.Nothing:
		return true
	case facts.This:
		return s.Member.Decl.Kind == facts.Constructor
	case facts.Cast:
		return s.at(n.Kids[0]).isNew(depth)
	case facts.Conditional:
		return allNew([]site{s.at(n.Kids[1]), s.at(n.Kids[2])})
	case facts.Name:
		v := s.Variable(n)
		if v == nil {
			return false
		}
		if v.Param >= 0 && !v.Assigned {
			return s.Member.ParamAnnotations(v.Param).Find("RequestBody", "ModelAttribute") != nil
		}
		return !slices.ContainsFunc(s.assignedValues(v), func(value *facts.Node) bool { return value == nil || !s.at(value).isNew(depth-1) })
	case facts.Call:
		switch m := s.Target(n); {
		case !m.InWorkspace():
			return slices.Contains([]string{"readValue", "convertValue", "fromJson", "parseObject", "newInstance"}, n.Text)
		case m.Decl.Sets != "":
			return s.at(n.Kids[0]).isNew(depth)
		case m.Has(facts.Generated):
			return m.Name == "build"
		case m.Body() != nil:
			return allNew(results(m.Body()))
		default:
			return m.Class.Inherited("org.mapstruct.Mapper") != nil
		}
	}
	return false
}
