package main

import (
	"regexp"
	"slices"
	"strings"
)

type class struct {
	*file
	system    *system
	header    *node
	typeNames []string          // its own, then its direct supertypes
	fields    map[string]string // name to simple type name
	methods   []*method
}

type method struct {
	*class
	declaration, body *node
	calls             []*node
}

func newClass(s *system, f *file, declaration *node) *class {
	c := &class{file: f, system: s, header: declaration, typeNames: []string{f.name(declaration)}, fields: map[string]string{}}
	interfaces := childOfType(field(declaration, "interfaces"), "type_list")
	for _, supertype := range slices.Concat(children(interfaces), children(field(declaration, "superclass"))) {
		c.typeNames = append(c.typeNames, f.typeName(supertype))
	}
	for _, member := range children(field(declaration, "body")) {
		switch body := field(member, "body"); {
		case is(member, "field_declaration"):
			c.fields[f.name(field(member, "declarator"))] = f.typeName(field(member, "type"))
		case is(member, "method_declaration") && body != nil:
			c.methods = append(c.methods, &method{c, member, body, find(body, "method_invocation")})
		}
	}
	return c
}

func (c *class) named(name string) []*method {
	return slices.DeleteFunc(slices.Clone(c.methods), func(m *method) bool { return c.name(m.declaration) != name })
}

// callee returns the method of this class that a call names beyond doubt.
func (c *class) callee(call *node) *method {
	if object := field(call, "object"); !is(call, "method_invocation") || object != nil && !is(object, "this") {
		return nil
	}
	if all := c.named(c.name(call)); len(all) == 1 && len(all[0].parameters()) == len(children(field(call, "arguments"))) {
		return all[0]
	}
	return nil
}

// receiverType is the declared type of the field on which a call is made, or "".
func (c *class) receiverType(call *node) string {
	return c.fields[strings.TrimPrefix(c.text(field(call, "object")), "this.")]
}

var (
	storeWords  = []string{"Repository", "Mapper", "Dao", "DAO"}
	senderTypes = []string{"KafkaTemplate", "RabbitTemplate", "AmqpTemplate", "RocketMQTemplate", "JmsTemplate", "StreamBridge"}
)

func (c *class) isStore(call *node) bool {
	receiver := c.receiverType(call)
	return containsAny(receiver, storeWords...) && !containsAny(receiver, "Redis", "Cache") && !c.system.converters[receiver] &&
		startsWithWord(c.name(call), "save", "insert", "update", "delete")
}

func (c *class) isWrite(call *node) bool {
	return c.isStore(call) || slices.Contains(senderTypes, c.receiverType(call)) &&
		startsWithWord(c.name(call), "send", "convertAndSend", "syncSend", "asyncSend")
}

func (m *method) writes() []*node {
	return slices.DeleteFunc(slices.Clone(m.calls), func(call *node) bool { return !m.isWrite(call) })
}

func (m *method) writesIn(n *node) bool {
	return slices.ContainsFunc(m.calls, func(call *node) bool { return contains(n, call) && m.isWrite(call) })
}

// leadsToWrite also accepts a write one call away, because annotations and locks usually sit on a caller.
func (m *method) leadsToWrite(n *node) bool {
	return slices.ContainsFunc(m.calls, func(call *node) bool {
		receiver := m.receiverType(call)
		if m.callee(call) != nil {
			receiver = m.typeNames[0]
		}
		return contains(n, call) && (m.isWrite(call) || m.system.writers[receiver+"."+m.name(call)])
	})
}

// startsOutsideTransaction reports whether an entry point with no transaction is, or calls, this method, and whether
// no annotation on the class or a supertype opens one.
func (m *method) startsOutsideTransaction() bool {
	inherits := slices.ContainsFunc(m.typeNames[1:], func(name string) bool { return m.system.transactional[name] })
	if inherits || m.annotation(m.header, "Transactional") != nil || m.modifier(m.declaration, "public") == nil {
		return false
	}
	if entryAnnotation.MatchString(m.text(childOfType(m.header, "modifiers")) + " " + m.text(childOfType(m.declaration, "modifiers"))) {
		return true
	}
	return slices.ContainsFunc(m.system.entries, func(entry *file) bool { return m.isCalledIn(entry.src) })
}

// isCalledIn looks for a variable declared with one of the class's types, and a call of the method on it.
func (m *method) isCalledIn(src string) bool {
	call := "." + m.name(m.declaration) + "("
	if !strings.Contains(src, call) {
		return false
	}
	declaration := regexp.MustCompile(`\b(?:` + strings.Join(m.typeNames, "|") + `)\s+(\w+)`)
	return slices.ContainsFunc(declaration.FindAllStringSubmatch(src, -1), func(match []string) bool {
		return strings.Contains(src, match[1]+call)
	})
}

func (m *method) parameters() []*node { return children(field(m.declaration, "parameters")) }

func (m *method) isVoid() bool { return is(field(m.declaration, "type"), "void_type") }

// hasPlainScopes rules out local classes and pattern variables, whose scopes the mutators do not follow.
func (m *method) hasPlainScopes() bool {
	return !has(m.body, "class_body", "type_pattern", "record_pattern") &&
		!slices.ContainsFunc(find(m.body, "instanceof_expression"), func(n *node) bool { return field(n, "name") != nil })
}

// variables maps each parameter and local to its type as written: "" if that is inferred, or differs between namesakes.
func (m *method) variables() map[string]string {
	types := map[string]string{}
	for _, id := range find(m.declaration, "identifier") {
		parent := id.Parent()
		var typ string
		switch {
		case is(parent, "variable_declarator") && plays(id, "name"):
			typ = m.text(field(parent.Parent(), "type"))
		case is(parent, "formal_parameter", "enhanced_for_statement", "resource", "catch_formal_parameter") && plays(id, "name"):
			typ = m.text(field(parent, "type"))
		case is(parent, "inferred_parameters") || is(parent, "lambda_expression") && plays(id, "parameters"):
		default:
			continue
		}
		if earlier, ok := types[m.text(id)]; ok && earlier != typ || typ == "var" || typ == "val" || field(parent, "dimensions") != nil {
			typ = ""
		}
		types[m.text(id)] = typ
	}
	return types
}

// uses returns the identifiers in n that may name a variable.
func uses(n *node) []*node {
	return slices.DeleteFunc(find(n, "identifier"), func(id *node) bool { return !isVariable(id) })
}

// variablesIn returns the method's variables that n mentions, in order.
func (m *method) variablesIn(n *node) []string {
	variables := m.variables()
	var names []string
	for _, id := range uses(n) {
		if _, ok := variables[m.text(id)]; ok && !slices.Contains(names, m.text(id)) {
			names = append(names, m.text(id))
		}
	}
	return names
}

func (f *file) rename(scope *node, from, to string) change {
	var c change
	for _, id := range uses(scope) {
		if f.text(id) == from {
			c = append(c, replace(id, to))
		}
	}
	return c
}
