package storetest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"bizguard/graphdb"
)

// Reference is a snapshot, by owner, that answers every read in the plainest way.
// It is the meaning of the graphdb.Graph contract.
type Reference map[string]graphdb.Part

var _ graphdb.Graph = Reference{}

// Apply returns the snapshot that the delta makes from r.
func (r Reference) Apply(delta graphdb.Delta) Reference {
	next := Reference{}
	maps.Copy(next, r)
	for _, owner := range delta.Removed {
		delete(next, owner)
	}
	for _, part := range delta.Parts {
		next[part.Owner] = part
	}
	return next
}

func (r Reference) declared() map[string]graphdb.Node {
	nodes := map[string]graphdb.Node{}
	for _, owner := range slices.Sorted(maps.Keys(r)) {
		for _, node := range r[owner].Nodes {
			if _, taken := nodes[node.ID]; !taken {
				nodes[node.ID] = node
			}
		}
	}
	return nodes
}

func (r Reference) nodes(keep func(graphdb.Node) bool) []graphdb.Node {
	var nodes []graphdb.Node
	for _, node := range r.declared() {
		if keep(node) {
			nodes = append(nodes, node)
		}
	}
	slices.SortFunc(nodes, func(a, b graphdb.Node) int { return cmp.Compare(a.ID, b.ID) })
	return nodes
}

func (r Reference) edges(keep func(graphdb.Edge) bool) []graphdb.Edge {
	var edges []graphdb.Edge
	for _, part := range r {
		for _, edge := range part.Edges {
			if keep(edge) {
				edges = append(edges, edge)
			}
		}
	}
	slices.SortFunc(edges, graphdb.CompareEdges)
	return slices.Compact(edges)
}

// Nodes implements graphdb.Graph.
func (r Reference) Nodes(_ context.Context, ids ...string) ([]graphdb.Node, error) {
	return r.nodes(func(n graphdb.Node) bool { return slices.Contains(ids, n.ID) }), nil
}

// NodesOfType implements graphdb.Graph.
func (r Reference) NodesOfType(_ context.Context, types ...graphdb.NodeType) ([]graphdb.Node, error) {
	return r.nodes(func(n graphdb.Node) bool { return slices.Contains(types, n.Type) }), nil
}

// Search implements graphdb.Graph. A name's length is its count of characters, and a limit of zero is none.
func (r Reference) Search(_ context.Context, text string, limit int) ([]graphdb.Node, error) {
	found := r.nodes(func(n graphdb.Node) bool { return strings.Contains(strings.ToLower(n.Name), strings.ToLower(text)) })
	slices.SortStableFunc(found, func(a, b graphdb.Node) int {
		return cmp.Compare(utf8.RuneCountInString(a.Name), utf8.RuneCountInString(b.Name))
	})
	if limit > 0 && len(found) > limit {
		found = found[:limit]
	}
	return found, nil
}

// EdgesFrom implements graphdb.Graph.
func (r Reference) EdgesFrom(_ context.Context, ids ...string) ([]graphdb.Edge, error) {
	return r.edges(func(e graphdb.Edge) bool { return slices.Contains(ids, e.From) }), nil
}

// EdgesTo implements graphdb.Graph.
func (r Reference) EdgesTo(_ context.Context, ids ...string) ([]graphdb.Edge, error) {
	return r.edges(func(e graphdb.Edge) bool { return slices.Contains(ids, e.To) }), nil
}

// EdgesOfType implements graphdb.Graph.
func (r Reference) EdgesOfType(_ context.Context, types ...graphdb.EdgeType) ([]graphdb.Edge, error) {
	return r.edges(func(e graphdb.Edge) bool { return slices.Contains(types, e.Type) }), nil
}

// Unknowns implements graphdb.Graph.
func (r Reference) Unknowns(context.Context) ([]graphdb.Unknown, error) {
	var unknowns []graphdb.Unknown
	for _, part := range r {
		unknowns = append(unknowns, part.Unknowns...)
	}
	slices.SortFunc(unknowns, graphdb.CompareUnknowns)
	return slices.Compact(unknowns), nil
}

// Reach implements graphdb.Graph: it finds the whole tree, and only then cuts it to the bounds.
func (r Reference) Reach(_ context.Context, query graphdb.ReachQuery) (graphdb.Reach, error) {
	all := r.tree(query.Seeds, query.Upstream)
	hops := all
	if far := slices.IndexFunc(hops, func(h graphdb.Hop) bool { return h.Distance > query.MaxDistance }); query.MaxDistance > 0 && far >= 0 {
		hops = hops[:far]
	}
	if query.MaxNodes > 0 && len(hops) > query.MaxNodes {
		hops = hops[:query.MaxNodes]
	}
	return graphdb.Reach{Hops: hops, Truncated: len(hops) < len(all)}, nil
}

func (r Reference) tree(seeds []string, upstream bool) []graphdb.Hop {
	type step struct {
		to   string
		edge graphdb.Edge
	}
	steps := map[string][]step{}
	for _, edge := range r.edges(func(graphdb.Edge) bool { return true }) {
		from, to := edge.From, edge.To
		if upstream {
			from, to = to, from
		}
		if graphdb.Flows[edge.Type]&graphdb.Forward != 0 {
			steps[from] = append(steps[from], step{to, edge})
		}
		if graphdb.Flows[edge.Type]&graphdb.Backward != 0 {
			steps[to] = append(steps[to], step{from, edge})
		}
	}
	declared, seen := r.declared(), map[string]bool{}
	for _, seed := range seeds {
		seen[seed] = true
	}
	var hops []graphdb.Hop
	for distance, frontier := 1, seeds; len(frontier) > 0; distance++ {
		var next []string
		for _, previous := range slices.Sorted(slices.Values(frontier)) {
			for _, s := range steps[previous] {
				if seen[s.to] {
					continue
				}
				seen[s.to] = true
				node := declared[s.to]
				node.ID = s.to
				hops = append(hops, graphdb.Hop{Node: node, Distance: distance, Previous: previous, Edge: s.edge})
				next = append(next, s.to)
			}
		}
		frontier = next
	}
	slices.SortFunc(hops, func(a, b graphdb.Hop) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Node.ID, b.Node.ID))
	})
	return hops
}
