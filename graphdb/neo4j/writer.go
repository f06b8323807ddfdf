package neo4j

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"
)

const (
	// batchRows is about how many things one transaction changes, which bounds the server's memory.
	batchRows = 10_000
	// lockPatience is how long a writer waits for others, one of which may be loading a whole graph.
	lockPatience = 30 * time.Minute
)

// A writer is the only one in its namespace. It holds the WriteLock node in a transaction that stays
// open, which the server ends if the process dies. Its work goes in other transactions, each of
// which first checks, under the Workspace node's lock, that no later writer has taken over.
type writer struct {
	*connection
	token   string
	open    *transaction
	pending int

	// The rest mirrors the Workspace node.
	latest string
	// taken are the numbers in use, and held those in a snapshot, whose parts are known to be whole.
	taken, held partSet
	// shown are the parts marked as the latest; unsure, those that a writer has begun to mark.
	shown, unsure partSet
}

func (s *Store) write(ctx context.Context, work func(*writer) error) error {
	select {
	case s.writing <- struct{}{}:
		defer func() { <-s.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := s.prepare(ctx); err != nil {
		return err
	}
	lock, err := s.begin(ctx)
	if err != nil {
		return err
	}
	defer lock.end()
	if _, err := lock.runWithin(ctx, lockPatience, `MATCH (l:WriteLock {workspace: $workspace}) SET l.held = true`, nil); err != nil {
		return err
	}
	w := &writer{connection: s.connection, token: rand.Text()}
	defer w.abandon()
	if err := w.takeOver(ctx); err != nil {
		return err
	}
	if err := work(w); err != nil {
		return err
	}
	return w.flush(ctx)
}

func (w *writer) takeOver(ctx context.Context) error {
	rows, err := w.query(ctx, `
		MATCH (w:Workspace {workspace: $workspace}) SET w.writer = $token
		RETURN w.latest, w.taken, w.held, w.shown, w.unsure`, params{"token": w.token})
	if err != nil {
		return err
	}
	for _, r := range rows {
		w.latest = unescape(r[0])
		w.taken, w.held, w.shown, w.unsure = readPartSet(r[1]), readPartSet(r[2]), readPartSet(r[3]), readPartSet(r[4])
	}
	if len(w.unsure) == 0 {
		return nil
	}
	// The last writer was cut off, perhaps between making symbols and joining them.
	for {
		rows, err := w.run(ctx, batchRows, `
			MATCH (n:Symbol {workspace: $workspace}) WHERE NOT (n)--() WITH n LIMIT $limit DELETE n RETURN count(*)`,
			params{"limit": batchRows})
		if err != nil || integer(rows[0][0]) < batchRows {
			return err
		}
	}
}

func (w *writer) save(ctx context.Context) error {
	_, err := w.run(ctx, 1, `MATCH (w:Workspace {workspace: $workspace}) SET w += $state`, params{"state": params{
		"latest": optional(escape(w.latest)), "taken": w.taken.param(), "held": w.held.param(),
		"shown": w.shown.param(), "unsure": w.unsure.param(),
	}})
	return err
}

// run adds a statement that changes about size things. It first commits a transaction that is full.
func (w *writer) run(ctx context.Context, size int, cypher string, args params) ([]row, error) {
	if size > 0 && w.pending+size > batchRows {
		if err := w.flush(ctx); err != nil {
			return nil, err
		}
	}
	if w.open == nil {
		var err error
		if w.open, err = w.begin(ctx); err != nil {
			return nil, err
		}
		rows, err := w.open.run(ctx, `
			MATCH (w:Workspace {workspace: $workspace}) SET w.lock = true REMOVE w.lock RETURN w.writer`, nil)
		if err != nil {
			return nil, err
		}
		if len(rows) == 0 || rows[0][0] != w.token {
			return nil, fmt.Errorf("neo4j at %s: %w: the write lock was lost", w.address, ErrUnavailable)
		}
	}
	w.pending += size
	return w.open.run(ctx, cypher, args)
}

// runBatches runs a statement on $rows, a batch at a time, and gathers what it returns.
func runBatches[T any](ctx context.Context, w *writer, rows []T, cypher string, args params) ([]row, error) {
	if args == nil {
		args = params{}
	}
	var all []row
	for batch := range slices.Chunk(rows, batchRows) {
		args["rows"] = batch
		returned, err := w.run(ctx, len(batch), cypher, args)
		if err != nil {
			return nil, err
		}
		all = append(all, returned...)
	}
	return all, nil
}

func (w *writer) flush(ctx context.Context) error {
	if w.open == nil {
		return nil
	}
	defer w.abandon()
	return w.open.commit(ctx)
}

func (w *writer) abandon() {
	if w.open != nil {
		w.open.end()
	}
	w.open, w.pending = nil, 0
}

func (w *writer) snapshot(ctx context.Context, id string) (parts partSet, held bool, err error) {
	rows, err := w.run(ctx, 0, `MATCH (s:Snapshot {key: $key}) RETURN s.parts`, params{"key": w.key(id)})
	if err != nil || len(rows) == 0 {
		return nil, false, err
	}
	return readPartSet(rows[0][0]), true, nil
}

// partsInRows binds p to each Part whose number is in $rows.
const partsInRows = `
	UNWIND $rows AS number
	MATCH (p:Part {workspace: $workspace, number: number}) USING INDEX p:Part(workspace, number)`

// edgesOfParts binds r, from a to b, to each edge of the parts in $rows.
const edgesOfParts = partsInRows + `
	UNWIND p.sources AS key WITH DISTINCT key
	MATCH (a:Symbol {key: key}) USING INDEX a:Symbol(key)
	MATCH (a)-[r]->(b) WHERE r.part IN $rows`

// eachGroup calls visit with the parts' numbers, in groups that fill about one transaction.
func (w *writer) eachGroup(ctx context.Context, parts partSet, visit func(numbers []int, size int) error) error {
	rows, err := runBatches(ctx, w, parts.numbers(), partsInRows+` RETURN number, p.size`, nil)
	if err != nil {
		return err
	}
	var group []int
	size := 0
	for i, r := range rows {
		group, size = append(group, integer(r[0])), size+1+integer(r[1])
		if size >= batchRows || i == len(rows)-1 {
			if err := visit(group, size); err != nil {
				return err
			}
			group, size = nil, 0
		}
	}
	return nil
}
