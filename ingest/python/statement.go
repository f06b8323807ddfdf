package python

import (
	"cmp"
	"slices"
	"strconv"

	"bizguard/ingest/facts"
	"bizguard/ingest/syntax"
)

func node(op facts.Op, at syntax.Node, text string, kids ...*facts.Node) *facts.Node {
	return &facts.Node{Op: op, Line: at.Line(), Text: text, Kids: kids}
}

func nothing() *facts.Node { return &facts.Node{} }

// fresh returns a name that no source can hold.
func (l *lowering) fresh() string {
	l.made++
	return "$" + strconv.Itoa(l.made)
}

func (l *lowering) block(n syntax.Node) *facts.Node {
	block := node(facts.Block, n, "")
	for child := range n.Children() {
		if s := l.statement(child); s != nil {
			block.Kids = append(block.Kids, s)
		}
	}
	return block
}

// statement returns nil for one that does nothing when it runs.
func (l *lowering) statement(n syntax.Node) *facts.Node {
	switch n.Kind() {
	case "pass_statement", "import_statement", "import_from_statement", "future_import_statement", "global_statement", "nonlocal_statement", "type_alias_statement":
		return nil
	case "function_definition", "class_definition", "decorated_definition":
		return l.nested(n, undecorated(n))
	case "expression_statement":
		if n.Child(1).Exists() {
			break
		}
		if s := l.expression(n.Child(0)); s.Op != facts.String && s.Op != facts.Nothing {
			return s
		}
		return nil
	case "if_statement":
		return l.branches(n)
	case "while_statement", "for_statement":
		return l.loop(n)
	case "try_statement":
		return l.try(n)
	case "with_statement":
		return l.with(n)
	case "match_statement":
		return l.match(n)
	case "return_statement":
		return node(facts.Return, n, "", l.expression(n.Child(0)))
	case "raise_statement":
		return l.raise(n)
	case "assert_statement":
		return node(facts.Assert, n, "", l.expression(n.Child(0)), l.expression(n.Child(1)))
	case "break_statement":
		return node(facts.Break, n, l.exit)
	case "continue_statement":
		return node(facts.Continue, n, "")
	}
	return l.expression(n)
}

// nested reads a definition inside a function: a function is a variable that holds a lambda, and a class
// is a list of its methods. Those of a module or a class are members.
func (l *lowering) nested(whole, n syntax.Node) *facts.Node {
	if !l.inFunction {
		return nil
	}
	value := node(facts.NewArray, n, "")
	if n.Kind() == "function_definition" {
		params := l.parameters(n.Field("parameters"))
		value = lambda(n, params, l.function(params, n.Field("body")))
	}
	for member := range n.Field("body").Children() {
		if method := undecorated(member); n.Kind() == "class_definition" && method.Kind() == "function_definition" {
			params, self := l.parameters(method.Field("parameters")), l.self
			l.self = ""
			value.Kids = append(value.Kids, node(facts.Call, method, "method", nothing(), lambda(method, params, l.function(params, method.Field("body")))))
			l.self = self
		}
	}
	assign := node(facts.Assign, n, "=", node(facts.Name, n, n.Field("name").Text()), value)
	if whole.Kind() != "decorated_definition" {
		return assign
	}
	// A decorator, such as a route's, is handed the function and may run it at any time.
	return node(facts.Block, whole, "", assign, node(facts.Call, whole, "decorate", nothing(), node(facts.Name, n, n.Field("name").Text())))
}

func lambda(at syntax.Node, params []facts.Param, body *facts.Node) *facts.Node {
	list := node(facts.List, at, "")
	for _, p := range params {
		list.Kids = append(list.Kids, &facts.Node{Op: facts.Declare, Line: at.Line(), Text: p.Name, Type: p.Type, Kids: []*facts.Node{nothing()}})
	}
	return node(facts.Lambda, at, "", list, body)
}

func (l *lowering) branches(n syntax.Node) *facts.Node {
	first := node(facts.If, n, "", l.expression(n.Field("condition")), l.block(n.Field("consequence")), nothing())
	last := first
	for clause := range n.Children() {
		switch clause.Kind() {
		case "elif_clause":
			last.Kids[2] = l.branches(clause)
			last = last.Kids[2]
		case "else_clause":
			last.Kids[2] = l.block(clause.Field("body"))
		}
	}
	return first
}

// loop puts a loop with an else in a labelled block, which a break leaves.
func (l *lowering) loop(n syntax.Node) *facts.Node {
	outer, label, otherwise := l.exit, "", n.Find("else_clause")
	if otherwise.Exists() {
		label = l.fresh()
	}
	l.exit = label
	loop := l.block(n.Field("body"))
	if l.exit = outer; n.Kind() == "for_statement" {
		loop = l.each(n, loop)
	} else {
		loop = node(facts.Loop, n, "", l.expression(n.Field("condition")), loop, nothing())
	}
	if label == "" {
		return loop
	}
	return node(facts.Labeled, n, label, node(facts.Block, n, "", loop, l.block(otherwise.Field("body"))))
}

func (l *lowering) each(n syntax.Node, body *facts.Node) *facts.Node {
	item := l.fresh()
	assign := node(facts.Assign, n, "=", l.expression(n.Field("left")), node(facts.Name, n, item))
	return node(facts.ForEach, n, "", node(facts.Declare, n, item, nothing()), l.expression(n.Field("right")), node(facts.Block, n, "", assign, body))
}

// try keeps an else out of the handlers' reach: it runs after them, if the body came to its end.
func (l *lowering) try(n syntax.Node) *facts.Node {
	body := l.block(n.Field("body"))
	try := node(facts.Try, n, "", node(facts.Block, n, ""), body, nothing())
	for clause := range n.Children() {
		switch clause.Kind() {
		case "except_clause", "except_group_clause":
			try.Kids = append(try.Kids, l.handler(clause))
		case "else_clause":
			ended := l.fresh()
			body.Kids = append(body.Kids, node(facts.Assign, clause, "=", node(facts.Name, clause, ended), node(facts.Bool, clause, "true")))
			both := node(facts.Block, n, "", node(facts.Declare, n, ended, node(facts.Bool, n, "false")), try,
				node(facts.If, clause, "", node(facts.Name, clause, ended), l.block(clause.Field("body")), nothing()))
			try = node(facts.Try, n, "", node(facts.Block, n, ""), both, nothing())
		case "finally_clause":
			try.Kids[2] = l.block(clause.Find("block"))
		}
	}
	return try
}

// split parts "value as target".
func split(n syntax.Node) (value, target syntax.Node) {
	if n.Kind() == "as_pattern" {
		return n.Child(0), n.Field("alias").Child(0)
	}
	return n, syntax.Node{}
}

func (l *lowering) handler(clause syntax.Node) *facts.Node {
	class, name := split(clause.Child(0))
	variable := node(facts.Declare, clause, cmp.Or(name.Text(), l.fresh()), nothing())
	// A class that is computed may be any.
	if class.Kind() == "tuple" && !slices.ContainsFunc(slices.Collect(class.Children()), func(n syntax.Node) bool { return dotted(n) == "" }) {
		variable.Type = &facts.TypeRef{Name: "|"}
		for part := range class.Children() {
			variable.Type.Args = append(variable.Type.Args, cmp.Or(l.constructed(part), &facts.TypeRef{Name: "BaseException"}))
		}
	} else {
		variable.Type = l.constructed(class)
	}
	outer := l.caught
	defer func() { l.caught = outer }()
	l.caught = variable.Text
	return node(facts.Catch, clause, "", variable, l.block(clause.Find("block")))
}

func (l *lowering) raise(n syntax.Node) *facts.Node {
	thrown := l.expression(n.Child(0))
	if class := l.constructed(n.Child(0)); class != nil {
		thrown = &facts.Node{Op: facts.New, Line: n.Line(), Type: class, Kids: []*facts.Node{nothing()}}
	} else if thrown.Op == facts.Nothing && l.caught != "" {
		thrown = node(facts.Name, n, l.caught)
	}
	return node(facts.Throw, n, "", thrown)
}

func (l *lowering) with(n syntax.Node) *facts.Node {
	body := l.block(n.Field("body"))
	for _, item := range slices.Backward(slices.Collect(n.Find("with_clause").Children())) {
		value, target := split(item.Field("value"))
		variable := nothing()
		if target.Exists() {
			variable = node(facts.Declare, item, l.fresh(), nothing())
			body = node(facts.Block, item, "", node(facts.Assign, item, "=", l.expression(target), node(facts.Name, item, variable.Text)), body)
		}
		body = node(facts.With, item, "", l.expression(value), variable, body)
	}
	return body
}

// match is a chain of ifs. A literal is compared, a bare name fits anything, and any other pattern may or may not fit.
func (l *lowering) match(n syntax.Node) *facts.Node {
	subject, rest := l.fresh(), nothing()
	for _, c := range slices.Backward(slices.Collect(n.Field("body").Children())) {
		pattern := c.Find("case_pattern")
		test := node(facts.Call, c, "fits", node(facts.Name, c, subject), node(facts.String, c, pattern.Compact()))
		switch inner := pattern.Child(0); {
		case c.Child(1).Kind() == "case_pattern":
		case pattern.Text() == "_" || inner.Kind() == "dotted_name" && !inner.Child(1).Exists():
			test = node(facts.Bool, c, "true")
		case slices.Contains([]string{"string", "integer", "true", "false", "none"}, inner.Kind()) && inner.Text() == pattern.Text():
			test = node(facts.Binary, c, "==", node(facts.Name, c, subject), l.expression(inner))
		}
		if guard := c.Field("guard"); guard.Exists() {
			test = node(facts.Binary, c, "&&", test, l.expression(guard.Child(0)))
		}
		rest = node(facts.If, c, "", test, l.block(c.Field("consequence")), rest)
	}
	return node(facts.Block, n, "", node(facts.Declare, n, subject, l.expression(n.Field("subject"))), rest)
}
