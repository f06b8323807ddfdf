package neo4j

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"bizguard/graphdb"
)

// graph reads one snapshot.
type graph struct {
	*connection
	id    string
	live  partSet
	token string
}

// view runs reads, and fails if the snapshot was pruned before they ended.
func (g *graph) view(ctx context.Context, reads func(*transaction) error) error {
	return g.transact(ctx, func(t *transaction) error {
		if err := reads(t); err != nil {
			return err
		}
		rows, err := t.run(ctx, `MATCH (s:Snapshot {key: $key}) RETURN s.token`, params{"key": g.key(g.id)})
		if err == nil && (len(rows) == 0 || rows[0][0] != g.token) {
			return noSnapshot(g.id)
		}
		return err
	})
}

// read runs one statement, with the parameter $live.
func (g *graph) read(ctx context.Context, cypher string, args params) (rows []row, err error) {
	args["live"] = g.live.param()
	err = g.view(ctx, func(t *transaction) (err error) {
		rows, err = t.run(ctx, cypher, args)
		return err
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

const (
	symbolsInKeys = `UNWIND $keys AS key MATCH (n:Symbol {key: key}) USING INDEX n:Symbol(key)`
	liveParts     = `
		MATCH (p:Part {workspace: $workspace}) USING INDEX p:Part(workspace, number)
		WHERE p.number >= 0 AND $live[p.number] = 1`
)

func winners(rows []row) []graphdb.Node {
	var nodes []graphdb.Node
	for _, r := range rows {
		if node, declared := winner(r[0]); declared {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func byID(nodes []graphdb.Node) []graphdb.Node {
	slices.SortFunc(nodes, func(a, b graphdb.Node) int { return strings.Compare(a.ID, b.ID) })
	return slices.Compact(nodes)
}

func (g *graph) Nodes(ctx context.Context, ids ...string) ([]graphdb.Node, error) {
	rows, err := g.read(ctx, symbolsInKeys+` RETURN `+declarationsOfN, params{"keys": g.keys(ids)})
	return byID(winners(rows)), err
}

func (g *graph) NodesOfType(ctx context.Context, types ...graphdb.NodeType) ([]graphdb.Node, error) {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = escape(string(t))
	}
	rows, err := g.read(ctx, liveParts+` AND any(type IN p.types WHERE type IN $types)
		MATCH (p)-[d:DECLARES]->(n) WHERE d.type IN $types
		WITH DISTINCT n RETURN `+declarationsOfN, params{"types": names})
	return byID(slices.DeleteFunc(winners(rows), func(n graphdb.Node) bool { return !slices.Contains(types, n.Type) })), err
}

func (g *graph) Search(ctx context.Context, text string, limit int) ([]graphdb.Node, error) {
	rows, err := g.read(ctx, liveParts+` AND p.names CONTAINS $text
		MATCH (p)-[d:DECLARES]->(n) WHERE d.search CONTAINS $text
		WITH p, d, n ORDER BY d.length, n.order
		WITH d WHERE NOT EXISTS { (n)<-[other:DECLARES]-(q) WHERE $live[other.part] = 1 AND q.order < p.order }
		RETURN [d.node] LIMIT $limit`, params{"text": searchable(text), "limit": orUnbounded(limit)})
	return winners(rows), err
}

func orUnbounded(limit int) int {
	if limit <= 0 {
		return math.MaxInt32
	}
	return min(limit, math.MaxInt32)
}

// edges completes a statement that binds r from a to b.
func (g *graph) edges(ctx context.Context, match string, args params) ([]graphdb.Edge, error) {
	rows, err := g.read(ctx, match+` WITH a, r, b WHERE $live[r.part] = 1 RETURN a.order, b.order, type(r), properties(r)`, args)
	edges := make([]graphdb.Edge, len(rows))
	for i, r := range rows {
		edges[i] = readEdge(unsortable(r[0]), unsortable(r[1]), r[2], r[3])
	}
	slices.SortFunc(edges, graphdb.CompareEdges)
	return slices.Compact(edges), err
}

func (g *graph) EdgesFrom(ctx context.Context, ids ...string) ([]graphdb.Edge, error) {
	return g.edges(ctx, symbolsInKeys+` WITH DISTINCT n AS a MATCH (a)-[r]->(b)`, params{"keys": g.keys(ids)})
}

func (g *graph) EdgesTo(ctx context.Context, ids ...string) ([]graphdb.Edge, error) {
	return g.edges(ctx, symbolsInKeys+` WITH DISTINCT n AS b MATCH (a)-[r:!DECLARES]->(b)`, params{"keys": g.keys(ids)})
}

func (g *graph) EdgesOfType(ctx context.Context, types ...graphdb.EdgeType) ([]graphdb.Edge, error) {
	pattern := typePattern(func(t graphdb.EdgeType) bool { return slices.Contains(types, t) })
	if pattern == "" {
		return nil, nil
	}
	return g.edges(ctx, `MATCH (a)-[r:`+pattern+`]->(b) WHERE a.workspace = $workspace`, params{})
}

// typePattern joins edge types for a statement. They come from the vocabulary, never from a caller.
func typePattern(wanted func(graphdb.EdgeType) bool) string {
	var names []string
	for _, t := range slices.Sorted(maps.Keys(graphdb.Flows)) {
		if wanted(t) {
			names = append(names, string(t))
		}
	}
	return strings.Join(names, "|")
}

func (g *graph) Unknowns(ctx context.Context) ([]graphdb.Unknown, error) {
	rows, err := g.read(ctx, `
		MATCH (p)-[:HAS_UNKNOWN]->(u) WHERE p.workspace = $workspace AND $live[p.number] = 1 RETURN properties(u)`, params{})
	unknowns := make([]graphdb.Unknown, len(rows))
	for i, r := range rows {
		unknowns[i] = readUnknown(r[0])
	}
	slices.SortFunc(unknowns, graphdb.CompareUnknowns)
	return slices.Compact(unknowns), err
}
