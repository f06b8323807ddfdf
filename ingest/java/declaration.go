package java

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/syntax"
)

func typeKind(n syntax.Node) (facts.TypeKind, bool) {
	switch n.Kind() {
	case "class_declaration":
		return facts.Class, true
	case "interface_declaration":
		return facts.Interface, true
	case "enum_declaration":
		return facts.Enum, true
	case "record_declaration":
		return facts.Record, true
	case "annotation_type_declaration":
		return facts.AnnotationType, true
	}
	return 0, false
}

func (l *lowering) typeDeclaration(n syntax.Node) {
	t := &facts.Type{Declaration: l.declaration(n, n.Field("name"))}
	t.Kind, _ = typeKind(n)
	outer := l.current
	if outer != nil {
		t.Name = outer.Name + "." + t.Name
	}
	l.file.Types = append(l.file.Types, t)
	super, outerExtends := n.Field("superclass"), l.extends
	if l.current, l.extends = t, super.Exists(); l.extends {
		t.Supers = append(t.Supers, typeRef(super.Child(0)))
	}
	for _, list := range []syntax.Node{n.Field("interfaces"), n.Find("extends_interfaces")} {
		t.Supers = append(t.Supers, typeRefs(list.Child(0))...)
	}
	var components []facts.Param
	for p := range n.Field("parameters").Children() {
		param := l.param(p)
		components = append(components, param)
		t.Members = append(t.Members, &facts.Member{Kind: facts.Field, Type: param.Type, Declaration: facts.Declaration{
			Name: param.Name, Modifiers: facts.Private | facts.Final, Annotations: param.Annotations,
			Line: p.EndLine(), Start: p.Line(), End: p.EndLine(),
		}})
	}
	l.members(n.Field("body"), components)
	markAccessors(t)
	l.addLombokMembers(t)
	addImpliedMembers(t, components)
	l.current, l.extends = outer, outerExtends
}

func (l *lowering) members(body syntax.Node, components []facts.Param) {
	for n := range body.Children() {
		switch n.Kind() {
		case "enum_body_declarations", syntax.Error:
			l.members(n, components)
		case "field_declaration", "constant_declaration":
			l.fields(n)
		case "enum_constant":
			l.enumConstant(n)
		case "method_declaration", "annotation_type_element_declaration", "constructor_declaration":
			l.method(n)
		case "compact_constructor_declaration":
			l.method(n).Params = components
		case "static_initializer":
			l.initializer(facts.StaticInitializerName, facts.Static, n.Child(0))
		case "block":
			l.initializer(facts.InstanceInitializerName, 0, n)
		default:
			if _, ok := typeKind(n); ok {
				l.typeDeclaration(n)
			}
		}
	}
}

func (l *lowering) add(m *facts.Member) { l.current.Members = append(l.current.Members, m) }

func (l *lowering) inInterface() bool {
	return l.current.Kind == facts.Interface || l.current.Kind == facts.AnnotationType
}

func (l *lowering) fields(n syntax.Node) {
	for declarator := range n.Children() {
		if declarator.Role() != "declarator" {
			continue
		}
		m := &facts.Member{Kind: facts.Field, Declaration: l.declaration(n, declarator.Field("name"))}
		m.Type = withDims(typeRef(n.Field("type")), declarator.Field("dimensions"))
		if l.inInterface() {
			m.Modifiers |= facts.Public | facts.Static | facts.Final
		}
		if value := declarator.Field("value"); value.Exists() {
			m.Code = facts.NewCode(l.expression(value))
		}
		l.add(m)
	}
}

func (l *lowering) enumConstant(n syntax.Node) {
	m := &facts.Member{Kind: facts.EnumConstant, Declaration: l.declaration(n, n.Field("name")), Type: ownType(l.current)}
	m.Modifiers |= facts.Public | facts.Static | facts.Final
	m.Code = facts.NewCode(l.creation(n, m.Type, n.Field("body")))
	l.add(m)
}

func (l *lowering) method(n syntax.Node) *facts.Member {
	m := &facts.Member{Declaration: l.declaration(n, n.Field("name")), Throws: typeRefs(n.Find("throws"))}
	if result := n.Field("type"); result.Exists() {
		m.Type = withDims(typeRef(result), n.Field("dimensions"))
	} else {
		m.Kind, m.Name = facts.Constructor, facts.ConstructorName
	}
	for p := range n.Field("parameters").Children() {
		if p.Kind() == "spread_parameter" {
			m.Modifiers |= facts.Variadic
		} else if p.Kind() != "formal_parameter" {
			continue
		}
		m.Params = append(m.Params, l.param(p))
	}
	if body := n.Field("body"); body.Exists() {
		m.Code = facts.NewCode(l.statement(body))
		if m.Kind == facts.Constructor && l.extends {
			l.implySuper(m.Code.Tree(), body)
		}
	} else if value := n.Field("value"); value.Exists() {
		m.Code = facts.NewCode(l.expression(value))
	} else if l.inInterface() {
		m.Modifiers |= facts.Abstract
	}
	if l.inInterface() && !m.Has(facts.Private) {
		m.Modifiers |= facts.Public
	}
	l.add(m)
	return m
}

func (l *lowering) initializer(name string, modifiers facts.Modifiers, block syntax.Node) {
	at := slices.IndexFunc(l.current.Members, func(m *facts.Member) bool { return m.Name == name })
	if at < 0 {
		at = len(l.current.Members)
		l.add(&facts.Member{Kind: facts.Initializer, Code: facts.NewCode(l.node(facts.Block, block)),
			Declaration: facts.Declaration{Name: name, Modifiers: modifiers | facts.Private, Line: block.Line(), Start: block.Line()}})
	}
	m := l.current.Members[at]
	m.End = block.EndLine()
	m.Code.Tree().Kids = append(m.Code.Tree().Kids, l.statement(block))
}

func (l *lowering) param(n syntax.Node) facts.Param {
	var p facts.Param
	_, p.Annotations = l.modifiers(n)
	p.Name, p.Type = variable(n)
	return p
}

// variable returns the name and type of a parameter or a resource.
func variable(n syntax.Node) (string, *facts.TypeRef) {
	if n.Kind() != "spread_parameter" {
		return n.Field("name").Text(), withDims(typeRef(n.Field("type")), n.Field("dimensions"))
	}
	element := n.Child(0)
	if element.Kind() == "modifiers" {
		element = n.Child(1)
	}
	t := typeRef(element)
	if t != nil {
		t.Dims++
	}
	return n.Find("variable_declarator").Field("name").Text(), t
}

func (l *lowering) declaration(n, name syntax.Node) facts.Declaration {
	d := facts.Declaration{Name: name.Text(), Line: name.Line(), Start: n.Line(), End: n.EndLine()}
	d.Modifiers, d.Annotations = l.modifiers(n)
	for p := range n.Find("type_parameters").Children() {
		d.TypeParams = append(d.TypeParams, facts.TypeParam{
			Name: p.Find("type_identifier").Text(), Bounds: typeRefs(p.Find("type_bound")),
		})
	}
	return d
}

func (l *lowering) modifiers(declaration syntax.Node) (set facts.Modifiers, annotations []facts.Annotation) {
	for n := range declaration.Find("modifiers").Tokens() {
		switch n.Kind() {
		case "annotation", "marker_annotation":
			annotations = append(annotations, l.annotation(n))
		case "public":
			set |= facts.Public
		case "protected":
			set |= facts.Protected
		case "private":
			set |= facts.Private
		case "static":
			set |= facts.Static
		case "final":
			set |= facts.Final
		case "abstract":
			set |= facts.Abstract
		case "synchronized":
			set |= facts.Synchronizing
		case "transient":
			set |= facts.Transient
		case "volatile":
			set |= facts.Volatile
		}
	}
	// After a method's type parameters, annotations stand outside its modifiers.
	for n := range declaration.Children() {
		if kind := n.Kind(); kind == "annotation" || kind == "marker_annotation" {
			annotations = append(annotations, l.annotation(n))
		}
	}
	return set, annotations
}

func (l *lowering) annotation(n syntax.Node) facts.Annotation {
	a := facts.Annotation{Name: dottedName(n.Field("name")), Line: n.Line()}
	if args := l.annotationArgs(n); args != nil {
		a.Args = facts.NewCode(l.node(facts.List, n, args...))
	}
	return a
}

func (l *lowering) annotationArgs(annotation syntax.Node) []*facts.Node {
	var args []*facts.Node
	for n := range annotation.Field("arguments").Children() {
		name, value := "value", n
		if n.Kind() == "element_value_pair" {
			name, value = n.Field("key").Text(), n.Field("value")
		}
		args = append(args, l.texted(facts.Named, n, name, l.expression(value)))
	}
	return args
}

func typeRef(n syntax.Node) *facts.TypeRef {
	switch n.Kind() {
	case "":
		return nil
	case "generic_type":
		return &facts.TypeRef{Name: dottedName(n.Child(0)), Args: typeRefs(n.Find("type_arguments"))}
	case "array_type":
		return withDims(typeRef(n.Field("element")), n.Field("dimensions"))
	case "annotated_type", "wildcard":
		if refs := typeRefs(n); len(refs) > 0 {
			return refs[0]
		}
		return &facts.TypeRef{Name: "?"}
	}
	if n.Text() == "var" || n.Text() == "val" {
		return nil
	}
	return &facts.TypeRef{Name: dottedName(n)}
}

func typeRefs(list syntax.Node) []*facts.TypeRef {
	var refs []*facts.TypeRef
	for n := range list.Children() {
		if kind := n.Kind(); kind != "annotation" && kind != "marker_annotation" && kind != "super" {
			if ref := typeRef(n); ref != nil {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

func withDims(t *facts.TypeRef, dimensions syntax.Node) *facts.TypeRef {
	if t != nil {
		t.Dims += strings.Count(dimensions.Text(), "[")
	}
	return t
}

// ownType refers to a type from within it.
func ownType(t *facts.Type) *facts.TypeRef {
	ref := &facts.TypeRef{Name: facts.Simple(t.Name)}
	for _, p := range t.TypeParams {
		ref.Args = append(ref.Args, &facts.TypeRef{Name: p.Name})
	}
	return ref
}
