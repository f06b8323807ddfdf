package link

import (
	"slices"

	"bizguard/graphdb"
)

// EdgesFrom returns the edges of earlier stages that leave a node.
func (p *Program) EdgesFrom(id string) []graphdb.Edge {
	p.depend(onEdgesFrom, id)
	return p.state.graph.EdgesFrom(id)
}

// EdgesTo returns the edges of earlier stages that enter a node.
func (p *Program) EdgesTo(id string) []graphdb.Edge {
	p.depend(onEdgesTo, id)
	return p.state.graph.EdgesTo(id)
}

// Sources is EdgesTo without Line, Site and Detail, so that moving code links nothing again for it.
func (p *Program) Sources(id string) []graphdb.Edge {
	p.depend(onSources, id)
	return slices.Compact(unplaced(p.state.graph.EdgesTo(id)))
}

// unplaced returns the edges as Sources does.
func unplaced(edges []graphdb.Edge) []graphdb.Edge {
	bare := make([]graphdb.Edge, len(edges))
	for i, e := range edges {
		bare[i] = graphdb.Edge{From: e.From, To: e.To, Type: e.Type, File: e.File}
	}
	return bare
}

// EdgesOfType returns the edges of earlier stages that have a type.
func (p *Program) EdgesOfType(t graphdb.EdgeType) []graphdb.Edge {
	p.depend(onEdgeType, string(t))
	return p.state.graph.EdgesOfType(t)
}

// Node returns a node that an earlier stage declared.
func (p *Program) Node(id string) (graphdb.Node, bool) {
	p.depend(onNode, id)
	if nodes := p.state.graph.Nodes(id); len(nodes) > 0 {
		return nodes[0], true
	}
	return graphdb.Node{}, false
}

// PartOf returns all that was emitted for a file. It is for checks: an extractor must not use it.
func (s *State) PartOf(path string) graphdb.Part {
	all := graphdb.Part{Owner: path}
	for stage := range s.stage {
		part := s.graph.Part(stage.owner(path))
		all.Nodes = append(all.Nodes, part.Nodes...)
		all.Edges = append(all.Edges, part.Edges...)
		all.Unknowns = append(all.Unknowns, part.Unknowns...)
	}
	return all
}

// State returns the state that the program reads. What is read through it is not noted, so it is for checks.
func (p *Program) State() *State { return p.state }
