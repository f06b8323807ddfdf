package main

import (
	"slices"
	"strings"
	"unicode"

	sitter "github.com/smacker/go-tree-sitter"
)

type node = sitter.Node

func is(n *node, types ...string) bool {
	return n != nil && slices.Contains(types, n.Type())
}

func isComment(n *node) bool { return is(n, "line_comment", "block_comment") }

func field(n *node, name string) *node {
	if n == nil {
		return nil
	}
	return n.ChildByFieldName(name)
}

// children returns the named children of n, comments left out.
func children(n *node) []*node {
	if n == nil {
		return nil
	}
	var all []*node
	for i := range int(n.NamedChildCount()) {
		if child := n.NamedChild(i); !isComment(child) {
			all = append(all, child)
		}
	}
	return all
}

func childOfType(n *node, typ string) *node {
	for _, child := range children(n) {
		if is(child, typ) {
			return child
		}
	}
	return nil
}

// find returns the nodes of the given types in n, itself included, in source order.
func find(n *node, types ...string) []*node {
	var found []*node
	if is(n, types...) {
		found = append(found, n)
	}
	for _, child := range children(n) {
		found = append(found, find(child, types...)...)
	}
	return found
}

func has(n *node, types ...string) bool { return len(find(n, types...)) > 0 }

func contains(outer, inner *node) bool {
	return outer.StartByte() <= inner.StartByte() && inner.EndByte() <= outer.EndByte()
}

func isInside(n *node, types ...string) bool {
	for n = n.Parent(); n != nil; n = n.Parent() {
		if is(n, types...) {
			return true
		}
	}
	return false
}

func plays(n *node, role string) bool {
	holder := field(n.Parent(), role)
	return holder != nil && holder.Equal(n)
}

// following returns the statements after s in its block.
func following(s *node) []*node {
	if !is(s.Parent(), "block") {
		return nil
	}
	return slices.DeleteFunc(children(s.Parent()), func(n *node) bool { return n.StartByte() < s.EndByte() })
}

// statements returns those of a block, or the one that stands in place of a block.
func statements(n *node) []*node {
	if is(n, "block") {
		return children(n)
	}
	return []*node{n}
}

func last(nodes []*node) *node {
	if len(nodes) == 0 {
		return nil
	}
	return nodes[len(nodes)-1]
}

func unparenthesized(n *node) *node {
	for is(n, "parenthesized_expression") {
		n = children(n)[0]
	}
	return n
}

func condition(ifStatement *node) *node { return unparenthesized(field(ifStatement, "condition")) }

// isVariable tells an identifier that may name a variable from one that names a member or a label.
func isVariable(id *node) bool {
	parent := id.Parent()
	switch parent.Type() {
	case "field_access":
		return !plays(id, "field")
	case "method_invocation", "method_declaration", "annotation", "marker_annotation":
		return !plays(id, "name")
	case "method_reference":
		return id.StartByte() == parent.StartByte()
	case "labeled_statement", "break_statement", "continue_statement", "switch_label", "element_value_pair":
		return false
	}
	return true
}

// startsWithWord reports whether a camel-case name begins with one of the words.
func startsWithWord(name string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		rest, ok := strings.CutPrefix(name, word)
		return ok && (rest == "" || !unicode.IsLower(rune(rest[0])))
	})
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
