package organization

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"bizguard/graphdb"
	"bizguard/ingest/governance"
	"bizguard/ingest/link"
)

// Covers reports whether a file lies in one of a capability's paths.
func Covers(c governance.Capability, file string) bool {
	return slices.ContainsFunc(c.Paths, func(glob string) bool {
		return governance.Within(glob, file) || doublestar.MatchUnvalidated(glob, file)
	})
}

// CapabilityID returns the id of a capability's node.
func CapabilityID(id string) string { return "capability://" + id }

func catalogs(p *link.Program) map[string]*declared {
	type key struct{}
	return link.Memo(p, key{}, func() map[string]*declared { return link.Documents[declared](p, CatalogReader.Format) })
}

// noteCatalog lets each source file join the capabilities that cover it, so a new file costs only itself.
func noteCatalog(u *link.Unit) {
	if u.File.Facts.Format == CatalogReader.Format {
		u.Revisit()
	}
	if u.File.Test || len(u.File.Classes) == 0 {
		return
	}
	var edges []graphdb.Edge
	for file, catalog := range catalogs(u.Program) {
		for _, capability := range catalog.Capabilities {
			if !Covers(capability.Item, u.File.Path) {
				continue
			}
			for _, c := range u.File.Classes {
				for _, id := range writtenMethods(c) {
					edges = append(edges, graphdb.Edge{From: CapabilityID(capability.Item.ID), To: id, Type: graphdb.RealizedBy, File: file, Line: capability.Line})
				}
			}
		}
	}
	slices.SortFunc(edges, graphdb.CompareEdges)
	for _, e := range edges {
		u.Edge(e)
	}
}

func traceCatalog(u *link.Unit) {
	if u.File.Facts.Format != CatalogReader.Format {
		return
	}
	catalog := link.Document[declared](u.Program, CatalogReader.Format, u.File.Path)
	for _, c := range catalog.Capabilities {
		id := CapabilityID(c.Item.ID)
		u.Node(graphdb.Node{ID: id, Type: graphdb.Capability, Name: c.Item.ID, Line: c.Line, Detail: c.Item.Title})
		owner{c.Item.Owner, u.File.Path, c.Line}.owns(u, id)
		for _, symbol := range c.Item.Symbols {
			for _, to := range bound(u, symbol, c.Line) {
				u.Edge(graphdb.Edge{From: id, To: to, Type: graphdb.RealizedBy, Line: c.Line})
			}
		}
	}
	for _, e := range catalog.Edges {
		targets := bound(u, e.Item.To, e.Line)
		for _, from := range bound(u, e.Item.From, e.Line) {
			for _, to := range targets {
				u.Edge(graphdb.Edge{From: from, To: to, Type: graphdb.Declared, Line: e.Line, Detail: e.Item.Reason})
			}
		}
	}
}

func bound(u *link.Unit, name string, line int) []string {
	ids := idsOf(u, name)
	if ids == nil {
		u.Unknown(graphdb.Unknown{Code: UnknownName, Line: line, Detail: name, Message: "nothing in the workspace is named " + name,
			Remedy: "Correct the name, or give the id that `bizguard explain` prints."})
	}
	return ids
}
