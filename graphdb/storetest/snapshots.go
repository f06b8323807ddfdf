package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"bizguard/graphdb"
)

// version replaces three parts, all marked with n, so that any mix of two versions shows.
func version(id, base string, n int) graphdb.Delta {
	delta := graphdb.Delta{ID: id, Base: base}
	previous := "seed"
	for _, owner := range []string{"a", "b", "c"} {
		node := method(owner)
		node.Line = n
		delta.Parts = append(delta.Parts, graphdb.Part{
			Owner: owner, Nodes: []graphdb.Node{node, method(fmt.Sprint(owner, n))},
			Edges:    []graphdb.Edge{edge(owner, graphdb.Calls, previous, n), edge(fmt.Sprint(owner, n), graphdb.Calls, owner, n)},
			Unknowns: []graphdb.Unknown{{Code: "REFLECTION", File: owner, Line: n}},
		})
		previous = owner
	}
	return delta
}

// addition adds one part that hangs from the seed.
func addition(id, base string) graphdb.Delta {
	return graphdb.Delta{ID: id, Base: base, Parts: []graphdb.Part{{
		Owner: id, Nodes: []graphdb.Node{method(id)}, Edges: []graphdb.Edge{edge(id, graphdb.Calls, "seed", 1)},
	}}}
}

var fromSeed = reach(graphdb.ReachQuery{Seeds: []string{"seed"}})

func pushAgain(s *subject) {
	s.push(version("z", "", 1))
	s.push(version("y", "z", 2))
	s.push(version("z", "y", 3))
	s.push(version("y", "absent", 4))
	s.checkAll(fromSeed)
}

func failedPush(s *subject) {
	s.push(version("1", "", 1))
	if err := s.store.Push(s.Context(), version("2", "absent", 2)); !errors.Is(err, graphdb.ErrNoSnapshot) {
		s.Fatalf("Push on a missing base = %v, want ErrNoSnapshot", err)
	}
	cancelled, cancel := context.WithCancel(s.Context())
	cancel()
	if s.store.Push(cancelled, version("2", "1", 3)) == nil {
		s.Fatal("Push succeeded with a cancelled context")
	}
	s.missing("2")
	s.push(addition("2", "1"))
	s.checkAll(fromSeed)
}

func branches(s *subject) {
	s.push(version("root", "", 1))
	early := s.open("root")
	s.push(version("left", "root", 2))
	s.push(addition("right", "root"))
	s.push(addition("left2", "left"))
	s.push(graphdb.Delta{ID: "right2", Base: "right", Removed: []string{"b"}})
	s.push(version("undone", "left2", 1))
	s.push(addition("unrelated", ""))
	s.push(graphdb.Delta{ID: "same", Base: "left"})
	s.checkAll(around("seed", "c")...)
	s.must(compare(s.Context(), early, s.want["root"], append(everything(), fromSeed)...))
}

func pruneBase(s *subject) {
	s.push(version("1", "", 1))
	s.push(addition("2", "1"))
	s.push(version("3", "2", 3))
	s.push(addition("4", "3"))
	s.push(addition("side", "2"))
	kept, dropped, was := s.open("4"), s.open("2"), s.want["2"]
	s.prune("4", "side", "absent")
	s.checkAll(fromSeed)
	if err := s.store.Push(s.Context(), addition("5", "2")); !errors.Is(err, graphdb.ErrNoSnapshot) {
		s.Fatalf("Push on a pruned base = %v, want ErrNoSnapshot", err)
	}
	s.push(addition("5", "side"))
	s.push(version("1", "4", 9))
	s.must(compare(s.Context(), kept, s.want["4"], append(everything(), fromSeed)...))
	s.checkAll(fromSeed)
	s.prune("5")
	s.checkAll(fromSeed)
	s.prune()
	for _, q := range slices.Concat(everything(), around("a"), []question{search("shop", 0)}) {
		if err := compare(s.Context(), dropped, was, q); errors.Is(err, errWrongAnswer) {
			s.Fatalf("a pruned snapshot must answer as before or fail: %v", err)
		}
	}
}

func pruneAll(s *subject) {
	s.push(version("1", "", 1))
	s.push(version("2", "1", 2))
	s.prune()
	s.checkAll()
	s.push(addition("2", ""))
	s.checkAll(fromSeed)
}

func readersDuringPushes(s *subject) {
	const versions = 10
	s.push(version("0", "", 0))
	var done atomic.Bool
	var readers sync.WaitGroup
	defer readers.Wait()
	defer done.Store(true)
	for reader := range 3 {
		readers.Go(func() {
			for last := false; !last; {
				last = done.Load()
				if err := readVersion(s.Context(), s.store, reader == 0); err != nil {
					s.Error(err)
					return
				}
			}
		})
	}
	for n := 1; n <= versions; n++ {
		s.push(version(fmt.Sprint(n), fmt.Sprint(n-1), n))
		if n%3 == 0 {
			s.prune("0", fmt.Sprint(n))
		}
	}
}

// readVersion reads the oldest snapshot, which stays, or the newest, which may be pruned meanwhile.
func readVersion(ctx context.Context, store graphdb.Store, oldest bool) error {
	ids, err := store.Snapshots(ctx)
	if err != nil {
		return err
	}
	id := ids[len(ids)-1]
	if oldest {
		id = ids[0]
	}
	var n int
	if _, err := fmt.Sscan(id, &n); err != nil {
		return err
	}
	graph, err := store.Open(ctx, id)
	if err == nil {
		err = compare(ctx, graph, Reference{}.Apply(version(id, "", n)), append(everything(), fromSeed)...)
	}
	if err == nil || !oldest && errors.Is(err, graphdb.ErrNoSnapshot) {
		return nil
	}
	return fmt.Errorf("snapshot %s: %w", id, err)
}

func pushesAtOnce(s *subject) {
	s.push(version("root", "", 0))
	deltas := []graphdb.Delta{version("twice", "root", 9), version("twice", "root", 9), version("fresh", "", 8)}
	for n := 1; n <= 3; n++ {
		deltas = append(deltas, version(fmt.Sprint("v", n), "root", n), addition(fmt.Sprint("w", n), "root"))
	}
	var writers sync.WaitGroup
	for _, delta := range deltas {
		s.want[delta.ID] = s.want[delta.Base].Apply(delta)
		writers.Go(func() {
			if err := s.store.Push(s.Context(), delta); err != nil {
				s.Error(err)
			}
		})
	}
	writers.Wait()
	held, err := s.store.Snapshots(s.Context())
	s.must(err)
	if len(held) != len(s.want) || held[0] != "root" {
		s.Fatalf("Snapshots() = %q, want root and %d more", held, len(s.want)-1)
	}
	s.order = held
	s.checkAll(fromSeed)
}
