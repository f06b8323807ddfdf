// Package code puts classes, members and what they refer to into the graph.
package code

import (
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// Extractor reads program source, whatever its language.
var Extractor = link.Extractor{Name: "code", Link: func(u *link.Unit) {
	for _, p := range u.File.Facts.Problems {
		u.Unknown(graphdb.Unknown{Code: p.Code, Line: p.Line, Message: p.Message, Remedy: p.Remedy})
	}
	for _, c := range u.File.Classes {
		class(u, c)
	}
}}

// Possible is the Detail of a call to an overload that an argument of unknown type leaves open.
const Possible = "possible"

func class(u *link.Unit, c *link.Class) {
	if c.Decl.Has(facts.Generated) {
		return
	}
	u.Node(graphdb.Node{ID: c.ID(), Type: graphdb.Class, Name: c.Decl.Name, Service: u.File.Service(), Line: c.Decl.Line, Test: u.File.Test})
	uses := &references{Unit: u, from: c.ID(), own: c}
	for _, super := range c.Supers() {
		if super.Class.InWorkspace() {
			u.Edge(graphdb.Edge{From: c.ID(), To: super.Class.ID(), Type: graphdb.Extends, Line: c.Decl.Line})
		}
		for _, arg := range super.Args {
			uses.typ(arg, c.Decl.Line)
		}
	}
	uses.annotations(c.Annotations())
	for _, m := range c.Members() {
		if !m.Has(facts.Generated) || m.Decl.Kind == facts.Constructor && len(m.Decl.Params) > 0 {
			member(u, m)
		}
	}
	inheritedImplementations(u, c)
}

func member(u *link.Unit, m *link.Member) {
	line := m.Decl.Line
	u.Node(graphdb.Node{ID: m.ID(), Type: nodeType(m), Name: m.String(), Service: u.File.Service(), Line: line, Test: u.File.Test})
	u.Edge(graphdb.Edge{From: m.Class.ID(), To: m.ID(), Type: graphdb.Contains, Line: line})
	for _, overridden := range m.Overrides() {
		// A test double never stands in for production code.
		if overridden.InWorkspace() && (!u.File.Test || overridden.Class.File.Test) {
			u.Edge(graphdb.Edge{From: m.ID(), To: overridden.ID(), Type: graphdb.Implements, Line: line})
		}
	}
	uses := &references{Unit: u, from: m.ID(), own: m.Class}
	uses.typ(m.Type(), line)
	for i, t := range m.ParamTypes() {
		uses.typ(t, line)
		uses.annotations(m.ParamAnnotations(i))
		if m.Has(facts.Generated) {
			uses.once(graphdb.WritesField, m.Class.Field(m.Decl.Params[i].Name), line, 0)
		}
	}
	uses.annotations(m.Annotations())
	if body := m.Body(); body != nil {
		uses.body(body)
	}
}

func nodeType(m *link.Member) graphdb.NodeType {
	switch {
	case m.IsField():
		return graphdb.Field
	case m.Class.File.Test && m.Annotations().Find("Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate") != nil,
		m.Class.File.Test && m.Class.File.Python() && strings.HasPrefix(m.Name, "test") && m.Annotations().Find("fixture") == nil:
		return graphdb.TestCase
	}
	return graphdb.Method
}

// inheritedImplementations covers an interface that a class satisfies with its superclass's methods.
func inheritedImplementations(u *link.Unit, c *link.Class) {
	supers := c.Supers()
	if len(supers) < 2 || !supers[0].Class.InWorkspace() || supers[0].Class.IsInterface() || u.File.Test {
		return
	}
	for _, ancestor := range c.Ancestors()[1:] {
		if !ancestor.Class.InWorkspace() || !ancestor.Class.IsInterface() || supers[0].Class.Extends(ancestor.Class) {
			continue
		}
		for _, wanted := range ancestor.Class.Members() {
			if m := c.Implementation(wanted); m.InWorkspace() && m.Class != c && !m.Class.IsInterface() && !slices.Contains(m.Overrides(), wanted) {
				u.Edge(graphdb.Edge{From: m.ID(), To: wanted.ID(), Type: graphdb.Implements, Line: c.Decl.Line})
			}
		}
	}
}
