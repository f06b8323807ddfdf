package storetest

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"bizguard/graphdb"
)

// dice draws from small pools, so that ids, owners and edges collide often.
type dice struct {
	*rand.Rand
	ids int
}

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func several[T any](d dice, most int, draw func() T) []T {
	drawn := make([]T, d.IntN(most+1))
	for i := range drawn {
		drawn[i] = draw()
	}
	return drawn
}

func (d dice) id() string {
	n := d.IntN(d.ids)
	if d.IntN(8) == 0 {
		n = 0 // a hub
	}
	return fmt.Sprint("code://", []string{"a", "B", "é", "\uffee", "😀"}[n%5], n)
}

func (d dice) owner() string              { return fmt.Sprint(pick(d, "a", "B", "é"), d.IntN(4)) }
func (d dice) nodeType() graphdb.NodeType { return pick(d, nodeTypes...) }
func (d dice) edgeType() graphdb.EdgeType { return pick(d, edgeTypes...) }

func (d dice) node() graphdb.Node {
	return graphdb.Node{
		ID: d.id(), Type: d.nodeType(), Name: pick(d, "Order", "order.PAY", "订单.pay", "Payé", "") + pick(d, "", "s", "Service"),
		Service: pick(d, "", "shop"), File: pick(d, "", "A.java"), Line: d.IntN(3), Detail: pick(d, "", "int"), Test: d.IntN(4) == 0,
	}
}

func (d dice) edge() graphdb.Edge {
	return graphdb.Edge{
		From: d.id(), To: d.id(), Type: d.edgeType(), File: pick(d, "", "A.java", "b.java"),
		Line: pick(d, 0, 2, 10), Detail: pick(d, "", "http"), Site: pick(d, 0, 2, 10),
	}
}

func (d dice) unknown() graphdb.Unknown {
	return graphdb.Unknown{
		Code: pick(d, "REFLECTION", "UNRESOLVED_URL"), File: pick(d, "A.java", "b.java"), Line: pick(d, 2, 10),
		Message: pick(d, "", "m"), Remedy: pick(d, "", "r"), Node: pick(d, "", "n"), Detail: pick(d, "", "d"),
	}
}

// delta makes parts afresh, or as small edits of those in base.
func (d dice) delta(id, baseID string, base Reference, parts, edges int) graphdb.Delta {
	delta := graphdb.Delta{ID: id, Base: baseID, Removed: several(d, 2, d.owner)}
	for range parts {
		part := graphdb.Part{Owner: d.owner()}
		if slices.ContainsFunc(delta.Parts, func(p graphdb.Part) bool { return p.Owner == part.Owner }) {
			continue
		}
		if old, held := base[part.Owner]; held && d.IntN(2) == 0 {
			part.Nodes = slices.Concat(old.Nodes[len(old.Nodes)/3:], several(d, 1, d.node))
			part.Edges = slices.Concat(old.Edges[len(old.Edges)/3:], several(d, 2, d.edge))
			part.Unknowns = old.Unknowns
		} else {
			part.Nodes, part.Edges, part.Unknowns = several(d, 8, d.node), several(d, edges, d.edge), several(d, 2, d.unknown)
		}
		delta.Parts = append(delta.Parts, part)
	}
	return delta
}

func (d dice) questions(reaches int) []question {
	questions := append(around(several(d, 4, d.id)...),
		listQuestion("NodesOfType", graphdb.Graph.NodesOfType, several(d, 4, d.nodeType)),
		listQuestion("EdgesOfType", graphdb.Graph.EdgesOfType, several(d, 4, d.edgeType)),
		search(pick(d, "", "pay", "ORDER", "É", "s", "单"), d.IntN(6)))
	for range reaches {
		questions = append(questions, reach(graphdb.ReachQuery{
			Seeds: append(several(d, 2, d.id), d.id()), Upstream: d.IntN(3) == 0,
			MaxDistance: pick(d, 0, 0, 1, 2, 3, 5), MaxNodes: pick(d, 0, d.IntN(5), d.IntN(d.ids)),
		}))
	}
	return questions
}

func randomGraphs(s *subject) {
	for seed := range uint64(12) {
		d := dice{Rand: rand.New(rand.NewPCG(seed, 1))}
		d.ids = pick(d, 6, 30, 120)
		id := fmt.Sprint("seed ", seed)
		s.push(d.delta(id, "", nil, 10, pick(d, 12, 60)))
		s.check(id, append(everything(), d.questions(12)...)...)
	}
}

// randomDeltas grows a tree of snapshots, and prunes it now and then.
func randomDeltas(s *subject) {
	for seed := range uint64(3) {
		d := dice{rand.New(rand.NewPCG(seed, 2)), 25}
		for step := range 20 {
			id, base, parts := fmt.Sprint("seed ", seed, " step ", step), "", 8
			if len(s.order) > 0 && d.IntN(10) > 0 {
				base, parts = pick(d, s.order[len(s.order)-1], pick(d, s.order...)), d.IntN(4)
			}
			s.push(d.delta(id, base, s.want[base], parts, 16))
			s.check(id, append(everything(), d.questions(2)...)...)
			if d.IntN(6) == 0 {
				s.prune(several(d, 5, func() string { return pick(d, s.order...) })...)
				s.checkAll(reach(graphdb.ReachQuery{Seeds: []string{d.id()}}))
			}
		}
		s.checkAll(reach(graphdb.ReachQuery{Seeds: []string{d.id()}}))
		s.prune()
	}
}
