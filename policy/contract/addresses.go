package contract

import (
	"net/url"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/extract/rest"
	"bizguard/ingest/link"
	"bizguard/ingest/shape"
	"bizguard/ingest/source"
	"bizguard/ingest/wire"
)

// addresses reports a service that gives up the name or the port by which others still reach it.
// The graph alone does not show that: it also finds a service by its folder, its container and its paths.
func (c *check) addresses() {
	if !slices.ContainsFunc(c.Edits, func(e source.Edit) bool { return !strings.HasSuffix(e.Path(), ".java") }) {
		return
	}
	for _, was := range c.Before.Project().Services {
		now := first(c.After.Project().Services, func(s *link.Service) bool { return s.Dir == was.Dir })
		if now == nil || !c.edits(now.Name) {
			continue
		}
		if old, name := rest.Registered(c.Before, was), rest.Registered(c.After, now); old != "" && !strings.EqualFold(old, name) {
			c.abandoned(was, now, "it no longer registers as "+old, func(u *url.URL) bool { return strings.EqualFold(u.Hostname(), old) })
		}
		for _, port := range rest.Ports(c.Before, was) {
			if !slices.Contains(rest.Ports(c.After, now), port) {
				c.abandoned(was, now, "it no longer listens on port "+port, func(u *url.URL) bool { return u.Port() == port })
			}
		}
	}
}

// abandoned reports the calls and routes that reached a service, and still use an address that it has given up.
func (c *check) abandoned(was, now *link.Service, clause string, isOld func(*url.URL) bool) {
	edit := c.Edits[max(0, slices.IndexFunc(c.Edits, func(e source.Edit) bool {
		return !strings.HasSuffix(e.Path(), ".java") && c.After.Project().ModuleOf(e.Path()).Service == now.Name
	}))]
	f := flaw{code: addressChanged, cause: was.Name + " " + clause, operation: "service " + was.Name, clause: clause, Place: shape.Place{File: edit.Path(), Line: 1}}
	stale := func(address string) bool {
		u, err := url.Parse(strings.NewReplacer(link.Hole, "x", "{}", "x").Replace(address))
		return err == nil && isOld(u)
	}
	reached := func(node string) bool {
		return slices.ContainsFunc(wire.Side(c.After, node, true), func(served *link.Port) bool { return served.Service == now.Name })
	}
	for _, call := range c.After.AllPorts(link.Requests, wire.HTTP) {
		if stale(call.Address) && reached(call.Node) {
			c.report(f, breaks, call.Service, now.Name, c.evidence(c.After, call.File, call.Line, call.Service, "calls it here"))
		}
	}
	for _, route := range c.After.AllPorts(link.Declares, rest.Gateway) {
		led := slices.ContainsFunc(c.After.EdgesFrom(link.ServiceID(route.Service)), func(e graphdb.Edge) bool {
			return e.Type == graphdb.Routes && e.File == route.File && e.Line == route.Line && (e.To == now.ID() || reached(e.To))
		})
		if led && stale(route.Attributes["uri"]) {
			c.report(f, breaks, route.Service, now.Name, c.evidence(c.After, route.File, route.Line, route.Service, "routes to it here"))
		}
	}
}
