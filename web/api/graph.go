package api

import (
	"cmp"
	"math"

	"bizguard/graphdb"
	"bizguard/internal/app"
	"bizguard/query"
)

// impactReply is an app.ImpactReport with its longest list in pages.
type impactReply struct {
	Seeds    []graphdb.Node        `json:"seeds"`
	Services []query.ServiceImpact `json:"services"`
	Affected page[query.Affected]  `json:"affected"`
	Tests    []query.Test          `json:"tests"`
	Unknowns []graphdb.Unknown     `json:"unknowns"`
}

func graphRoutes() []route {
	const name = "An id, Type.member or file:line."
	return []route{
		get("/services", "Get the services and their links.", func(c *call) (query.ServiceMap, error) { return c.app.Services(c.ctx) }),
		get("/symbols", "Search nodes by a part of their name, shortest name first.", searchSymbols, append([]param{{"q", "The text to find."}}, paging...)...),
		get("/explain", "Describe a symbol.", func(c *call) (app.Explanation, error) {
			symbol, err := c.required("symbol")
			limit, badLimit := c.number("limit", math.MaxInt32, 1, math.MaxInt32)
			if err = cmp.Or(err, badLimit); err != nil {
				return app.Explanation{}, err
			}
			e, err := c.app.Explain(c.ctx, symbol)
			e.Incoming, e.Outgoing = e.Incoming[:min(limit, len(e.Incoming))], e.Outgoing[:min(limit, len(e.Outgoing))]
			return e, err
		}, param{"symbol", name}, param{"limit", "How many edges to give each way: all unless told."}),
		get("/impact", "Get what depends on a symbol, nearest first.", func(c *call) (impactReply, error) {
			symbol, err := c.required("symbol")
			if err != nil {
				return impactReply{}, err
			}
			return impact(c, app.ImpactRequest{Symbol: symbol})
		}, append([]param{{"symbol", name}}, paging...)...),
		post("/impact", "Get what depends on a diff, nearest first.", func(c *call, r diffBody) (impactReply, error) {
			return impact(c, app.ImpactRequest{Diff: []byte(r.Diff)})
		}, paging...),
		get("/neighbourhood", "Get the nodes within some steps of a symbol.", neighbourhood, param{"symbol", name},
			param{"direction", "dependants, the default, or dependencies."}, param{"depth", "From 1, the default, to 50."}, paging[0]),
		get("/source", "Get lines of an indexed file, with credentials hidden.", sourceLines,
			param{"file", "Its path in the workspace."}, param{"from", "The first line."}, param{"to", "The last line."}),
		get("/unknowns", "List what could not be followed.", func(c *call) (page[graphdb.Unknown], error) {
			unknowns, err := c.app.Unknowns(c.ctx)
			p, invalid := paged(c, unknowns)
			return p, cmp.Or(err, invalid)
		}, paging...),
		get("/snapshots", "List the snapshots that are held, oldest first.", func(c *call) (page[app.SnapshotSummary], error) {
			snapshots, err := c.app.Snapshots(c.ctx)
			p, invalid := paged(c, snapshots)
			return p, cmp.Or(err, invalid)
		}, paging...),
	}
}

func searchSymbols(c *call) (page[graphdb.Node], error) {
	text, err := c.required("q")
	start, limit, invalid := c.window()
	if err = cmp.Or(err, invalid); err != nil {
		return page[graphdb.Node]{}, err
	}
	nodes, err := c.app.SearchSymbols(c.ctx, text, start+limit+1)
	p, _ := paged(c, nodes)
	p.Total = 0
	return p, err
}

func impact(c *call, request app.ImpactRequest) (impactReply, error) {
	report, err := c.app.Impact(c.ctx, request)
	affected, invalid := paged(c, report.Affected)
	return impactReply{report.Seeds, report.Services, affected, report.Tests, report.Unknowns}, cmp.Or(err, invalid)
}

func neighbourhood(c *call) (app.Neighbourhood, error) {
	symbol, noSymbol := c.required("symbol")
	depth, badDepth := c.number("depth", 1, 1, 50)
	_, limit, badLimit := c.window()
	if err := cmp.Or(noSymbol, badDepth, badLimit); err != nil {
		return app.Neighbourhood{}, err
	}
	direction := c.DefaultQuery("direction", "dependants")
	if direction != "dependants" && direction != "dependencies" {
		return app.Neighbourhood{}, invalid("direction must be dependants or dependencies")
	}
	return c.app.Neighbourhood(c.ctx, symbol, graphdb.ReachQuery{Upstream: direction == "dependencies", MaxDistance: depth, MaxNodes: limit})
}

func sourceLines(c *call) (app.Excerpt, error) {
	file, noFile := c.required("file")
	from, badFrom := c.number("from", 1, 1, math.MaxInt32)
	to, badTo := c.number("to", math.MaxInt32, from, math.MaxInt32)
	if err := cmp.Or(noFile, badFrom, badTo); err != nil {
		return app.Excerpt{}, err
	}
	return c.app.Source(c.ctx, file, from, to)
}
