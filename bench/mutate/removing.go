package main

import (
	"slices"
	"strings"
)

// A kind is one way to mutate a method. It returns a change for each place where its label is certain.
type kind struct {
	name   string
	mutate func(*method) []change
}

// at builds a mutator from the places to try and the change at one place, which is nil to pass.
func at(places func(*method) []*node, mutate func(*method, *node) change) func(*method) []change {
	return func(m *method) []change {
		var changes []change
		for _, place := range places(m) {
			if c := mutate(m, place); len(c) > 0 {
				changes = append(changes, c)
			}
		}
		return changes
	}
}

func every(types ...string) func(*method) []*node {
	return func(m *method) []*node { return find(m.body, types...) }
}

func wholeMethod(m *method) []*node { return []*node{m.declaration} }

func allGuards(m *method) []*node { return slices.Concat(m.ifGuards(), m.helperGuards()) }

func allHelperCalls(m *method) []*node {
	return m.helperCalls("expression_statement", "local_variable_declaration")
}

var (
	authorisationAnnotations = []string{"PreAuthorize", "Secured", "RolesAllowed", "RequiresPermissions", "RequiresRoles",
		"SaCheckPermission", "SaCheckRole"}
	idempotencyAnnotations = []string{"Idempotent"}
)

// Where two kinds make the same change, the earlier one names it.
var removingKinds = []kind{
	{"ignore-row-count", at((*method).writes, ignoreRowCount)},
	{"delete-if-throw", at(needed((*method).throwGuards), deleteStatement)},
	{"delete-if-return", at(needed((*method).returnGuards), deleteStatement)},
	{"delete-helper-call", at((*method).helperGuards, deleteStatement)},
	{"negate-guard", at((*method).ifGuards, negateGuard)},
	{"make-conditional", at(needed(allGuards), makeConditional)},
	{"move-after-write", at(needed(allGuards), moveAfterWrite)},
	{"swallow", at(needed((*method).throwingGuards), swallow)},
	{"unwrap-write", at(every("if_statement"), unwrapWrite)},
	{"hollow-helper", at(allHelperCalls, hollowHelper)},
	{"drop-transaction", at(wholeMethod, dropTransaction)},
	{"drop-authorisation", at(wholeMethod, dropAnnotation(authorisationAnnotations))},
	{"drop-idempotency", at(wholeMethod, dropAnnotation(idempotencyAnnotations))},
	{"drop-lock", at(locks, dropLock)},
}

func deleteStatement(m *method, s *node) change { return change{m.remove(s)} }

func negateGuard(m *method, guard *node) change {
	return change{replace(condition(guard), m.negated(condition(guard)))}
}

func makeConditional(m *method, guard *node) change {
	return change{replace(guard, `if (Boolean.getBoolean("checks.strict")) `+m.block(guard, m.text(guard)))}
}

func moveAfterWrite(m *method, guard *node) change {
	// A late throw inside a transaction still undoes the write.
	mayRollBack := strings.Contains(m.text(childOfType(m.declaration, "modifiers")), "Transactional") || !m.startsOutsideTransaction()
	if mayRollBack && !is(m.exit(guard), "return_statement") {
		return nil
	}
	rest := following(guard)
	write := rest[slices.IndexFunc(rest, m.writesIn)]
	if !is(write, "expression_statement", "local_variable_declaration") {
		return nil
	}
	return change{m.remove(guard), appendTo(write, m.newLineAt(write)+m.text(guard))}
}

func swallow(m *method, guard *node) change {
	handler := " catch (Exception " + m.freshName("ignored") + ") " + m.block(guard, "// Carry on.")
	return change{replace(guard, "try "+m.block(guard, m.text(guard))+handler)}
}

func unwrapWrite(m *method, s *node) change {
	body, test := field(s, "consequence"), condition(s)
	writesDirectly := slices.ContainsFunc(statements(body), func(n *node) bool { return callOf(n) != nil && m.isWrite(callOf(n)) })
	if !writesDirectly || field(s, "alternative") != nil || !is(s.Parent(), "block") || !isMovable(test) || m.writesIn(test) ||
		emptinessTest.MatchString(m.text(test)) || strings.Count(m.text(m.body), m.text(test)) > 1 ||
		!is(last(statements(body)), "expression_statement") || m.dereferences(statements(body), m.nullTested(s)) {
		return nil
	}
	return change{replace(s, m.text(body))} // the braces stay, so that locals keep their scope
}

func hollowHelper(m *method, s *node) change {
	refusals := m.callee(callOf(s)).refusals()
	onlyNullTests := !slices.ContainsFunc(refusals, func(refusal *node) bool { return m.nullTested(refusal) == "" })
	if onlyNullTests && m.dereferences(following(s), m.name(field(s, "declarator"))) {
		return nil
	}
	var c change
	for _, refusal := range refusals {
		c = append(c, m.remove(refusal))
	}
	return c
}

func dropTransaction(m *method, declaration *node) change {
	annotation := m.annotation(declaration, "Transactional")
	if annotation == nil || containsAny(m.text(annotation), "readOnly", "SUPPORT", "NEVER") || !m.startsOutsideTransaction() {
		return nil
	}
	stores := slices.DeleteFunc(m.writes(), func(call *node) bool { return !m.isStore(call) })
	for i, first := range stores {
		if slices.ContainsFunc(stores[i+1:], func(second *node) bool { return runsBefore(first, second) }) {
			return change{m.remove(annotation)}
		}
	}
	return nil
}

// runsBefore reports whether control can fall from first to second, as opposed to choosing between them.
func runsBefore(first, second *node) bool {
	for n := first.Parent(); n != nil; n = n.Parent() {
		if contains(n, second) {
			return is(n, "block")
		}
		if is(last(statements(n)), "return_statement", "throw_statement", "break_statement", "continue_statement") {
			return false
		}
	}
	return false
}

func dropAnnotation(names []string) func(*method, *node) change {
	return func(m *method, declaration *node) change {
		annotation := m.annotation(declaration, names...)
		if annotation == nil || m.annotation(m.header, names...) != nil || strings.Contains(m.text(annotation), "permitAll") {
			return nil
		}
		return change{m.remove(annotation)}
	}
}

func locks(m *method) []*node {
	places := find(m.body, "synchronized_statement", "expression_statement")
	return append(places, m.modifier(m.declaration, "synchronized"), m.annotation(m.declaration, "Lock4j", "Synchronized", "Locked"))
}

func dropLock(m *method, lock *node) change {
	switch {
	case lock == nil:
		return nil
	case is(lock, "synchronized_statement"):
		monitor := m.text(unparenthesized(childOfType(lock, "parenthesized_expression")))
		if !m.leadsToWrite(lock) || strings.Contains(m.text(m.body), monitor+" = new ") { // a new object excludes nobody
			return nil
		}
		return change{replace(lock, m.text(field(lock, "body")))}
	case !is(lock, "expression_statement"):
		return change{m.remove(lock)}
	}
	// The idiom lock.lock(); try { write } finally { lock.unlock(); }
	rest := following(lock)
	if m.name(callOf(lock)) != "lock" || len(rest) == 0 || !is(rest[0], "try_statement") || !m.leadsToWrite(field(rest[0], "body")) {
		return nil
	}
	for _, s := range children(childOfType(childOfType(rest[0], "finally_clause"), "block")) {
		if m.text(s) == m.text(field(callOf(lock), "object"))+".unlock();" {
			return change{m.remove(lock), m.remove(s)}
		}
	}
	return nil
}

// ignoreRowCount removes the throw that follows an update or delete of no rows.
func ignoreRowCount(m *method, write *node) change {
	if !startsWithWord(m.name(write), "update", "delete") {
		return nil
	}
	s := write
	for !is(s.Parent(), "block") {
		s = s.Parent()
	}
	isTestOf := func(guard *node, count string) bool {
		return is(m.exit(guard), "throw_statement") && m.text(field(condition(guard), "left")) == count &&
			is(field(condition(guard), "right"), "decimal_integer_literal")
	}
	if isTestOf(s, m.text(write)) {
		return change{replace(s, m.text(write)+";")}
	}
	if rest := following(s); len(rest) > 0 && callOf(s) != nil && callOf(s).Equal(write) && isTestOf(rest[0], m.name(field(s, "declarator"))) {
		return change{m.remove(rest[0])}
	}
	return nil
}
