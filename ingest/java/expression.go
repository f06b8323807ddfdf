package java

import (
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/syntax"
)

func (l *lowering) expression(n syntax.Node) *facts.Node {
	switch n.Kind() {
	case "":
		return l.nothing()
	case "identifier":
		return l.texted(facts.Name, n, n.Text())
	case "method_invocation":
		name := n.Field("name")
		call := l.texted(facts.Call, name, strings.TrimPrefix(name.Text(), mark), l.arguments(l.receiver(n), n)...)
		if args := typeRefs(n.Field("type_arguments")); args != nil {
			call.Type = &facts.TypeRef{Name: "<>", Args: args}
		}
		return call
	case "field_access":
		field := n.Field("field")
		if field.Kind() == "this" {
			return l.typed(facts.This, n, &facts.TypeRef{Name: dottedName(n.Field("object"))})
		}
		return l.texted(facts.Select, field, field.Text(), l.receiver(n))
	case "string_literal":
		return l.texted(facts.String, n, literalValue(n.Text()))
	case "parenthesized_expression":
		if n.Child(1).Exists() {
			break
		}
		return l.expression(n.Child(0))
	case "this":
		return l.node(facts.This, n)
	case "super":
		return l.node(facts.Super, n)
	case "null_literal":
		return l.node(facts.Null, n)
	case "true", "false":
		return l.texted(facts.Bool, n, n.Kind())
	case "character_literal":
		return l.texted(facts.Char, n, literalValue(n.Text()))
	case "decimal_integer_literal", "hex_integer_literal", "octal_integer_literal", "binary_integer_literal",
		"decimal_floating_point_literal", "hex_floating_point_literal":
		return l.texted(facts.Number, n, n.Text())
	case "class_literal":
		return l.typed(facts.ClassLiteral, n, typeRef(n.Child(0)))
	case "binary_expression":
		return l.texted(facts.Binary, n, n.Field("operator").Kind(), l.expression(n.Field("left")), l.expression(n.Field("right")))
	case "assignment_expression":
		return l.texted(facts.Assign, n, n.Field("operator").Kind(), l.expression(n.Field("left")), l.expression(n.Field("right")))
	case "unary_expression":
		return l.texted(facts.Unary, n, n.Field("operator").Kind(), l.expression(n.Field("operand")))
	case "update_expression":
		return l.update(n)
	case "ternary_expression":
		return l.node(facts.Conditional, n, l.expression(n.Field("condition")),
			l.expression(n.Field("consequence")), l.expression(n.Field("alternative")))
	case "cast_expression":
		return l.typed(facts.Cast, n, typeRef(n.Field("type")), l.expression(n.Field("value")))
	case "instanceof_expression":
		return l.instanceOf(n)
	case "object_creation_expression":
		return l.creation(n, typeRef(n.Field("type")), n.Find("class_body"))
	case "array_access":
		return l.node(facts.Index, n, l.expression(n.Field("array")), l.expression(n.Field("index")))
	case "array_initializer", "element_value_array_initializer":
		return l.node(facts.List, n, l.expressions(nil, n)...)
	case "array_creation_expression":
		return l.newArray(n)
	case "lambda_expression":
		return l.lambda(n, "")
	case "method_reference":
		return l.methodReference(n)
	case "switch_expression":
		return l.switchOn(n, true)
	case "annotation", "marker_annotation":
		return l.typed(facts.AnnotationNode, n, &facts.TypeRef{Name: dottedName(n.Field("name"))}, l.annotationArgs(n)...)
	case "generic_type", "array_type", "type_identifier", "scoped_type_identifier":
		return l.typed(facts.TypeName, n, typeRef(n))
	}
	return l.texted(facts.Unparsed, n, n.Compact())
}

func (l *lowering) expressions(list []*facts.Node, parent syntax.Node) []*facts.Node {
	for n := range parent.Children() {
		list = append(list, l.expression(n))
	}
	return list
}

func (l *lowering) arguments(first *facts.Node, call syntax.Node) []*facts.Node {
	return l.expressions(append(make([]*facts.Node, 0, 2), first), call.Field("arguments"))
}

func (l *lowering) receiver(n syntax.Node) *facts.Node {
	object := n.Field("object")
	if second := n.Child(1); second.Kind() == "super" && object.Exists() {
		return l.typed(facts.Super, n, &facts.TypeRef{Name: dottedName(object)})
	}
	return l.expression(object)
}

func (l *lowering) update(n syntax.Node) *facts.Node {
	operator := "++"
	if n.Find("--").Exists() {
		operator = "--"
	}
	if !strings.HasPrefix(n.Text(), operator) {
		operator = "x" + operator
	}
	return l.texted(facts.Unary, n, operator, l.expression(n.Child(0)))
}

func (l *lowering) instanceOf(n syntax.Node) *facts.Node {
	test := l.typed(facts.InstanceOf, n, typeRef(n.Field("right")), l.expression(n.Field("left")))
	if name := n.Field("name"); name.Exists() {
		test.Kids = append(test.Kids, l.declare(name, name.Text(), test.Type, syntax.Node{}))
	} else if pattern := n.Field("pattern"); pattern.Exists() {
		test.Type = typeRef(pattern.Child(0))
		test.Kids = l.patternVariables(test.Kids, pattern)
	}
	return test
}

func (l *lowering) creation(n syntax.Node, t *facts.TypeRef, classBody syntax.Node) *facts.Node {
	body := l.nothing()
	if classBody.Exists() {
		body = l.node(facts.ClassBody, classBody)
		for member := range classBody.Children() {
			if member.Kind() == "method_declaration" {
				body.Kids = append(body.Kids, l.lambda(member, member.Field("name").Text()))
			} else {
				body.Kids = l.statements(body.Kids, member)
			}
		}
	}
	return l.typed(facts.New, n, t, l.arguments(body, n)...)
}

func (l *lowering) newArray(n syntax.Node) *facts.Node {
	array := l.typed(facts.NewArray, n, typeRef(n.Field("type")))
	for child := range n.Children() {
		switch child.Kind() {
		case "dimensions_expr":
			array.Kids = append(array.Kids, l.expression(child.Child(0)))
			if array.Type != nil {
				array.Type.Dims++
			}
		case "dimensions":
			array.Type = withDims(array.Type, child)
		case "array_initializer":
			array.Op, array.Kids = facts.List, l.expressions(nil, child)
		}
	}
	return array
}

// lambda lowers a lambda, or a method of an anonymous class.
func (l *lowering) lambda(n syntax.Node, name string) *facts.Node {
	params := l.node(facts.List, n)
	list := n.Field("parameters")
	if list.Kind() == "identifier" {
		params.Kids = append(params.Kids, l.declare(list, list.Text(), nil, syntax.Node{}))
	}
	for p := range list.Children() {
		name, t := variable(p)
		if p.Kind() == "identifier" {
			name = p.Text()
		}
		params.Kids = append(params.Kids, l.declare(p, name, t, syntax.Node{}))
	}
	body := n.Field("body")
	if body.Kind() == "block" {
		return l.texted(facts.Lambda, n, name, params, l.statement(body))
	}
	return l.texted(facts.Lambda, n, name, params, l.node(facts.Block, body, l.node(facts.Return, body, l.expression(body))))
}

func (l *lowering) methodReference(n syntax.Node) *facts.Node {
	var name syntax.Node
	for token := range n.Tokens() {
		name = token
	}
	return l.texted(facts.MethodRef, name, name.Text(), l.expression(n.Child(0)))
}
