package syntax

import (
	"iter"
	"strings"
)

// flatNode mirrors FlatNode in flatten.h.
type flatNode struct {
	start, end, line, after uint32
	symbol, field           uint16
	named, missing          bool
}

// Tree is a parsed file.
type Tree struct {
	grammar *Grammar
	text    string
	nodes   []flatNode
	broken  bool
}

// Root returns the node of the whole file.
func (t *Tree) Root() Node { return Node{t, 0} }

// Errors returns the outermost nodes that did not parse, and the tokens that are missing.
func (t *Tree) Errors() []Node {
	var errors []Node
	for i := uint32(0); t.broken && int(i) < len(t.nodes); i++ {
		if n := (Node{t, i}); n.Kind() == Error || n.Missing() {
			errors = append(errors, n)
			i = t.nodes[i].after - 1
		}
	}
	return errors
}

// Error is the kind of a node that did not parse.
const Error = "ERROR"

// Node is a place in a Tree. The zero Node is absent: it has no kind, text or children.
type Node struct {
	tree  *Tree
	index uint32
}

var absent flatNode

func (n Node) flat() *flatNode {
	if n.tree == nil {
		return &absent
	}
	return &n.tree.nodes[n.index]
}

// Exists reports whether the node is there.
func (n Node) Exists() bool { return n.tree != nil }

// Missing reports whether the parser had to make the node up.
func (n Node) Missing() bool { return n.flat().missing }

// Kind returns the grammar's name for the node; for a token, its text.
func (n Node) Kind() string {
	if n.tree == nil {
		return ""
	}
	if symbol := int(n.flat().symbol); symbol < len(n.tree.grammar.kinds) {
		return n.tree.grammar.kinds[symbol]
	}
	return Error
}

// Role returns the name of the field that the node fills in its parent.
func (n Node) Role() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.grammar.fields[n.flat().field]
}

// Text returns the node's source.
func (n Node) Text() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.text[n.flat().start:n.flat().end]
}

// Compact returns the node's source without white space.
func (n Node) Compact() string { return strings.Join(strings.Fields(n.Text()), "") }

// Line returns the first line, counted from 1.
func (n Node) Line() int { return int(n.flat().line) }

// EndLine returns the last line.
func (n Node) EndLine() int { return n.Line() + strings.Count(n.Text(), "\n") }

// Tokens yields all children, keywords and operators too.
func (n Node) Tokens() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.index+1, n.flat().after; i < end && yield(Node{n.tree, i}); {
			i = n.tree.nodes[i].after
		}
	}
}

// Children yields the named children.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range n.Tokens() {
			if child.flat().named && !yield(child) {
				return
			}
		}
	}
}

// Child returns the named child at a position.
func (n Node) Child(position int) Node {
	for child := range n.Children() {
		if position == 0 {
			return child
		}
		position--
	}
	return Node{}
}

// Field returns the first child in a role.
func (n Node) Field(role string) Node {
	for child := range n.Tokens() {
		if child.Role() == role {
			return child
		}
	}
	return Node{}
}

// Find returns the first child of a kind.
func (n Node) Find(kind string) Node {
	for child := range n.Tokens() {
		if child.Kind() == kind {
			return child
		}
	}
	return Node{}
}
