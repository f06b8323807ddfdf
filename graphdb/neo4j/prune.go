package neo4j

import "context"

// Prune implements graphdb.Store. It also drops what failed pushes left behind.
func (s *Store) Prune(ctx context.Context, keep []string) error {
	return s.write(ctx, func(w *writer) error {
		if err := w.dropSnapshots(ctx, keep); err != nil {
			return err
		}
		return w.sweep(ctx)
	})
}

// Trim drops all but the newest n snapshots and the latest. Unlike a list given to Prune, that
// cannot miss what another process has just pushed.
func (s *Store) Trim(ctx context.Context, n int) error {
	return s.write(ctx, func(w *writer) error {
		held, err := s.Snapshots(ctx)
		if err != nil || len(held) <= n {
			return err
		}
		if err := w.dropSnapshots(ctx, append(held[len(held)-n:], w.latest)); err != nil {
			return err
		}
		return w.sweep(ctx)
	})
}

func (w *writer) dropSnapshots(ctx context.Context, keep []string) error {
	kept, err := w.run(ctx, 0, `
		MATCH (s:Snapshot {workspace: $workspace}) WHERE s.key IN $keys
		RETURN s.id, s.parts ORDER BY s.id = $latest, s.seq`, params{"keys": w.keys(keep), "latest": escape(w.latest)})
	if err != nil {
		return err
	}
	var latest string
	var parts partSet
	w.held = nil
	for _, r := range kept {
		latest, parts = unescape(r[0]), readPartSet(r[1])
		w.held = w.held.union(parts)
	}
	if err := w.save(ctx); err != nil {
		return err
	}
	if _, err := w.run(ctx, 0, `MATCH (s:Snapshot {workspace: $workspace}) WHERE NOT s.key IN $keys DELETE s`,
		params{"keys": w.keys(keep)}); err != nil {
		return err
	}
	// Readers must see their snapshot gone before any of its parts goes.
	if err := w.flush(ctx); err != nil {
		return err
	}
	return w.show(ctx, latest, parts)
}

// sweep deletes the parts that no snapshot holds, and the symbols that only they mention.
func (w *writer) sweep(ctx context.Context) error {
	if err := w.eachGroup(ctx, w.taken.without(w.held), func(numbers []int, size int) error {
		var symbols []any
		for _, cypher := range []string{
			edgesOfParts + ` DELETE r WITH a, b UNWIND [id(a), id(b)] AS symbol RETURN DISTINCT symbol`,
			partsInRows + `
				CALL (p) { MATCH (p)-[:HAS_UNKNOWN]->(u) DETACH DELETE u }
				WITH p, [(p)-[:DECLARES]->(n) | id(n)] AS declared DETACH DELETE p
				WITH declared UNWIND declared AS symbol RETURN DISTINCT symbol`,
		} {
			rows, err := w.run(ctx, size, cypher, params{"rows": numbers})
			if err != nil {
				return err
			}
			for _, r := range rows {
				symbols = append(symbols, r[0])
			}
			size = 0 // the rest stays in this transaction
		}
		_, err := w.run(ctx, 0, `
			UNWIND $symbols AS symbol WITH DISTINCT symbol MATCH (n) WHERE id(n) = symbol AND NOT (n)--() DELETE n`,
			params{"symbols": symbols})
		return err
	}); err != nil {
		return err
	}
	w.taken = w.held
	return w.save(ctx)
}
