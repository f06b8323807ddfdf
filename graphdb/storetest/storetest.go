// Package storetest is the one conformance suite of every graphdb.Store.
//
// Beyond the interface's comments it fixes that: text is any bytes, and orders by bytes; a part that
// declares an id twice means the first; an owner both removed and given is given; Search counts a name's
// length in characters, and a limit of zero is none; an empty list of ids or types matches nothing;
// a missing snapshot or base is graphdb.ErrNoSnapshot; a Graph whose snapshot was pruned answers as
// before or fails.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"bizguard/graphdb"
)

// Run tests a Store. Each call of open returns a new, empty one, which the suite closes.
func Run(t *testing.T, open func(t *testing.T) graphdb.Store) {
	for _, c := range []struct {
		name string
		run  func(*subject)
	}{
		{"Empty", empty}, {"WorkedExample", workedExample}, {"Ties", ties}, {"SharedByParts", sharedByParts},
		{"OddText", oddText}, {"Hub", hub}, {"LongPath", longPath}, {"PushAgain", pushAgain},
		{"FailedPush", failedPush}, {"Branches", branches}, {"PruneBase", pruneBase}, {"PruneAll", pruneAll},
		{"ReadersDuringPushes", readersDuringPushes}, {"PushesAtOnce", pushesAtOnce},
		{"RandomGraphs", randomGraphs}, {"RandomDeltas", randomDeltas},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := &subject{T: t, store: open(t), want: map[string]Reference{}}
			c.run(s)
			s.must(s.store.Close())
		})
	}
}

// subject is a Store beside what it should hold.
type subject struct {
	*testing.T
	store graphdb.Store
	want  map[string]Reference
	order []string
}

func (s *subject) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *subject) push(delta graphdb.Delta) {
	s.Helper()
	s.must(s.store.Push(s.Context(), delta))
	if _, held := s.want[delta.ID]; !held {
		s.want[delta.ID] = s.want[delta.Base].Apply(delta)
		s.order = append(s.order, delta.ID)
	}
}

func (s *subject) prune(keep ...string) {
	s.Helper()
	s.must(s.store.Prune(s.Context(), keep))
	var kept []string
	for _, id := range s.order {
		if slices.Contains(keep, id) {
			kept = append(kept, id)
			continue
		}
		delete(s.want, id)
		s.missing(id)
	}
	s.order = kept
}

func (s *subject) open(id string) graphdb.Graph {
	s.Helper()
	graph, err := s.store.Open(s.Context(), id)
	s.must(err)
	return graph
}

func (s *subject) missing(id string) {
	s.Helper()
	if _, err := s.store.Open(s.Context(), id); !errors.Is(err, graphdb.ErrNoSnapshot) {
		s.Fatalf("Open(%q) = %v, want ErrNoSnapshot", id, err)
	}
}

// A question is one read, which can be put to any Graph.
type question struct {
	name string
	ask  func(context.Context, graphdb.Graph) (any, error)
}

func listQuestion[A, R any](name string, read func(graphdb.Graph, context.Context, ...A) (R, error), args []A) question {
	return question{fmt.Sprintf("%s(%.300s)", name, fmt.Sprint(args)), func(ctx context.Context, g graphdb.Graph) (any, error) {
		return read(g, ctx, args...)
	}}
}

func search(text string, limit int) question {
	return question{fmt.Sprintf("Search(%.80q, %d)", text, limit), func(ctx context.Context, g graphdb.Graph) (any, error) {
		return g.Search(ctx, text, limit)
	}}
}

func reach(query graphdb.ReachQuery) question {
	return question{fmt.Sprintf("Reach(%.300s)", fmt.Sprintf("%+v", query)), func(ctx context.Context, g graphdb.Graph) (any, error) {
		return g.Reach(ctx, query)
	}}
}

var (
	nodeTypes = slices.Sorted(maps.Keys(graphdb.Kinds))
	edgeTypes = slices.Sorted(maps.Keys(graphdb.Flows))
)

// everything asks for all that a snapshot holds.
func everything() []question {
	return []question{
		listQuestion("NodesOfType", graphdb.Graph.NodesOfType, nodeTypes),
		listQuestion("EdgesOfType", graphdb.Graph.EdgesOfType, edgeTypes),
		{"Unknowns()", func(ctx context.Context, g graphdb.Graph) (any, error) { return g.Unknowns(ctx) }},
	}
}

// around asks every question that takes ids.
func around(ids ...string) []question {
	return []question{
		listQuestion("Nodes", graphdb.Graph.Nodes, ids),
		listQuestion("EdgesFrom", graphdb.Graph.EdgesFrom, ids),
		listQuestion("EdgesTo", graphdb.Graph.EdgesTo, ids),
		reach(graphdb.ReachQuery{Seeds: ids}),
		reach(graphdb.ReachQuery{Seeds: ids, Upstream: true}),
	}
}

var errWrongAnswer = errors.New("wrong answer (-want +got)")

func compare(ctx context.Context, got, want graphdb.Graph, questions ...question) error {
	for _, q := range questions {
		expected, _ := q.ask(ctx, want)
		answer, err := q.ask(ctx, got)
		if err != nil {
			return fmt.Errorf("%s: %w", q.name, err)
		}
		// Printing is much cheaper than cmp.Diff, and equates nil with empty.
		if fmt.Sprintf("%+q", answer) != fmt.Sprintf("%+q", expected) {
			return fmt.Errorf("%s: %w:\n%s", q.name, errWrongAnswer, cmp.Diff(expected, answer, cmpopts.EquateEmpty()))
		}
	}
	return nil
}

func (s *subject) check(id string, questions ...question) {
	s.Helper()
	if err := compare(s.Context(), s.open(id), s.want[id], questions...); err != nil {
		s.Fatalf("snapshot %q: %v", id, err)
	}
}

// checkAll compares the list of snapshots, and the content and answers of each.
func (s *subject) checkAll(questions ...question) {
	s.Helper()
	held, err := s.store.Snapshots(s.Context())
	s.must(err)
	if !slices.Equal(held, s.order) {
		s.Fatalf("Snapshots() = %q, want %q", held, s.order)
	}
	for _, id := range s.order {
		s.check(id, append(everything(), questions...)...)
	}
}
