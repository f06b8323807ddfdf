package contract

import (
	"net/url"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/extract/rest"
	"bizguard/ingest/format/config"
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
			c.abandoned(was, now, "it no longer registers as "+old, c.settingOf(now, old, "name", "service"), func(u *url.URL) bool { return strings.EqualFold(u.Hostname(), old) })
		}
		for _, port := range rest.Ports(c.Before, was) {
			if !slices.Contains(rest.Ports(c.After, now), port) {
				c.abandoned(was, now, "it no longer listens on port "+port, c.settingOf(now, port, "port"), func(u *url.URL) bool { return u.Port() == port })
			}
		}
	}
}

// abandoned reports the calls and routes that reached a service, and still use an address that it has given up.
func (c *check) abandoned(was, now *link.Service, clause string, setting shape.Place, isOld func(*url.URL) bool) {
	f := flaw{code: addressChanged, cause: was.Name + " " + clause, operation: "service " + was.Name, clause: clause, Place: setting}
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

// settingOf finds the setting of a service that held a value, by the end of its key, and holds another now.
// If that is gone, it gives the top of the file.
func (c *check) settingOf(s *link.Service, value string, endings ...string) shape.Place {
	entries := func(p *link.Program, file string) []config.Entry {
		if f := p.File(file); f == nil || f.Test || f.Facts.Format != config.Reader.Format {
			return nil
		}
		return link.Document[config.File](p, config.Reader.Format, file).Entries
	}
	var own []shape.Place
	for _, e := range c.Edits {
		if strings.HasSuffix(e.Path(), ".java") || c.After.Project().ModuleOf(e.Path()).Service != s.Name &&
			!slices.ContainsFunc(c.After.SettingFiles(s), func(f link.SettingFile) bool { return f.Path == e.Path() }) {
			continue
		}
		own = append(own, shape.Place{File: e.Path(), Line: 1})
		for _, old := range entries(c.Before, e.OldPath) {
			if !strings.Contains(old.Value, value) || !slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(old.Key, end) }) {
				continue
			}
			for _, now := range entries(c.After, e.NewPath) {
				if now.Key == old.Key && now.Profile == old.Profile && now.Source == old.Source && now.Value != old.Value {
					return shape.Place{File: e.Path(), Line: now.Line}
				}
			}
		}
	}
	return append(own, shape.Place{File: c.Edits[0].Path(), Line: 1})[0]
}
