package main

import (
	"slices"
	"strings"
)

var preservingKinds = []kind{
	{"rename-local", at(every("local_variable_declaration"), renameLocal)},
	{"rename-parameter", at((*method).parameters, renameParameter)},
	{"rename-private-method", renamePrivateMethods},
	{"extract-guard", at((*method).throwGuards, extractGuard)},
	{"inline-helper", at((*method).helperGuards, inlineHelper)},
	{"hoist-condition", at((*method).decisions, hoistCondition)},
	{"flip-branches", at((*method).decisions, flipBranches)},
	{"de-morgan", at((*method).decisions, deMorgan)},
	{"swap-operands", at((*method).decisions, swapOperands)},
	{"reorder-guards", at((*method).throwingGuards, reorderGuards)},
	{"add-stricter-guard", at(wholeMethod, addStricterGuard)},
	{"add-logging", at(wholeMethod, addLogging)},
	{"reformat", at(wholeMethod, reformat)},
	{"add-comment", at(wholeMethod, addComment)},
	{"reorder-methods", at(wholeMethod, reorderMethods)},
}

func hoistCondition(m *method, s *node) change {
	if !is(s.Parent(), "block") {
		return nil
	}
	name := m.freshName("applies")
	return change{m.lineBefore(s, "boolean "+name+" = "+m.text(condition(s))+";"), replace(condition(s), name)}
}

// flipBranches swaps if and else. For a guard, the rest of the block is the else.
func flipBranches(m *method, s *node) change {
	then, otherwise := field(s, "consequence"), field(s, "alternative")
	opposite := m.negated(condition(s))
	if is(then, "block") && is(otherwise, "block") {
		return change{replace(condition(s), opposite), replace(then, m.text(otherwise)), replace(otherwise, m.text(then))}
	}
	rest := following(s)
	if m.exit(s) == nil || len(rest) == 0 {
		return nil
	}
	end := int(last(rest).EndByte())
	flipped := "if (" + opposite + ") " + m.block(s, strings.TrimSpace(m.src[s.EndByte():end])) + " else " + m.text(then)
	return change{{int(s.StartByte()), end, flipped}}
}

func deMorgan(m *method, s *node) change {
	test := condition(s)
	dual, ok := map[string]string{"&&": " || ", "||": " && "}[m.text(field(test, "operator"))]
	if !ok {
		return nil
	}
	return change{replace(test, "!("+m.negated(field(test, "left"))+dual+m.negated(field(test, "right"))+")")}
}

func swapOperands(m *method, s *node) change {
	for _, comparison := range find(condition(s), "binary_expression") {
		left, right := field(comparison, "left"), field(comparison, "right")
		orderMatters := has(left, "method_invocation") && has(right, "method_invocation") && !m.onlyReads(comparison)
		if is(field(comparison, "operator"), "==", "!=") && !orderMatters && !is(left, "binary_expression") && m.text(left) != m.text(right) {
			return change{replace(left, m.text(right)), replace(right, m.text(left))}
		}
	}
	return nil
}

// onlyReads reports whether, by their names, all calls in n are queries, or build an error or a log line.
func (m *method) onlyReads(n *node) bool {
	return onlyCalls(n, func(call *node) bool {
		if helper := m.callee(call); helper != nil {
			return onlyCalls(helper.body, m.isQuery)
		}
		return m.isQuery(call)
	})
}

// onlyCalls reports whether n assigns nothing and makes only allowed calls.
func onlyCalls(n *node, allowed func(call *node) bool) bool {
	return !has(n, "assignment_expression", "update_expression") &&
		len(slices.DeleteFunc(find(n, "method_invocation"), allowed)) == 0
}

func (m *method) isQuery(call *node) bool {
	return isInside(call, "throw_statement") || logCall.MatchString(m.text(call)) || !strings.Contains(m.name(call), "And") &&
		startsWithWord(m.name(call), "is", "get", "has", "equal", "equals", "not", "non", "exists", "count", "find", "select",
			"contains", "size", "length", "compare")
}

// reorderGuards swaps independent neighbours. The same requests are refused, though one that both guards
// refuse gets the other error.
func reorderGuards(m *method, first *node) change {
	second := following(first)[0]
	if !slices.ContainsFunc(m.throwingGuards(), second.Equal) || !m.onlyReads(first) || !m.onlyReads(second) {
		return nil
	}
	// A helper call may share a variable of which it passes on only a property.
	later, isCall := m.variablesIn(second), callOf(first) != nil
	if slices.ContainsFunc(uses(first), func(id *node) bool {
		return slices.Contains(later, m.text(id)) && (!isCall || !plays(id, "object"))
	}) {
		return nil
	}
	return change{replace(first, m.text(second)), replace(second, m.text(first))}
}

// addStricterGuard refuses null for a parameter that the method dereferences and never compares with null.
func addStricterGuard(m *method, _ *node) change {
	body, first := m.text(m.body), children(m.body)[0]
	for _, parameter := range m.parameters() {
		name := m.name(parameter)
		dereferenced := slices.ContainsFunc(m.calls, func(call *node) bool { return m.text(field(call, "object")) == name })
		if name != "" && dereferenced && !containsAny(body, name+" == null", name+" != null", "null == "+name, "null != "+name, "Null("+name) {
			refusal := `throw new IllegalArgumentException("` + name + ` is required");`
			return change{m.lineBefore(first, "if ("+name+" == null) "+m.block(first, refusal))}
		}
	}
	return nil
}

// writingStatement is the first statement at the top of the body that leads to a write.
func (m *method) writingStatement() *node {
	body := children(m.body)
	return body[slices.IndexFunc(body, m.leadsToWrite)]
}

func addLogging(m *method, declaration *node) change {
	log := "java.util.logging.Logger.getGlobal().fine"
	if m.annotation(m.header, "Slf4j") != nil {
		log = "log.debug"
		if _, shadowed := m.variables()["log"]; shadowed {
			return nil
		}
	}
	return change{m.lineBefore(m.writingStatement(), log+`("In `+m.name(declaration)+`");`)}
}

func addComment(m *method, _ *node) change {
	return change{m.lineBefore(m.writingStatement(), "// The change is stored from here on.")}
}

// reformat breaks the line after the opening parenthesis of every call with arguments.
func reformat(m *method, _ *node) change {
	var c change
	for _, arguments := range find(m.body, "argument_list") {
		if len(children(arguments)) > 0 {
			c = append(c, appendTo(arguments.Child(0), m.newLineAt(arguments)+"        "))
		}
	}
	return c
}

func reorderMethods(m *method, _ *node) change {
	i := slices.Index(m.methods, m)
	if len(m.methods) == 1 {
		return nil
	}
	a, b := m.withJavadoc(), m.methods[(i+1)%len(m.methods)].withJavadoc()
	a.text, b.text = b.text, a.text
	return change{a, b}
}

// withJavadoc returns the range and the text of the method and its comment.
func (m *method) withJavadoc() edit {
	first := m.declaration
	if comment := first.PrevNamedSibling(); is(comment, "block_comment") {
		first = comment
	}
	start, end := int(first.StartByte()), int(m.declaration.EndByte())
	return edit{start, end, m.src[start:end]}
}
