package main

import (
	"regexp"
	"slices"
	"strings"
)

var (
	logCall = regexp.MustCompile(`^(?i:log|logger)\.`)
	// Skipping a write of nothing is an optimisation, so its removal proves nothing.
	emptinessTest = regexp.MustCompile(`(?i)empty\(|\.size\(\)|\.length\b`)
	// A result such as null, false, an error code or Result.fail(...); not another way to do the work.
	refusalResult = regexp.MustCompile(`^return\s*([\w.\-]*|"[^"]*"|new [\s\S]*|([A-Z]\w*\.\w+|error|fail\w*)\([\s\S]*);$`)
)

// isMovable reports whether a condition neither assigns nor binds anything.
func isMovable(test *node) bool {
	return !has(test, "assignment_expression", "update_expression", "instanceof_expression")
}

// exit returns the throw or return of an if without else that does nothing more than log and leave.
func (m *method) exit(s *node) *node {
	if !is(s, "if_statement") || field(s, "alternative") != nil || !is(s.Parent(), "block") || !isMovable(condition(s)) {
		return nil
	}
	body := statements(field(s, "consequence"))
	exit := last(body)
	if !is(exit, "throw_statement", "return_statement") ||
		slices.ContainsFunc(body[:len(body)-1], func(n *node) bool { return !logCall.MatchString(m.text(n)) }) {
		return nil
	}
	return exit
}

// protects reports whether a write follows s in its block, and whether the method makes the same test nowhere else.
func (m *method) protects(s, test *node) bool {
	return slices.ContainsFunc(following(s), m.writesIn) && !m.writesIn(s) && strings.Count(m.text(m.body), m.text(test)) == 1
}

func (m *method) throwGuards() []*node {
	return slices.DeleteFunc(find(m.body, "if_statement"), func(s *node) bool {
		return !is(m.exit(s), "throw_statement") || !m.protects(s, condition(s))
	})
}

func (m *method) returnGuards() []*node {
	return slices.DeleteFunc(find(m.body, "if_statement"), func(s *node) bool {
		return !refusalResult.MatchString(m.text(m.exit(s))) || !m.protects(s, condition(s)) ||
			emptinessTest.MatchString(m.text(condition(s)))
	})
}

func (m *method) ifGuards() []*node { return slices.Concat(m.throwGuards(), m.returnGuards()) }

// refusals returns the if-throw statements at the top level of a helper that writes nothing.
func (m *method) refusals() []*node {
	if m == nil || m.leadsToWrite(m.body) {
		return nil
	}
	return slices.DeleteFunc(children(m.body), func(s *node) bool { return !is(m.exit(s), "throw_statement") })
}

// callOf returns the call that makes up a statement, or that gives a new variable its value.
func callOf(s *node) *node {
	value := field(field(s, "declarator"), "value")
	if is(s, "expression_statement") {
		value = children(s)[0]
	}
	if !is(value, "method_invocation") {
		return nil
	}
	return value
}

// helperCalls returns the statements of the given types that call a throwing helper before a write.
func (m *method) helperCalls(types ...string) []*node {
	return slices.DeleteFunc(find(m.body, types...), func(s *node) bool {
		return len(m.callee(callOf(s)).refusals()) == 0 || !m.protects(s, callOf(s))
	})
}

func (m *method) helperGuards() []*node { return m.helperCalls("expression_statement") }

func (m *method) throwingGuards() []*node { return slices.Concat(m.throwGuards(), m.helperGuards()) }

// needed leaves out the guards without which the write may be stopped all the same.
func needed(guards func(*method) []*node) func(*method) []*node {
	return func(m *method) []*node {
		return slices.DeleteFunc(guards(m), func(s *node) bool {
			return is(s, "if_statement") && (m.dereferences(following(s), m.nullTested(s)) || m.overlapsAnother(s))
		})
	}
}

// nullTested returns what an if compares with null, provided that it tests nothing else.
func (m *method) nullTested(s *node) string {
	left, right := field(condition(s), "left"), field(condition(s), "right")
	switch {
	case is(right, "null_literal"):
		return m.text(left)
	case is(left, "null_literal"):
		return m.text(right)
	case strings.HasSuffix(m.name(condition(s)), "Null"):
		return m.text(last(children(field(condition(s), "arguments"))))
	}
	return ""
}

// dereferences reports whether the statements would throw anyway if the value were null.
func (m *method) dereferences(code []*node, value string) bool {
	return value != "" && slices.ContainsFunc(m.calls, func(call *node) bool {
		return m.text(field(call, "object")) == value && slices.ContainsFunc(code, func(s *node) bool { return contains(s, call) })
	})
}

// overlapsAnother reports whether another guard tests the same property, as "is closed" and "is not open" do.
func (m *method) overlapsAnother(guard *node) bool {
	return slices.ContainsFunc(find(condition(guard), "method_invocation"), func(getter *node) bool {
		return len(children(field(getter, "arguments"))) == 0 && slices.ContainsFunc(m.ifGuards(), func(other *node) bool {
			return !other.Equal(guard) && strings.Contains(m.text(condition(other)), m.text(getter))
		})
	})
}

// decisions returns the if statements that guard or hold a write.
func (m *method) decisions() []*node {
	guards := m.ifGuards()
	return slices.DeleteFunc(find(m.body, "if_statement"), func(s *node) bool {
		return !isMovable(condition(s)) || !m.writesIn(s) && !slices.ContainsFunc(guards, s.Equal)
	})
}

// negated spells the opposite of a condition.
func (f *file) negated(test *node) string {
	switch test = unparenthesized(test); {
	case is(test, "unary_expression") && is(field(test, "operator"), "!"):
		return f.text(field(test, "operand"))
	case is(field(test, "operator"), "=="):
		return f.text(field(test, "left")) + " != " + f.text(field(test, "right"))
	case is(field(test, "operator"), "!="):
		return f.text(field(test, "left")) + " == " + f.text(field(test, "right"))
	case is(test, "method_invocation", "identifier", "field_access"):
		return "!" + f.text(test)
	}
	return "!(" + f.text(test) + ")"
}
