package java

import (
	"bizguard/ingest/facts"
	"bizguard/ingest/syntax"
)

func (l *lowering) node(op facts.Op, at syntax.Node, kids ...*facts.Node) *facts.Node {
	if len(l.slab) == 0 {
		l.slab = make([]facts.Node, 64)
	}
	n := &l.slab[0]
	l.slab = l.slab[1:]
	n.Op, n.Line, n.Kids = op, at.Line(), kids
	return n
}

func (l *lowering) texted(op facts.Op, at syntax.Node, text string, kids ...*facts.Node) *facts.Node {
	n := l.node(op, at, kids...)
	n.Text = text
	return n
}

func (l *lowering) typed(op facts.Op, at syntax.Node, t *facts.TypeRef, kids ...*facts.Node) *facts.Node {
	n := l.node(op, at, kids...)
	n.Type = t
	return n
}

func (l *lowering) nothing() *facts.Node { return l.node(facts.Nothing, syntax.Node{}) }

func (l *lowering) declare(at syntax.Node, name string, t *facts.TypeRef, value syntax.Node) *facts.Node {
	n := l.texted(facts.Declare, at, name, l.expression(value))
	n.Type = t
	return n
}

// statements appends what n stands for: nothing for a local class, and one Declare for each variable.
func (l *lowering) statements(list []*facts.Node, n syntax.Node) []*facts.Node {
	if _, ok := typeKind(n); ok {
		l.typeDeclaration(n)
		return list
	}
	if kind := n.Kind(); kind != "local_variable_declaration" && kind != "field_declaration" {
		return append(list, l.statement(n))
	}
	for d := range n.Children() {
		if d.Role() == "declarator" {
			t := withDims(typeRef(n.Field("type")), d.Field("dimensions"))
			list = append(list, l.declare(d, d.Field("name").Text(), t, d.Field("value")))
		}
	}
	return list
}

// branch is the body of an if or a loop: always a Block, so that adding braces changes nothing.
func (l *lowering) branch(n syntax.Node) *facts.Node {
	switch n.Kind() {
	case "block":
		return l.statement(n)
	case "":
		return l.node(facts.Block, n)
	}
	return l.node(facts.Block, n, l.statement(n))
}

func (l *lowering) statement(n syntax.Node) *facts.Node {
	switch n.Kind() {
	case "block", "constructor_body":
		var list []*facts.Node
		for child := range n.Children() {
			list = l.statements(list, child)
		}
		return l.node(facts.Block, n, list...)
	case "expression_statement":
		return l.expression(n.Child(0))
	case "if_statement":
		otherwise := l.nothing()
		if alternative := n.Field("alternative"); alternative.Exists() {
			otherwise = l.branch(alternative)
		}
		return l.node(facts.If, n, l.expression(n.Field("condition")), l.branch(n.Field("consequence")), otherwise)
	case "return_statement":
		return l.node(facts.Return, n, l.expression(n.Child(0)))
	case "throw_statement":
		return l.node(facts.Throw, n, l.expression(n.Child(0)))
	case "yield_statement":
		return l.node(facts.Yield, n, l.expression(n.Child(0)))
	case "break_statement":
		return l.texted(facts.Break, n, n.Child(0).Text())
	case "continue_statement":
		return l.texted(facts.Continue, n, n.Child(0).Text())
	case "labeled_statement":
		return l.texted(facts.Labeled, n, n.Child(0).Text(), l.statement(n.Child(1)))
	case "assert_statement":
		return l.node(facts.Assert, n, l.expression(n.Child(0)), l.expression(n.Child(1)))
	case "synchronized_statement":
		return l.node(facts.Synchronized, n, l.expression(n.Child(0)), l.statement(n.Field("body")))
	case "while_statement":
		return l.node(facts.Loop, n, l.expression(n.Field("condition")), l.branch(n.Field("body")), l.nothing())
	case "do_statement":
		return l.node(facts.DoLoop, n, l.expression(n.Field("condition")), l.branch(n.Field("body")))
	case "for_statement":
		return l.forStatement(n)
	case "enhanced_for_statement":
		name, t := variable(n)
		return l.node(facts.ForEach, n, l.declare(n, name, t, syntax.Node{}), l.expression(n.Field("value")), l.branch(n.Field("body")))
	case "try_statement", "try_with_resources_statement":
		return l.tryStatement(n)
	case "switch_expression":
		return l.switchOn(n, false)
	case "explicit_constructor_invocation":
		return l.texted(facts.Call, n, n.Field("constructor").Text(), l.arguments(l.expression(n.Field("object")), n)...)
	}
	return l.expression(n)
}

func (l *lowering) forStatement(n syntax.Node) *facts.Node {
	var start []*facts.Node
	update := l.node(facts.Block, n)
	for child := range n.Children() {
		switch child.Role() {
		case "init":
			start = l.statements(start, child)
		case "update":
			update.Kids = append(update.Kids, l.expression(child))
		}
	}
	loop := l.node(facts.Loop, n, l.expression(n.Field("condition")), l.branch(n.Field("body")), update)
	return l.node(facts.Block, n, append(start, loop)...)
}

func (l *lowering) tryStatement(n syntax.Node) *facts.Node {
	resources := l.node(facts.Block, n)
	for r := range n.Field("resources").Children() {
		if name, t := variable(r); name != "" {
			resources.Kids = append(resources.Kids, l.declare(r, name, t, r.Field("value")))
		} else {
			resources.Kids = append(resources.Kids, l.expression(r.Child(0)))
		}
	}
	try := l.node(facts.Try, n, resources, l.statement(n.Field("body")), l.statement(n.Find("finally_clause").Child(0)))
	for clause := range n.Children() {
		if clause.Kind() != "catch_clause" {
			continue
		}
		param := clause.Find("catch_formal_parameter")
		caught := &facts.TypeRef{Name: "|", Args: typeRefs(param.Find("catch_type"))}
		if len(caught.Args) == 1 {
			caught = caught.Args[0]
		}
		exception := l.declare(param, param.Field("name").Text(), caught, syntax.Node{})
		try.Kids = append(try.Kids, l.node(facts.Catch, clause, exception, l.statement(clause.Field("body"))))
	}
	return try
}

func (l *lowering) switchOn(n syntax.Node, yields bool) *facts.Node {
	result := l.node(facts.Switch, n, l.expression(n.Field("condition")))
	for group := range n.Field("body").Children() {
		labels, guard, body := l.node(facts.List, group), l.nothing(), l.node(facts.Block, group)
		arrow := group.Kind() == "switch_rule"
		for child := range group.Children() {
			switch {
			case child.Kind() == "switch_label":
				labels.Kids = l.caseLabels(labels.Kids, child)
				guard = l.expression(child.Find("guard").Child(0))
			case arrow && yields && child.Kind() == "expression_statement":
				body.Kids = append(body.Kids, l.node(facts.Yield, child, l.expression(child.Child(0))))
			default:
				body.Kids = l.statements(body.Kids, child)
			}
		}
		form := ":"
		if arrow {
			form = "->"
		}
		result.Kids = append(result.Kids, l.texted(facts.Case, group, form, labels, guard, body))
	}
	return result
}

func (l *lowering) caseLabels(labels []*facts.Node, label syntax.Node) []*facts.Node {
	if label.Find("default").Exists() {
		return append(labels, l.nothing())
	}
	for n := range label.Children() {
		switch {
		case n.Kind() == "pattern":
			labels = l.patternVariables(labels, n)
		case n.Text() == "default":
			labels = append(labels, l.nothing())
		case n.Kind() != "guard":
			labels = append(labels, l.expression(n))
		}
	}
	return labels
}

// patternVariables appends a Declare for each variable of a pattern, and a nameless one for each record in it.
func (l *lowering) patternVariables(list []*facts.Node, n syntax.Node) []*facts.Node {
	switch n.Kind() {
	case "type_pattern", "record_pattern_component":
		return append(list, l.declare(n, n.Child(1).Text(), typeRef(n.Child(0)), syntax.Node{}))
	case "record_pattern":
		if n.Child(0).Text() != mark {
			list = append(list, l.declare(n, "", typeRef(n.Child(0)), syntax.Node{}))
		}
	}
	for child := range n.Children() {
		list = l.patternVariables(list, child)
	}
	return list
}
