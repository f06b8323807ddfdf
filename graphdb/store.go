package graphdb

import (
	"context"
	"errors"
)

// ErrNoSnapshot says that a Store does not hold the snapshot that was asked for.
var ErrNoSnapshot = errors.New("no such snapshot")

// Store keeps unchanging snapshots of the graph. It is safe for use by many goroutines and processes.
type Store interface {
	// Push adds a snapshot, whole or not at all. Pushing an id that is there changes nothing.
	Push(ctx context.Context, delta Delta) error
	Open(ctx context.Context, id string) (Graph, error)
	// Snapshots lists the ids held, oldest first.
	Snapshots(ctx context.Context) ([]string, error)
	// Prune drops every snapshot but those named.
	Prune(ctx context.Context, keep []string) error
	Close() error
}

// Delta makes snapshot ID from snapshot Base, or from nothing if Base is empty. Any held snapshot may be a base.
type Delta struct {
	ID, Base string
	// Parts replace those of the same owners; Removed lists owners that go.
	Parts   []Part
	Removed []string
}

// Graph reads one snapshot. Lists come without repeats: nodes by id, edges by CompareEdges,
// unknowns by CompareUnknowns. It is safe for concurrent use.
type Graph interface {
	// Nodes returns those of the ids that are declared.
	Nodes(ctx context.Context, ids ...string) ([]Node, error)
	NodesOfType(ctx context.Context, types ...NodeType) ([]Node, error)
	// Search returns nodes whose name holds the text, whatever its case: shortest name first, then by id.
	Search(ctx context.Context, text string, limit int) ([]Node, error)
	EdgesFrom(ctx context.Context, ids ...string) ([]Edge, error)
	EdgesTo(ctx context.Context, ids ...string) ([]Edge, error)
	EdgesOfType(ctx context.Context, types ...EdgeType) ([]Edge, error)
	Unknowns(ctx context.Context) ([]Unknown, error)
	Reach(ctx context.Context, query ReachQuery) (Reach, error)
}

// ReachQuery asks what a change to the seeds affects, following Flows.
type ReachQuery struct {
	Seeds []string
	// Upstream crosses every edge the other way, to find what the seeds depend on.
	Upstream bool
	// MaxDistance and MaxNodes bound the answer; zero is no bound. MaxNodes, which does not count
	// seeds, keeps the first nodes in the answer's order.
	MaxDistance, MaxNodes int
}

// Reach is a tree of shortest paths from the seeds, without the seeds, by distance and then id.
type Reach struct {
	Hops []Hop
	// Truncated says that a bound left something out.
	Truncated bool
}

// Hop is the last step of a shortest path to a node. Among equals it comes from the least
// Previous, by the least edge.
type Hop struct {
	// Node has only its id if no part declares it.
	Node     Node
	Distance int
	Previous string
	Edge     Edge
}
