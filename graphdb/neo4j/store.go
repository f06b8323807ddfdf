// Package neo4j keeps the graph's snapshots and the journal in Neo4j 5.26.
//
// Each id is one Symbol node, shared by all snapshots. Each version of a part is stored once, under a
// number: as a Part node that DECLARES symbols, and as typed relationships that carry that number.
// A Snapshot node holds the set of its parts' numbers, and every read filters by that set.
//
// What a read depends on therefore never changes while its snapshot is held, which matters because
// Neo4j's transactions see each other's commits. A push writes its new parts in as many transactions
// as it needs and creates the Snapshot last; pruning deletes the Snapshot first, and each read ends
// by checking that it is still there.
//
// Labels, a Symbol's readable properties and a relationship's "latest" follow the latest snapshot.
// They are for people in Neo4j Browser, and no read uses them. docs/neo4j.md has the schema.
package neo4j

import (
	"context"
	"fmt"

	"bizguard/graphdb"
)

// Store is a graphdb.Store on Neo4j.
type Store struct {
	*connection
	// writing lets one writer of this process wait at the server's lock, so waiters hold no connections.
	writing chan struct{}
}

var _ graphdb.Store = (*Store)(nil)

// Open returns a Store without touching the server. Calls fail with ErrUnavailable while
// the server is down, and work again when it is back.
func Open(options Options) (*Store, error) {
	c, err := connect(options)
	if err != nil {
		return nil, err
	}
	return &Store{c, make(chan struct{}, 1)}, nil
}

// Open implements graphdb.Store.
func (s *Store) Open(ctx context.Context, id string) (graphdb.Graph, error) {
	rows, err := s.query(ctx, `
		MATCH (s:Snapshot {key: $key}), (w:Workspace {workspace: $workspace}) RETURN s.parts, s.token, w.format`,
		params{"key": s.key(id)})
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, noSnapshot(id)
	}
	if err := s.checkFormat(rows[0][2]); err != nil {
		return nil, err
	}
	return &graph{s.connection, id, readPartSet(rows[0][0]), unescape(rows[0][1])}, nil
}

// Snapshots implements graphdb.Store.
func (s *Store) Snapshots(ctx context.Context) ([]string, error) {
	rows, err := s.query(ctx, `MATCH (s:Snapshot {workspace: $workspace}) RETURN s.id ORDER BY s.seq`, nil)
	var ids []string
	for _, r := range rows {
		// A snapshot that is pruned under the statement comes without properties.
		if r[0] != nil {
			ids = append(ids, unescape(r[0]))
		}
	}
	return ids, err
}

// SetLatest makes a held snapshot the one that people see in Neo4j Browser, as a push does for its own.
func (s *Store) SetLatest(ctx context.Context, id string) error {
	return s.write(ctx, func(w *writer) error {
		parts, held, err := w.snapshot(ctx, id)
		if err != nil {
			return err
		}
		if !held {
			return noSnapshot(id)
		}
		return w.show(ctx, id, parts)
	})
}

func noSnapshot(id string) error { return fmt.Errorf("%w: %q", graphdb.ErrNoSnapshot, id) }
