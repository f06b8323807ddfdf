package query

import (
	"context"
	"errors"
	"maps"
	"slices"

	"bizguard/graphdb"
)

// FullGraph is a whole graph.
type FullGraph struct {
	Nodes    []graphdb.Node    `json:"nodes"`
	Edges    []graphdb.Edge    `json:"edges"`
	Unknowns []graphdb.Unknown `json:"unknowns"`
}

// Full reads all of a graph.
func Full(ctx context.Context, graph graphdb.Graph) (FullGraph, error) {
	nodes, nodesErr := graph.NodesOfType(ctx, slices.Collect(maps.Keys(graphdb.Kinds))...)
	edges, edgesErr := graph.EdgesOfType(ctx, slices.Collect(maps.Keys(graphdb.Flows))...)
	unknowns, unknownsErr := graph.Unknowns(ctx)
	return FullGraph{append([]graphdb.Node{}, nodes...), append([]graphdb.Edge{}, edges...), append([]graphdb.Unknown{}, unknowns...)},
		errors.Join(nodesErr, edgesErr, unknownsErr)
}
