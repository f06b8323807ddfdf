package query

import (
	"slices"

	"bizguard/graphdb"
	"bizguard/ingest/link"
)

// Lineage follows a field's value. The origin is the nearest column that it comes from, or else the seeds.
// The rest is, nearest first, each field that gets the value from there and each method that reads one outside its first service.
func Lineage(p *link.Program, seeds []graphdb.Node) (origins []graphdb.Node, reached []Affected) {
	isColumn := func(n graphdb.Node) bool { return n.Type == graphdb.Column }
	if !slices.ContainsFunc(seeds, isColumn) {
		sources := spread(p, seeds, func(e graphdb.Edge, forward bool, _ graphdb.Node) bool {
			return e.Type == graphdb.MapsTo && forward || e.Type == graphdb.FlowsTo && !forward
		})
		if at := slices.IndexFunc(sources, func(a Affected) bool { return isColumn(a.Node) }); at >= 0 {
			seeds = []graphdb.Node{sources[at].Node}
		}
	}
	home := seeds[0].Service
	return seeds, spread(p, seeds, func(e graphdb.Edge, forward bool, next graphdb.Node) bool {
		if e.Type == graphdb.MapsTo && home == "" {
			home = next.Service
		}
		return e.Type == graphdb.MapsTo || e.Type == graphdb.FlowsTo && forward || e.Type == graphdb.ReadsField && !forward && next.Service != home
	})
}

// spread searches production code breadth first, over the edges that may be crossed.
func spread(p *link.Program, seeds []graphdb.Node, crosses func(e graphdb.Edge, forward bool, next graphdb.Node) bool) (reached []Affected) {
	graph, seen := p.State().Graph(), map[string]bool{}
	var frontier []string
	for _, seed := range seeds {
		seen[seed.ID], frontier = true, append(frontier, seed.ID)
	}
	for distance := 1; len(frontier) > 0; distance++ {
		outgoing, incoming := graph.EdgesFrom(frontier...), graph.EdgesTo(frontier...)
		frontier = nil
		for i, e := range slices.Concat(outgoing, incoming) {
			from, to, forward := e.From, e.To, i < len(outgoing)
			if !forward {
				from, to = to, from
			}
			for _, next := range graph.Nodes(to) {
				if seen[to] || next.Test || !crosses(e, forward, next) {
					continue
				}
				seen[to], reached = true, append(reached, Affected{next, distance, Step{from, to, next.Name, e.Type, e.File, e.Line}})
				if next.Type != graphdb.Method {
					frontier = append(frontier, to)
				}
			}
		}
	}
	return reached
}
