package neo4j

import (
	"context"
	"slices"

	"bizguard/graphdb"
)

// stepCypher is one level of a breadth-first search, which is how the database finds shortest paths here:
// shortestPath breaks ties by chance, allShortestPaths explodes on hubs, and neither can cross
// some types forward and others backward. The frontier comes in order of id, so the least place in it
// is the least Previous. Only the hops that are kept leave the database, however large a hub is.
func stepCypher(upstream bool) string {
	crossing := func(flow graphdb.Flow) string {
		return typePattern(func(t graphdb.EdgeType) bool { return graphdb.Flows[t]&flow != 0 })
	}
	out, in := crossing(graphdb.Forward), crossing(graphdb.Backward)
	if upstream {
		out, in = in, out
	}
	return `
		CALL () {
			UNWIND range(0, size($frontier) - 1) AS place MATCH (p) WHERE id(p) = $frontier[place]
			MATCH (p)-[r:` + out + `]->(n) WHERE $live[r.part] = 1 RETURN place, r, n
			UNION ALL
			UNWIND range(0, size($frontier) - 1) AS place MATCH (p) WHERE id(p) = $frontier[place]
			MATCH (p)<-[r:` + in + `]-(n) WHERE $live[r.part] = 1 RETURN place, r, n
		}
		WITH n, min(place) AS place, collect(r) AS edges WHERE NOT id(n) IN $seen
		WITH n, place, edges, n.order AS order ORDER BY order LIMIT $limit
		RETURN id(n), order, place, ` + declarationsOfN + `,
			[r IN edges WHERE size(edges) = 1 OR $frontier[place] IN [id(startNode(r)), id(endNode(r))]
				| [startNode(r) = n, type(r), properties(r)]]`
}

func (g *graph) Reach(ctx context.Context, query graphdb.ReachQuery) (reach graphdb.Reach, err error) {
	err = g.view(ctx, func(t *transaction) (err error) {
		reach, err = g.search(ctx, t, query)
		return err
	})
	if err != nil {
		return graphdb.Reach{}, err
	}
	return reach, nil
}

// A level is the symbols at one distance, in order of id.
type level struct {
	nodes []any
	ids   []string
}

func levelOf(rows []row) level {
	var l level
	for _, r := range rows {
		l.nodes, l.ids = append(l.nodes, r[0]), append(l.ids, unsortable(r[1]))
	}
	return l
}

func (g *graph) search(ctx context.Context, t *transaction, query graphdb.ReachQuery) (reach graphdb.Reach, err error) {
	// A seed outside the snapshot could be pruned, and its node's id given to another.
	rows, err := t.run(ctx, symbolsInKeys+`
		WITH DISTINCT n WHERE EXISTS { (n)-[r]-() WHERE $live[r.part] = 1 } RETURN id(n), n.order AS order ORDER BY order`,
		params{"keys": g.keys(query.Seeds), "live": g.live.param()})
	if err != nil {
		return reach, err
	}
	cypher, frontier := stepCypher(query.Upstream), levelOf(rows)
	seen := slices.Clone(frontier.nodes)
	for distance := 1; len(frontier.nodes) > 0 && !reach.Truncated; distance++ {
		room := orUnbounded(query.MaxNodes) - len(reach.Hops)
		if distance > orUnbounded(query.MaxDistance) {
			room = 0
		}
		rows, err := t.run(ctx, cypher, params{"frontier": frontier.nodes, "seen": seen, "live": g.live.param(), "limit": room + 1})
		if err != nil {
			return reach, err
		}
		if len(rows) > room {
			rows, reach.Truncated = rows[:room], true
		}
		next := levelOf(rows)
		for i, r := range rows {
			hop := graphdb.Hop{Distance: distance, Previous: frontier.ids[integer(r[2])]}
			hop.Node, _ = winner(r[3])
			hop.Node.ID = next.ids[i]
			hop.Edge = leastEdge(hop, list(r[4]))
			reach.Hops = append(reach.Hops, hop)
		}
		frontier, seen = next, append(seen, next.nodes...)
	}
	return reach, nil
}

// leastEdge chooses among the parallel edges that join a hop's two nodes.
func leastEdge(hop graphdb.Hop, parallel []any) (least graphdb.Edge) {
	for i, item := range parallel {
		fields, from, to := list(item), hop.Previous, hop.Node.ID
		if fields[0] == true {
			from, to = to, from
		}
		if edge := readEdge(from, to, fields[1], fields[2]); i == 0 || graphdb.CompareEdges(edge, least) < 0 {
			least = edge
		}
	}
	return least
}
