package schema

import (
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/extract/data"
	"bizguard/ingest/link"
	"bizguard/policy"
)

// usage is the code that touches a table or a column.
type usage struct {
	evidence []policy.Evidence
	services []string
}

// shownPerService bounds the evidence of a much used column.
const shownPerService = 3

// usageOf gathers the edges that pass a test, in every database that a script shapes the table in.
func usageOf(p *link.Program, homes []*data.Database, table, column string, counts func(graphdb.Edge) bool) usage {
	var u usage
	shown := map[string]int{}
	for _, db := range homes {
		for _, e := range p.EdgesTo(data.ID(db.Name, table, column)) {
			if e.Type == graphdb.Contains || counts != nil && !counts(e) {
				continue
			}
			services := slices.DeleteFunc(runners(p, e, data.ID(db.Name, table, "")), func(s string) bool { return !slices.Contains(db.Services, s) })
			u.services = append(u.services, services...)
			if key := strings.Join(services, ", "); shown[key] < shownPerService {
				shown[key]++
				verb := map[graphdb.EdgeType]string{graphdb.Reads: "reads", graphdb.Writes: "writes", graphdb.MapsTo: "maps"}[e.Type]
				u.evidence = append(u.evidence, policy.Evidence{File: e.File, Line: e.Line, Note: strings.TrimSpace(key + " " + verb + " " + dotted(table, column))})
			}
		}
	}
	slices.Sort(u.services)
	u.services = slices.Compact(u.services)
	return u
}

// runners names the services in which an edge takes effect. A library's declaration counts through
// the calls of it, which have edges of their own, and a mapped field through those that load or store the entity.
func runners(p *link.Program, e graphdb.Edge, tableID string) []string {
	module := p.Project().ModuleOf(e.File)
	if module.Service != "" {
		return []string{module.Service}
	}
	var names []string
	if m := p.Member(e.From); e.Site != 0 && m != nil {
		for _, s := range m.Runners() {
			names = append(names, s.Name)
		}
	} else if e.Type == graphdb.MapsTo && strings.HasSuffix(e.File, ".java") {
		for _, use := range p.EdgesTo(tableID) {
			if use.Site != 0 {
				names = append(names, runners(p, use, tableID)...)
			}
		}
		slices.Sort(names)
		names = slices.DeleteFunc(slices.Compact(names), func(s string) bool { return !slices.Contains(module.Services, s) })
	}
	return names
}

// others leaves out the service that holds a file.
func (u usage) others(p *link.Program, file string) []string {
	return slices.DeleteFunc(slices.Clone(u.services), func(s string) bool { return s == p.Project().ModuleOf(file).Service })
}

func dotted(table, column string) string { return strings.TrimSuffix(table+"."+column, ".") }
