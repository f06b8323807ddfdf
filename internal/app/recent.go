package app

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"bizguard/graphdb"
	"bizguard/ingest"
	"bizguard/ingest/source"
)

// recent holds the last snapshots with what has been decoded of them, for a process that answers many requests.
type recent struct {
	linking singleflight.Group
	// linked says that there has been a snapshot.
	linked atomic.Bool

	mutex     sync.Mutex
	snapshots []heldSnapshot
	// searched has its names sorted, and was the workspace's at searchedAt.
	searched      *ingest.Snapshot
	searchedGraph graphdb.Graph
	searchedAt    time.Time
}

type heldSnapshot struct {
	id string
	*ingest.Snapshot
}

const (
	heldSnapshots = 3
	searchAge     = 2 * time.Second
)

// snapshot links a tree once, however many ask at a time.
func (a *App) snapshot(ctx context.Context, tree source.Tree) (*ingest.Snapshot, error) {
	id := tree.ID()
	if held := a.recent.find(id); held != nil {
		return held, nil
	}
	// The work outlives a caller that gives up: others wait for it, and a retry needs it too.
	done := a.recent.linking.DoChan(id, func() (any, error) {
		return withoutPanic(func() (*ingest.Snapshot, error) {
			snapshot, err := a.index.Snapshot(context.WithoutCancel(ctx), tree)
			if err == nil {
				a.recent.hold(heldSnapshot{id, snapshot})
			}
			return snapshot, err
		})
	})
	select {
	case result := <-done:
		return result.Val.(*ingest.Snapshot), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (r *recent) find(id string) *ingest.Snapshot {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	at := slices.IndexFunc(r.snapshots, func(held heldSnapshot) bool { return held.id == id })
	if at < 0 {
		return nil
	}
	held := r.snapshots[at]
	r.snapshots = append(slices.Delete(r.snapshots, at, at+1), held)
	return held.Snapshot
}

func (r *recent) hold(held heldSnapshot) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.snapshots = append(r.snapshots, held)
	r.snapshots = slices.Delete(r.snapshots, 0, max(0, len(r.snapshots)-heldSnapshots))
	r.linked.Store(true)
}

func (r *recent) forget() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.snapshots, r.searched, r.searchedAt = nil, nil, time.Time{}
}

// graph returns the graph to search without a look at the workspace, or nil if it is time for one.
func (r *recent) graph() graphdb.Graph {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if time.Since(r.searchedAt) > searchAge {
		return nil
	}
	return r.searchedGraph
}

// searching notes that a snapshot is the workspace's now, and returns the graph of it to search.
func (r *recent) searching(snapshot *ingest.Snapshot, graph graphdb.Graph) graphdb.Graph {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.searchedAt = time.Now(); r.searched != snapshot {
		r.searched, r.searchedGraph = snapshot, graph
	}
	return r.searchedGraph
}

// Warm links the workspace and prepares the search, so that a server's first answers are quick.
func (a *App) Warm(ctx context.Context) error {
	_, err := a.SearchSymbols(ctx, "", 1)
	return err
}

// Ready reports why a request would wait long or fail, if it would.
func (a *App) Ready(ctx context.Context) error {
	j, err := a.Journal()
	if err != nil {
		return err
	}
	if _, err = j.Head(ctx); err == nil && !a.recent.linked.Load() {
		return errors.New("the workspace is not indexed yet")
	}
	return err
}
