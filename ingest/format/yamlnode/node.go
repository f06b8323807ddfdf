// Package yamlnode reads YAML into a plain tree that keeps order and lines, for the readers of
// formats written in YAML. Aliases and merge keys are already applied. Every method accepts a nil
// node, so a lookup needs no checks on the way: doc.Get("spec", "ports").List().
package yamlnode

import "strings"

// Kind says which fields of a Node are set.
type Kind uint8

// The kinds of nodes.
const (
	Null Kind = iota
	Scalar
	Sequence
	Mapping
)

// Node is one value. An alias shares the node of its anchor, so nodes must not be changed.
type Node struct {
	Kind         Kind
	Line, Column int
	// Value is a scalar as written, without its quotes.
	Value string
	// Quoted marks a scalar that is text whatever it looks like.
	Quoted bool
	Items  []*Node
	Fields []Field
}

// Field is one entry of a mapping. Line and Column are those of the key.
type Field struct {
	Key          string
	Line, Column int
	Value        *Node
}

// Get follows keys through mappings, and gives nil where one is missing. Of a repeated key the last counts.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		fields := n.Pairs()
		n = nil
		for i := len(fields) - 1; i >= 0 && n == nil; i-- {
			if fields[i].Key == key {
				n = fields[i].Value
			}
		}
	}
	return n
}

// Text is the value of a scalar, and empty for anything else.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.Value
}

// Bool says whether the node is the scalar true.
func (n *Node) Bool() bool { return strings.EqualFold(n.Text(), "true") }

// List is the items of a sequence.
func (n *Node) List() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Pairs is the entries of a mapping, in the file's order.
func (n *Node) Pairs() []Field {
	if n == nil {
		return nil
	}
	return n.Fields
}

// Strings is the scalars of a sequence, or a lone scalar as a list of one.
func (n *Node) Strings() []string {
	if n != nil && n.Kind == Scalar {
		return []string{n.Value}
	}
	var texts []string
	for _, item := range n.List() {
		if item.Kind == Scalar {
			texts = append(texts, item.Value)
		}
	}
	return texts
}

// Named says whether a path has one of YAML's extensions.
func Named(path string) bool {
	return strings.HasSuffix(path, ".yml") || strings.HasSuffix(path, ".yaml")
}
