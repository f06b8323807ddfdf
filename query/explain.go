package query

import (
	"slices"

	"bizguard/graphdb"
	"bizguard/ingest/link"
)

// Neighbour is a node at the other end of an edge.
type Neighbour struct {
	Node graphdb.Node     `json:"node"`
	Type graphdb.EdgeType `json:"type"`
	File string           `json:"file"`
	Line int              `json:"line"`
	// Detail is the edge's.
	Detail string `json:"detail,omitempty"`
}

// Neighbours returns the other ends of the edges that leave and that enter the nodes, production code first.
func Neighbours(p *link.Program, nodes []graphdb.Node) (outgoing, incoming []Neighbour) {
	graph := p.State().Graph()
	var ids []string
	for _, n := range nodes {
		ids = append(ids, n.ID)
	}
	ends := func(edges []graphdb.Edge, end func(graphdb.Edge) string) []Neighbour {
		others := make([]string, len(edges))
		for i, e := range edges {
			others[i] = end(e)
		}
		declared := map[string]graphdb.Node{}
		for _, n := range graph.Nodes(others...) {
			declared[n.ID] = n
		}
		production, tests := []Neighbour{}, []Neighbour{}
		for i, e := range edges {
			n := Neighbour{declared[others[i]], e.Type, e.File, e.Line, e.Detail}
			if n.Node.ID == "" {
				n.Node = graphdb.Node{ID: others[i], Name: others[i]}
			}
			if n.Node.Test {
				tests = append(tests, n)
			} else {
				production = append(production, n)
			}
		}
		return slices.Compact(append(production, tests...))
	}
	return ends(graph.EdgesFrom(ids...), func(e graphdb.Edge) string { return e.To }),
		ends(graph.EdgesTo(ids...), func(e graphdb.Edge) string { return e.From })
}
