package embedded

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"bizguard/graphdb"
	"bizguard/internal/layers"
)

// Reader reads the graph in a view, decoding only the parts that a question touches. It is safe
// for concurrent use. Damage shows in the view's Err.
type Reader struct {
	view  layers.View
	only  func(owner string) bool
	parts sync.Map
}

// NewReader reads the parts whose owners pass only, or all if it is nil.
func NewReader(view layers.View, only func(owner string) bool) *Reader {
	return &Reader{view: view, only: only}
}

// Since returns the parts that differ from those in another view, and the owners that are gone.
func (r *Reader) Since(old layers.View) (parts []graphdb.Part, removed []string) {
	for _, name := range r.view.Names(partPrefix) {
		value, _ := r.view.Get(name)
		if was, _ := old.Get(name); !bytes.Equal(was, value) {
			parts = append(parts, *decodePart(name[len(partPrefix):], value))
		}
	}
	for _, name := range old.Names(partPrefix) {
		if _, ok := r.view.Get(name); !ok {
			removed = append(removed, name[len(partPrefix):])
		}
	}
	return parts, removed
}

// Part returns an owner's part, which is empty if there is none. It must not be changed.
func (r *Reader) Part(owner string) *graphdb.Part {
	if part, ok := r.parts.Load(owner); ok {
		return part.(*graphdb.Part)
	}
	part := &graphdb.Part{Owner: owner}
	if value, ok := r.view.Get(partPrefix + owner); ok {
		part = decodePart(owner, value)
	}
	r.parts.Store(owner, part)
	return part
}

// holding returns, by owner, the parts that may hold any of the names.
func holding[S ~string](r *Reader, space byte, names ...S) []*graphdb.Part {
	var records []string
	for _, name := range names {
		records = append(records, r.view.Find(layers.KeyOf(space, string(name)))...)
	}
	slices.Sort(records)
	var parts []*graphdb.Part
	for _, record := range slices.Compact(records) {
		if owner, ok := strings.CutPrefix(record, partPrefix); ok && (r.only == nil || r.only(owner)) {
			parts = append(parts, r.Part(owner))
		}
	}
	return parts
}

// among returns a test of membership that is cheap for one name and for many.
func among[S ~string](names []S) func(S) bool {
	if len(names) <= 4 {
		return func(name S) bool { return slices.Contains(names, name) }
	}
	set := make(map[S]bool, len(names))
	// Ids are long, and most are told apart without being hashed.
	var lengths [256]bool
	for _, name := range names {
		set[name], lengths[byte(len(name))] = true, true
	}
	return func(name S) bool { return lengths[byte(len(name))] && set[name] }
}

// Nodes returns those of the ids that are declared, by id.
func (r *Reader) Nodes(ids ...string) []graphdb.Node {
	wanted := among(ids)
	return nodesIn(holding(r, byNode, ids...), func(n *graphdb.Node) bool { return wanted(n.ID) })
}

// NodesOfType returns the nodes of the types, by id.
func (r *Reader) NodesOfType(types ...graphdb.NodeType) []graphdb.Node {
	wanted := among(types)
	var ids []string
	for _, n := range nodesIn(holding(r, byNodeType, types...), func(n *graphdb.Node) bool { return wanted(n.Type) }) {
		ids = append(ids, n.ID)
	}
	// A lesser owner may declare the same id as another type.
	return slices.DeleteFunc(r.Nodes(ids...), func(n graphdb.Node) bool { return !wanted(n.Type) })
}

func nodesIn(parts []*graphdb.Part, keep func(*graphdb.Node) bool) []graphdb.Node {
	var nodes []graphdb.Node
	seen := map[string]bool{}
	for _, part := range parts {
		for i := range part.Nodes {
			if n := &part.Nodes[i]; keep(n) && !seen[n.ID] {
				seen[n.ID] = true
				nodes = append(nodes, *n)
			}
		}
	}
	slices.SortFunc(nodes, func(a, b graphdb.Node) int { return strings.Compare(a.ID, b.ID) })
	return nodes
}

// EdgesFrom returns the edges that leave any of the ids.
func (r *Reader) EdgesFrom(ids ...string) []graphdb.Edge {
	wanted := among(ids)
	return edgesIn(holding(r, byFrom, ids...), func(e *graphdb.Edge) bool { return wanted(e.From) })
}

// EdgesTo returns the edges that enter any of the ids.
func (r *Reader) EdgesTo(ids ...string) []graphdb.Edge {
	wanted := among(ids)
	return edgesIn(holding(r, byTo, ids...), func(e *graphdb.Edge) bool { return wanted(e.To) })
}

// EdgesOfType returns the edges of the types.
func (r *Reader) EdgesOfType(types ...graphdb.EdgeType) []graphdb.Edge {
	wanted := among(types)
	return edgesIn(holding(r, byEdgeType, types...), func(e *graphdb.Edge) bool { return wanted(e.Type) })
}

func edgesIn(parts []*graphdb.Part, keep func(*graphdb.Edge) bool) []graphdb.Edge {
	var edges []graphdb.Edge
	for _, part := range parts {
		for i := range part.Edges {
			if keep(&part.Edges[i]) {
				edges = append(edges, part.Edges[i])
			}
		}
	}
	slices.SortFunc(edges, graphdb.CompareEdges)
	return slices.Compact(edges)
}

// Unknowns returns every unknown.
func (r *Reader) Unknowns() []graphdb.Unknown { return unknownsIn(holding(r, byUnknown, "")) }

// UnknownsOf returns the unknowns that any of the nodes holds.
func (r *Reader) UnknownsOf(ids ...string) []graphdb.Unknown {
	wanted := among(ids)
	return slices.DeleteFunc(unknownsIn(holding(r, byUnknown, ids...)), func(u graphdb.Unknown) bool { return !wanted(u.Node) })
}

func unknownsIn(parts []*graphdb.Part) []graphdb.Unknown {
	var unknowns []graphdb.Unknown
	for _, part := range parts {
		unknowns = append(unknowns, part.Unknowns...)
	}
	slices.SortFunc(unknowns, graphdb.CompareUnknowns)
	return slices.Compact(unknowns)
}
