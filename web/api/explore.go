package api

import (
	"cmp"
	"math"
	"slices"

	"bizguard/graphdb"
	"bizguard/internal/app"
	"bizguard/policy/protection"
	"bizguard/query"
)

// reachReply stays small however much is reached.
type reachReply struct {
	Seeds  []graphdb.Node `json:"seeds"`
	Total  int            `json:"total"`
	Groups []query.Group  `json:"groups"`
}

const groupSample = 12

type pathReply struct {
	// Nodes leaves out the seed. It is empty for what is not reached.
	Nodes []query.Affected `json:"nodes"`
}

type unprotectedReply struct {
	page[protection.Bare]
	Intricate int `json:"intricate" jsonschema:"Entry points with too many paths to be surveyed."`
}

func exploreRoutes() []route {
	search := []param{{"symbol", "An id, Type.member or file:line."}, {"direction", "dependants, the default, dependencies or lineage."}}
	return []route{
		get("/workspace", "Get the workspace's name and size, and each service's owners and capabilities.", func(c *call) (app.Overview, error) {
			return c.app.Overview(c.ctx)
		}),
		get("/reach", "Sum up the production code that a symbol reaches, by distance and service.", func(c *call) (reachReply, error) {
			r, err := reach(c)
			return reachReply{r.Seeds, len(r.Nodes), query.Groups(r.Nodes, groupSample)}, err
		}, search...),
		get("/reach/nodes", "List what a symbol reaches in one service, at one distance.", reachedNodes,
			slices.Concat(search, []param{{"distance", "From 1, the default."}, {"service", "Empty for what belongs to no one service."}}, paging)...),
		get("/reach/path", "Get a shortest path from a symbol to a node that it reaches.", func(c *call) (pathReply, error) {
			to, noTarget := c.required("to")
			r, err := reach(c)
			return pathReply{query.Trail(r.Nodes, to)}, cmp.Or(noTarget, err)
		}, slices.Concat(search, []param{{"to", "The node's id."}})...),
		get("/unprotected", "List the effects that neither a rule nor the code protects.", func(c *call) (unprotectedReply, error) {
			u, err := c.app.Unprotected(c.ctx)
			p, invalid := paged(c, u.Effects)
			return unprotectedReply{p, u.Intricate}, cmp.Or(err, invalid)
		}, paging...),
	}
}

func reach(c *call) (app.Reached, error) {
	symbol, err := c.required("symbol")
	if err != nil {
		return app.Reached{}, err
	}
	direction := cmp.Or(app.Direction(c.Query("direction")), app.Dependants)
	if !slices.Contains([]app.Direction{app.Dependants, app.Dependencies, app.Lineage}, direction) {
		return app.Reached{}, invalid("direction must be dependants, dependencies or lineage")
	}
	return c.app.Reach(c.ctx, symbol, direction)
}

func reachedNodes(c *call) (page[query.Affected], error) {
	distance, badDistance := c.number("distance", 1, 1, math.MaxInt32)
	r, err := reach(c)
	p, invalid := paged(c, slices.DeleteFunc(r.Nodes, func(a query.Affected) bool { return a.Distance != distance || a.Service != c.Query("service") }))
	return p, cmp.Or(badDistance, err, invalid)
}
