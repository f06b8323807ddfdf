package python

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/syntax"
)

// members reads a module or a class. Its other statements, which run on import, are its initializer.
func (l *lowering) members(t *facts.Type, body syntax.Node) {
	l.file.Types = append(l.file.Types, t)
	l.scope, l.made = scope{}, 0
	if t.Kind != facts.Namespace {
		l.locals = map[string]string{}
		l.bindings(body, func(name string) { l.locals[name] = "" }, l.locals)
	}
	code := l.block(body)
	if slices.ContainsFunc(slices.Collect(code.All()), func(n *facts.Node) bool { return n.Op == facts.Call || n.Op == facts.New }) {
		t.Members = append(t.Members, &facts.Member{Kind: facts.Initializer, Code: facts.NewCode(code),
			Declaration: facts.Declaration{Name: facts.StaticInitializerName, Modifiers: facts.Static, Line: t.Line, Start: t.Start, End: t.End}})
	}
	l.definitions(t, body)
}

func (l *lowering) definitions(t *facts.Type, parent syntax.Node) {
	for n := range parent.Children() {
		l.scope, l.made = scope{}, 0
		switch definition := undecorated(n); definition.Kind() {
		case "class_definition":
			l.class(t, n, definition)
		case "function_definition":
			l.method(t, n, definition)
		case "assignment":
			if left := n.Field("left"); left.Kind() == "identifier" {
				l.field(t, left.Text(), n, nil)
			}
		default:
			l.definitions(t, n)
		}
	}
}

func undecorated(n syntax.Node) syntax.Node {
	if n.Kind() == "decorated_definition" {
		return n.Field("definition")
	}
	return n
}

func (l *lowering) declaration(whole, definition syntax.Node) facts.Declaration {
	name := definition.Field("name")
	d := facts.Declaration{Name: name.Text(), Modifiers: facts.Public, Line: name.Line(), Start: whole.Line(), End: whole.EndLine()}
	for decorator := range whole.Children() {
		if decorator.Kind() != "decorator" {
			continue
		}
		callee, a := decorator.Child(0), facts.Annotation{Line: decorator.Line()}
		if callee.Kind() == "call" {
			args := l.arguments(callee.Field("arguments"))
			for i, arg := range args {
				if arg.Op != facts.Named {
					args[i] = node(facts.Named, callee, "value", arg)
				}
			}
			callee, a.Args = callee.Field("function"), facts.NewCode(node(facts.List, callee, "", args...))
		}
		a.Name, _ = l.expand(cmp.Or(dotted(callee), "decorator"))
		d.Annotations = append(d.Annotations, a)
	}
	return d
}

func decorated(d *facts.Declaration, names ...string) bool {
	return slices.ContainsFunc(d.Annotations, func(a facts.Annotation) bool { return slices.Contains(names, facts.Simple(a.Name)) })
}

func (l *lowering) class(outer *facts.Type, whole, n syntax.Node) {
	t := &facts.Type{Declaration: l.declaration(whole, n)}
	t.Name, t.Modifiers = outer.Name+"."+t.Name, facts.Public|facts.Static
	for super := range n.Field("superclasses").Children() {
		if ref := l.typeOf(super); ref != nil && super.Kind() != "keyword_argument" {
			if t.Supers = append(t.Supers, ref); facts.Simple(ref.Name) == "Protocol" {
				t.Kind = facts.Interface
			}
		}
	}
	l.members(t, n.Field("body"))
}

func (l *lowering) method(t *facts.Type, whole, n syntax.Node) {
	m := &facts.Member{Declaration: l.declaration(whole, n)}
	if decorated(&m.Declaration, "overload") {
		return
	}
	bound := t.Kind != facts.Namespace && !decorated(&m.Declaration, "staticmethod")
	if t.Kind != facts.Namespace {
		l.owner = t
	}
	if m.Type, m.Params = l.typeOf(n.Field("return_type")), l.parameters(n.Field("parameters")); !bound {
		m.Modifiers |= facts.Static
	} else if len(m.Params) > 0 {
		l.self, m.Params = m.Params[0].Name, m.Params[1:]
	}
	if n.Find("async").Exists() {
		m.Modifiers |= facts.Coroutine
	}
	if decorated(&m.Declaration, "abstractmethod") || t.Kind == facts.Interface {
		m.Modifiers |= facts.Abstract
	} else {
		m.Code = facts.NewCode(l.function(m.Params, n.Field("body")))
	}
	if m.Name == "__init__" && bound {
		m.Name, m.Kind, m.Type = facts.ConstructorName, facts.Constructor, nil
	}
	// Of two definitions the later counts. The earlier keeps its code, which a branch or a decorator may still run.
	for _, earlier := range t.Members {
		if earlier.Name == m.Name && earlier.Kind == facts.Method {
			earlier.Name += "'"
		}
	}
	t.Members = append(t.Members, m)
	if l.self != "" {
		l.attributes(t, n.Field("body"), m.Params)
	}
}

func (l *lowering) parameters(list syntax.Node) (params []facts.Param) {
	for n := range list.Children() {
		name := n
		for name.Exists() && name.Kind() != "identifier" {
			name = name.Child(0)
		}
		if name.Exists() {
			params = append(params, facts.Param{Name: name.Text(), Type: l.typeOf(n.Field("type"))})
		}
	}
	return params
}

// function reads a body. Python's variables belong to the whole function, so they are declared first.
func (l *lowering) function(params []facts.Param, body syntax.Node) *facts.Node {
	outer := l.scope
	defer func() { l.scope = outer }()
	l.locals, l.exit, l.inFunction = map[string]string{}, "", true
	maps.Copy(l.locals, outer.locals)
	declared, shared := map[string]*facts.Node{}, map[string]bool{}
	for _, p := range params {
		l.locals[p.Name], shared[p.Name] = "", true
	}
	for statement := range body.Children() {
		if statement.Kind() == "global_statement" || statement.Kind() == "nonlocal_statement" {
			targets(statement, func(name string) { shared[name] = true })
		}
	}
	block := node(facts.Block, body, "")
	l.bindings(body, func(name string) {
		if !shared[name] && declared[name] == nil {
			l.locals[name], declared[name] = "", node(facts.Declare, body, name, nothing())
			block.Kids = append(block.Kids, declared[name])
		}
	}, l.locals)
	code := l.block(body)
	for n := range code.All() {
		if n.Op == facts.Assign && n.Type != nil && n.Kids[0].Op == facts.Name && declared[n.Kids[0].Text] != nil {
			declared[n.Kids[0].Text].Type = n.Type
		}
	}
	block.Kids = append(block.Kids, code.Kids...)
	return block
}

// attributes makes a field of each attribute that a method assigns on its object.
func (l *lowering) attributes(t *facts.Type, parent syntax.Node, params []facts.Param) {
	for n := range parent.Children() {
		if name, own := strings.CutPrefix(dotted(n.Field("left")), l.self+"."); own && n.Kind() == "assignment" && !strings.Contains(name, ".") {
			l.field(t, name, n, params)
		} else if n.Kind() != "class_definition" && n.Kind() != "call" {
			l.attributes(t, n, params)
		}
	}
}

// field declares what an assignment sets. Where assignments disagree on the class, it has none.
func (l *lowering) field(t *facts.Type, name string, assignment syntax.Node, params []facts.Param) {
	value := assignment.Field("right")
	ref := cmp.Or(l.typeOf(assignment.Field("type")), l.valueType(value, params))
	if at := slices.IndexFunc(t.Members, func(m *facts.Member) bool { return m.Name == name && m.IsField() }); at >= 0 {
		m := t.Members[at]
		switch m.Modifiers, m.Code = m.Modifiers&^facts.Final, (facts.Code{}); {
		case ref != nil && m.Has(facts.Transient):
			m.Type, m.Modifiers = ref, m.Modifiers&^facts.Transient
		case ref != nil && m.Type != nil && ref.Name != m.Type.Name:
			m.Type = nil
		}
		return
	}
	m := &facts.Member{Kind: facts.Field, Type: ref,
		Declaration: facts.Declaration{Name: name, Modifiers: facts.Public, Line: assignment.Line(), Start: assignment.Line(), End: assignment.Line()}}
	if t.Kind == facts.Namespace {
		m.Modifiers |= facts.Static
	}
	switch kind := value.Kind(); {
	case kind == "none" && ref == nil: // a placeholder, which the next assignment gives a class
		m.Modifiers |= facts.Transient
	case name == strings.ToUpper(name) && (kind == "string" || kind == "concatenated_string" || kind == "integer"):
		m.Modifiers, m.Code = m.Modifiers|facts.Static|facts.Final, facts.NewCode(l.expression(value))
	}
	t.Members = append(t.Members, m)
}

func (l *lowering) valueType(value syntax.Node, params []facts.Param) *facts.TypeRef {
	switch value.Kind() {
	case "identifier":
		if at := slices.IndexFunc(params, func(p facts.Param) bool { return p.Name == value.Text() }); at >= 0 {
			return params[at].Type
		}
	case "call":
		return l.constructed(value.Field("function"))
	case "boolean_operator":
		return cmp.Or(l.valueType(value.Field("left"), params), l.valueType(value.Field("right"), params))
	}
	return nil
}

// constructed returns the class that a call of the expression makes, going by Python's way of naming classes.
func (l *lowering) constructed(function syntax.Node) *facts.TypeRef {
	written := dotted(function)
	name, global := l.expand(written)
	_, local := l.locals[written]
	if simple := strings.TrimLeft(facts.Simple(name), "_"); simple != "" && simple[0] >= 'A' && simple[0] <= 'Z' && (global || !local && !strings.Contains(name, ".")) {
		return &facts.TypeRef{Name: name}
	}
	return nil
}
