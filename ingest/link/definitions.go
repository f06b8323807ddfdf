package link

import (
	"slices"

	"bizguard/ingest/facts"
)

// Definitions returns the Declare, Assign and increment nodes whose value a variable may hold at
// a node. A nil entry stands for the argument that a parameter of the member was given.
func (b *Body) Definitions(v *Variable, at *facts.Node) []*facts.Node {
	if !v.Assigned {
		return []*facts.Node{v.Decl}
	}
	d := definitions{Body: b, variable: v, seen: map[*facts.Node]bool{}}
	for n, parent := at, b.Parent(at); parent != nil; n, parent = parent, b.Parent(parent) {
		if d.before(parent, n) {
			return d.found
		}
	}
	return append(d.found, v.Decl)
}

type definitions struct {
	*Body
	variable *Variable
	found    []*facts.Node
	seen     map[*facts.Node]bool
}

// before gathers what parent may have assigned before its kid n runs, and says whether it always did.
func (d *definitions) before(parent, n *facts.Node) bool {
	earlier := parent.Kids[:slices.Index(parent.Kids, n)]
	switch parent.Op {
	case facts.If, facts.Conditional:
		earlier = earlier[:min(1, len(earlier))]
	case facts.Switch:
		if n.Text == "->" {
			earlier = earlier[:1]
		}
	case facts.Loop, facts.DoLoop, facts.ForEach:
		if declared := d.variable.Decl; declared == nil || declared.ID < parent.ID {
			d.within(parent)
		}
		return false
	case facts.Try:
		for _, kid := range earlier {
			d.within(kid)
		}
		return false
	}
	return d.sequence(earlier)
}

func (d *definitions) sequence(nodes []*facts.Node) bool {
	for _, n := range slices.Backward(nodes) {
		if d.through(n) {
			return true
		}
	}
	return false
}

// through gathers what may be assigned when n ends normally, and says whether something always is.
func (d *definitions) through(n *facts.Node) bool {
	switch {
	case d.defines(n):
		d.add(n)
		return true
	case n.Op == facts.Return || n.Op == facts.Throw:
		return true
	case n.Op == facts.Block:
		return d.sequence(n.Kids)
	case n.Op == facts.If:
		then, otherwise := d.through(n.Kids[1]), d.through(n.Kids[2])
		return then && otherwise || d.through(n.Kids[0])
	}
	d.within(n)
	return false
}

func (d *definitions) within(root *facts.Node) {
	for n := range root.All() {
		if d.defines(n) {
			d.add(n)
		}
	}
}

func (d *definitions) defines(n *facts.Node) bool {
	changes := n.Op == facts.Assign || n.Op == facts.Unary && len(n.Text) > 1
	return n == d.variable.Decl || changes && d.Variable(n.Kids[0]) == d.variable
}

func (d *definitions) add(n *facts.Node) {
	if !d.seen[n] {
		d.found, d.seen[n] = append(d.found, n), true
	}
}
