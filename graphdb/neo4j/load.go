package neo4j

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"bizguard/graphdb"
)

// load stores new parts, given by owner, already marked as the latest. It returns the symbols
// that they declare and that were there before, whose labels may now be out of date.
func (w *writer) load(ctx context.Context, versions []*version) (redeclared []int, err error) {
	parts, err := w.createParts(ctx, versions)
	if err != nil {
		return nil, err
	}
	symbols, redeclared, err := w.findOrCreateSymbols(ctx, versions)
	if err != nil {
		return nil, err
	}
	declarations := w.batch(`
		UNWIND $rows AS row MATCH (p) WHERE id(p) = row[0] MATCH (n) WHERE id(n) = row[1]
		CREATE (p)-[:DECLARES {part: row[2], length: row[3], type: row[4], search: row[5], node: row[6]}]->(n)`)
	unknowns := w.batch(`
		UNWIND $rows AS row MATCH (p) WHERE id(p) = row[0]
		CREATE (p)-[:HAS_UNKNOWN]->(u:Unknown {workspace: $workspace, latest: true}) SET u += row[1]`)
	edges := w.batch(`
		UNWIND $rows AS row MATCH (a) WHERE id(a) = row[0] MATCH (b) WHERE id(b) = row[1]
		CREATE (a)-[:$(row[2]) {part: row[3], latest: true, line: row[4], file: row[5], site: row[6], detail: row[7]}]->(b)`)
	for i, v := range versions {
		for _, n := range v.Nodes {
			declarations.add(ctx, parts[i], symbols[n.ID], v.number, utf8.RuneCountInString(n.Name), string(n.Type),
				searchable(n.Name), declaration{v.Owner, n}.pack())
		}
		for _, u := range v.Unknowns {
			unknowns.add(ctx, parts[i], unknownProperties(u))
		}
	}
	for _, b := range []*batch{declarations, unknowns} {
		if err := b.send(ctx); err != nil {
			return nil, err
		}
	}
	for _, v := range versions {
		for _, e := range v.Edges {
			edges.add(ctx, symbols[e.From], symbols[e.To], string(e.Type), v.number, e.Line, escape(e.File),
				optional(e.Site), optional(escape(e.Detail)))
		}
	}
	return redeclared, edges.send(ctx)
}

func searchable(name string) string { return escape(strings.ToLower(name)) }

// createParts returns the nodes' ids. A Part lists its types and names so that reads can pass it over,
// and the symbols that its edges leave so that they can be found again.
func (w *writer) createParts(ctx context.Context, versions []*version) ([]int, error) {
	var ids []int
	for chunk := range slices.Chunk(versions, batchRows/10) {
		rows := make([]any, len(chunk))
		for i, v := range chunk {
			names, types, sources := []string{}, []string{}, []string{}
			for _, n := range v.Nodes {
				names, types = append(names, searchable(n.Name)), append(types, string(n.Type))
			}
			for _, e := range v.Edges {
				sources = append(sources, e.From)
			}
			slices.Sort(types)
			rows[i] = params{
				"workspace": w.namespace, "number": v.number, "owner": escape(v.Owner), "owner_key": w.key(v.Owner),
				"order": sortable(v.Owner), "digest": v.digest, "size": len(v.Nodes) + len(v.Edges) + len(v.Unknowns),
				"types": slices.Compact(types), "names": strings.Join(names, "\n"), "sources": w.keys(slices.Compact(sources)),
			}
		}
		created, err := w.run(ctx, 10*len(rows), `UNWIND $rows AS row CREATE (p:Part) SET p = row RETURN id(p)`, params{"rows": rows})
		if err != nil {
			return nil, err
		}
		for _, r := range created {
			ids = append(ids, integer(r[0]))
		}
	}
	return ids, nil
}

// findOrCreateSymbols returns the node of every id that the versions mention. Joining by
// these is several times cheaper than by the index, and only a writer can delete them.
func (w *writer) findOrCreateSymbols(ctx context.Context, versions []*version) (symbols map[string]int, redeclared []int, err error) {
	const absent = -1
	symbols, declared := map[string]int{}, map[string]*graphdb.Node{}
	for _, v := range slices.Backward(versions) {
		for i, n := range v.Nodes {
			symbols[n.ID], declared[n.ID] = absent, &v.Nodes[i]
		}
		for _, e := range v.Edges {
			symbols[e.From], symbols[e.To] = absent, absent
		}
	}
	// Symbols go before their parts' numbers are freed, so a workspace with no other parts has none to find.
	first := len(w.taken.numbers()) == len(versions)
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(symbols)), batchRows) {
		keys := w.keys(ids)
		sought := keys
		if first {
			sought = []string{}
		}
		found, err := w.run(ctx, len(ids), `
			UNWIND range(0, size($keys) - 1) AS i MATCH (n:Symbol {key: $keys[i]}) USING INDEX n:Symbol(key)
			RETURN i, id(n)`, params{"keys": sought})
		if err != nil {
			return nil, nil, err
		}
		for _, r := range found {
			id := ids[integer(r[0])]
			if symbols[id] = integer(r[1]); declared[id] != nil {
				redeclared = append(redeclared, symbols[id])
			}
		}
		var rows []any
		for i, id := range ids {
			if symbols[id] == absent {
				names, properties := appearance(declared[id])
				rows = append(rows, row{i, keys[i], sortable(id), escape(id), names, properties})
			}
		}
		if len(rows) == 0 {
			continue
		}
		created, err := w.run(ctx, 0, `
			UNWIND $rows AS row CREATE (n:Symbol {order: row[2], key: row[1], workspace: $workspace, id: row[3]})
			SET n:$(row[4]), n += row[5] RETURN row[0], id(n)`, params{"rows": rows})
		if err != nil {
			return nil, nil, err
		}
		for _, r := range created {
			symbols[ids[integer(r[0])]] = integer(r[1])
		}
	}
	return symbols, redeclared, nil
}

// A batch gathers $rows for one statement and sends them as it fills. It keeps its first error for send.
type batch struct {
	writer *writer
	cypher string
	rows   []any
	err    error
}

func (w *writer) batch(cypher string) *batch { return &batch{writer: w, cypher: cypher} }

func (b *batch) add(ctx context.Context, values ...any) {
	if b.rows = append(b.rows, values); len(b.rows) == batchRows {
		_ = b.send(ctx)
	}
}

func (b *batch) send(ctx context.Context) error {
	if b.err == nil && len(b.rows) > 0 {
		_, b.err = b.writer.run(ctx, len(b.rows), b.cypher, params{"rows": b.rows})
	}
	b.rows = b.rows[:0]
	return b.err
}
