package neo4j

import (
	"context"
	"slices"

	"bizguard/graphdb"
)

// show makes labels and marks follow a snapshot. It costs what differs from the one shown before.
func (w *writer) show(ctx context.Context, id string, parts partSet) error {
	if err := w.beginShowing(ctx, parts); err != nil {
		return err
	}
	if err := w.mark(ctx, w.unsure, parts, nil); err != nil {
		return err
	}
	return w.endShowing(ctx, id, parts)
}

// beginShowing records which parts are about to be marked, so that the next writer can finish.
func (w *writer) beginShowing(ctx context.Context, parts partSet) error {
	w.unsure = w.unsure.union(w.shown.differing(parts))
	return w.save(ctx)
}

func (w *writer) endShowing(ctx context.Context, id string, parts partSet) error {
	w.latest, w.shown, w.unsure = id, parts, nil
	return w.save(ctx)
}

// mark brings the changed parts, their symbols and the given symbols in line with the snapshot live.
func (w *writer) mark(ctx context.Context, changed, live partSet, symbols []int) error {
	if err := w.eachGroup(ctx, changed, func(numbers []int, size int) error {
		args := params{"rows": numbers, "live": live.param()}
		if _, err := w.run(ctx, size, edgesOfParts+` SET r.latest = coalesce($live[r.part], 0) = 1`, args); err != nil {
			return err
		}
		declared, err := w.run(ctx, 0, partsInRows+`
			CALL (p) { MATCH (p)-[:HAS_UNKNOWN]->(u) SET u.latest = coalesce($live[p.number], 0) = 1 }
			MATCH (p)-[:DECLARES]->(n) RETURN id(n)`, args)
		for _, r := range declared {
			symbols = append(symbols, integer(r[0]))
		}
		return err
	}); err != nil {
		return err
	}
	slices.Sort(symbols)
	found, err := runBatches(ctx, w, slices.Compact(symbols), `
		UNWIND $rows AS symbol MATCH (n) WHERE id(n) = symbol RETURN symbol, labels(n), `+declarationsOfN,
		params{"live": live.param()})
	if err != nil {
		return err
	}
	updates := w.batch(`
		UNWIND $rows AS row MATCH (n) WHERE id(n) = row[0] REMOVE n:$(row[1]) SET n:$(row[2]), n += row[3]`)
	for _, r := range found {
		names, properties := appearance(nil)
		if node, declared := winner(r[2]); declared {
			names, properties = appearance(&node)
		}
		stale := slices.DeleteFunc(list(r[1]), func(label any) bool {
			return label == "Symbol" || slices.Contains(names, unescape(label))
		})
		updates.add(ctx, r[0], stale, names, properties)
	}
	return updates.send(ctx)
}

// appearance gives the labels and properties that people see, or takes them away if node is nil.
func appearance(node *graphdb.Node) ([]string, params) {
	if node == nil {
		return []string{}, shownProperties(graphdb.Node{})
	}
	return labels(node.Type), shownProperties(*node)
}
