package query

import (
	"cmp"
	"slices"

	"bizguard/graphdb"
)

// Group is the reached nodes of one service at one distance.
type Group struct {
	Distance int `json:"distance"`
	// Service is empty for what belongs to no one service.
	Service string                   `json:"service"`
	Count   int                      `json:"count"`
	Types   map[graphdb.NodeType]int `json:"types"`
	// Nodes holds the first of them.
	Nodes []Affected `json:"nodes"`
	// After names the services, one step nearer, through which they are reached. Through holds the first such nodes.
	After   []string `json:"after"`
	Through []string `json:"through"`
}

// Groups sums up a search's result, which is nearest first, keeping up to sample nodes of each group.
func Groups(reached []Affected, sample int) []Group {
	type key struct {
		distance int
		service  string
	}
	groups, positions, services := []Group{}, map[key]int{}, make(map[string]string, len(reached))
	for _, a := range reached {
		services[a.ID] = a.Service
		at, ok := positions[key{a.Distance, a.Service}]
		if !ok {
			at = len(groups)
			positions[key{a.Distance, a.Service}] = at
			groups = append(groups, Group{Distance: a.Distance, Service: a.Service, Types: map[graphdb.NodeType]int{}})
		}
		g := &groups[at]
		g.Count++
		g.Types[a.Type]++
		if len(g.Nodes) < sample {
			g.Nodes = append(g.Nodes, a)
		}
		if !slices.Contains(g.After, services[a.Via.From]) {
			g.After = append(g.After, services[a.Via.From])
		}
		if len(g.Through) < sample && !slices.Contains(g.Through, a.Via.From) {
			g.Through = append(g.Through, a.Via.From)
		}
	}
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Service, b.Service))
	})
	return groups
}

// Trail returns the nodes on the way from a seed to one that a search reached, or none if it did not.
func Trail(reached []Affected, id string) []Affected {
	trail := []Affected{}
	for _, a := range slices.Backward(reached) {
		if a.ID == id {
			trail, id = append(trail, a), a.Via.From
		}
	}
	slices.Reverse(trail)
	return trail
}
