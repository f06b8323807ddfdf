package main

import (
	"slices"
	"strings"
)

// The mutators of this file keep behaviour while they change names and scopes.

func renameLocal(m *method, declaration *node) change {
	if !is(declaration.Parent(), "block") || !m.hasPlainScopes() {
		return nil
	}
	name := m.name(field(declaration, "declarator"))
	fresh := m.freshName(name + "Value")
	var c change
	for _, s := range append(following(declaration), declaration) {
		c = append(c, m.rename(s, name, fresh)...)
	}
	return c
}

// isPlain reports whether no annotation could read the names of the method or its parameters.
func (m *method) isPlain() bool {
	return !slices.ContainsFunc(m.annotations(m.declaration), func(annotation *node) bool {
		return !slices.Contains([]string{"Override", "Transactional", "SuppressWarnings"}, m.name(annotation))
	}) && !has(field(m.declaration, "parameters"), "annotation", "marker_annotation", "spread_parameter")
}

func renameParameter(m *method, parameter *node) change {
	if !m.isPlain() || !m.hasPlainScopes() {
		return nil
	}
	name := m.name(parameter)
	fresh := m.freshName(name + "Input")
	return append(m.rename(m.body, name, fresh), replace(field(parameter, "name"), fresh))
}

// renamePrivateMethods renames the method itself, or a helper that guards it.
func renamePrivateMethods(m *method) []change {
	targets := []*method{m}
	for _, s := range allHelperCalls(m) {
		targets = append(targets, m.callee(callOf(s)))
	}
	var changes []change
	for _, target := range targets {
		if c := renamePrivateMethod(target); c != nil {
			changes = append(changes, c)
		}
	}
	return changes
}

func renamePrivateMethod(m *method) change {
	name := m.name(m.declaration)
	if m.modifier(m.declaration, "private") == nil || !m.isPlain() || strings.Contains(m.src, `"`+name+`"`) {
		return nil
	}
	fresh := m.freshName(name + "Internal")
	var c change
	for _, id := range find(m.header, "identifier") {
		if m.text(id) != name {
			continue
		}
		if parent := id.Parent(); !parent.Equal(m.declaration) && m.callee(parent) != m {
			return nil // perhaps a namesake
		}
		c = append(c, replace(id, fresh))
	}
	return c
}

func extractGuard(m *method, guard *node) change {
	// In a try or a lambda, the method's throws clause says nothing about the guard's checked exceptions.
	if !m.hasPlainScopes() || field(m.declaration, "type_parameters") != nil ||
		isInside(guard, "try_statement", "try_with_resources_statement", "lambda_expression") {
		return nil
	}
	types, names := m.variables(), m.variablesIn(guard)
	var parameters []string
	for _, name := range names {
		if _, isField := m.fields[name]; isField || types[name] == "" {
			return nil
		}
		parameters = append(parameters, types[name]+" "+name)
	}
	name := m.freshName("ensureAllowed")
	header := "private "
	if m.modifier(m.declaration, "static") != nil {
		header += "static "
	}
	header += strings.TrimSpace("void " + name + "(" + strings.Join(parameters, ", ") + ") " + m.text(childOfType(m.declaration, "throws")))
	nl := m.newLineAt(m.declaration)
	return change{
		replace(guard, name+"("+strings.Join(names, ", ")+");"),
		appendTo(m.declaration, "\n"+nl+header+" {"+m.newLineAt(guard)+m.text(guard)+nl+"}"),
	}
}

// inlineHelper replaces a call with a block that binds the arguments to new locals and then runs the helper's body.
func inlineHelper(m *method, s *node) change {
	helper := m.callee(callOf(s))
	if m.modifier(helper.declaration, "private") == nil || m.modifier(helper.declaration, "synchronized") != nil ||
		!helper.isVoid() || !helper.isPlain() || !helper.hasPlainScopes() || !m.hasPlainScopes() ||
		field(helper.declaration, "type_parameters") != nil || has(helper.body, "return_statement") {
		return nil
	}
	var code string
	var renames change
	taken := m.variables()
	for i, parameter := range helper.parameters() {
		name := m.name(parameter)
		fresh := m.freshName(name + "Checked")
		code += m.text(field(parameter, "type")) + " " + fresh + m.text(field(parameter, "dimensions")) + " = " +
			m.text(children(field(callOf(s), "arguments"))[i]) + ";" + m.newLineAt(s)
		renames = append(renames, m.rename(helper.body, name, fresh)...)
		delete(taken, name)
	}
	if slices.ContainsFunc(uses(helper.body), func(id *node) bool { _, clash := taken[m.text(id)]; return clash }) {
		return nil
	}
	body := children(helper.body)
	code += m.edited(int(body[0].StartByte()), int(last(body).EndByte()), renames)
	return change{replace(s, m.block(s, code))}
}
