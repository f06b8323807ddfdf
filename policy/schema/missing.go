package schema

import (
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/extract/data"
	"bizguard/ingest/format/sql"
	"bizguard/ingest/link"
	"bizguard/policy"
)

// checkNewColumns finds a column that code starts to map or write, in a table whose migrations do not make it.
func checkNewColumns(in *policy.Input) []policy.Finding {
	var found findings
	paths := slices.Clone(in.Relinked)
	for _, edit := range in.Edits {
		paths = append(paths, edit.NewPath)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		for _, e := range in.After.State().PartOf(path).Edges {
			if e.Type != graphdb.MapsTo && e.Type != graphdb.Writes {
				continue
			}
			id, column, _ := strings.Cut(e.To, "#")
			database, table, _ := strings.Cut(strings.TrimPrefix(id, "db://"), "/")
			// A column that was in use, and that a migration takes away, is reported there.
			if column == "" || len(in.Before.EdgesTo(e.To)) > 0 || len(in.Before.EdgesTo(id)) == 0 {
				continue
			}
			if t := lacking(in.After, data.DatabaseNamed(in.After, database), table, column); t != nil {
				found.add(policy.Finding{Rule: ruleMissing, File: e.File, Line: e.Line, Subject: e.To,
					Message:  "code now uses " + dotted(table, column) + ", which no migration makes",
					Evidence: []policy.Evidence{{File: t.File, Line: t.Line, Note: "the table's definition"}},
					Remedy:   "Add a migration for the column, or map the field to one that exists."})
			}
		}
	}
	return found
}

// lacking returns a table's definition if it is whole, a tool keeps it, and it has no such column. The database may be nil.
func lacking(p *link.Program, db *data.Database, table, column string) *sql.Table {
	if db == nil || slices.ContainsFunc(db.Services, func(name string) bool {
		mode, _ := p.Setting(p.Project().Service(name), "spring.jpa.hibernate.ddl-auto")
		return mode != "" && mode != "none" && mode != "validate"
	}) {
		return nil
	}
	var whole *sql.Table
	for _, t := range data.Definitions(p, db, table) {
		if t.Column(column) != nil {
			return nil
		}
		if !t.Partial && data.SeriesOf(p, t.File).Tool != data.Plain {
			whole = t
		}
	}
	return whole
}
