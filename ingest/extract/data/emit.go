package data

import (
	"cmp"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
	"bizguard/ingest/format/sql"
	"bizguard/ingest/link"
)

// UnresolvedSQL is the code of a statement whose tables are not all known. Its Detail is the verb, if that is.
const UnresolvedSQL = "UNRESOLVED_SQL"

// ID returns the id of a table's node or, if one is named, of a column's.
func ID(database, table, column string) string {
	return strings.TrimSuffix("db://"+database+"/"+table+"#"+column, "#")
}

// emitter adds a file's nodes and edges, each once.
type emitter struct {
	*link.Unit
	nodes map[string]bool
	edges map[graphdb.Edge]bool
}

// place is a table, or a column of one.
type place struct {
	database      *Database
	table, column string
}

func (at place) id() string { return ID(at.database.Name, at.table, at.column) }

// declare adds the node of a place.
func (out *emitter) declare(at place, file string, line int, sqlType string) {
	n := graphdb.Node{ID: at.id(), Type: graphdb.Table, Name: at.table, File: file, Line: line, Detail: sqlType}
	if len(at.database.Services) == 1 {
		n.Service = at.database.Services[0]
	}
	if at.column != "" {
		n.Type, n.Name = graphdb.Column, at.table+"."+at.column
		out.Edge(graphdb.Edge{From: ID(at.database.Name, at.table, ""), To: n.ID, Type: graphdb.Contains, File: file, Line: line})
	}
	out.Node(n)
}

// edge adds an edge to a place, and its node unless a script declares that.
func (out *emitter) edge(e graphdb.Edge, to place) {
	if out.edges == nil {
		out.edges, out.nodes = map[graphdb.Edge]bool{}, map[string]bool{}
	}
	e.To = to.id()
	if !out.nodes[e.To] && !scripted(out.Program, to) {
		out.declare(to, e.File, e.Line, "")
	}
	out.nodes[e.To] = true
	key := e
	key.Line = 0
	if !out.edges[key] {
		out.edges[key] = true
		out.Edge(e)
	}
}

// access adds the edges of a member's call or, if there is none, of its declaration.
func (out *emitter) access(m *link.Member, call *facts.Node, a *Access) {
	from := graphdb.Edge{From: m.ID(), File: a.File}
	if call != nil {
		from.File, from.Line, from.Site = out.File.Path, call.Line, call.ID
	}
	for _, db := range databasesRunning(m, a.store) {
		for i, st := range a.Statements {
			from := from
			// A helper that runs any query it is given reads nothing on behalf of its other callers.
			if st.Verb == sql.Select && a.origins != nil && a.origins[i].Member != m {
				by := a.origins[i]
				from = graphdb.Edge{From: by.Member.ID(), File: by.Class.File.Path, Line: by.node.Line, Site: by.node.ID}
			}
			out.statement(from, db, st)
		}
	}
	// What a declaration leaves open is listed there, and not at each call.
	at := slices.IndexFunc(a.Statements, func(st sql.Statement) bool { return st.Incomplete })
	if at >= 0 && (call == nil || a.line == 0) {
		out.Unknown(graphdb.Unknown{Code: UnresolvedSQL, File: from.File, Line: cmp.Or(from.Line, a.line), Node: from.From, Detail: string(a.Statements[at].Verb),
			Message: "the tables of a statement in " + m.String() + " are not all known until it runs",
			Remedy:  "Name the table in a literal or a constant, or declare the dependency in catalog.yaml."})
	}
}

func (out *emitter) statement(from graphdb.Edge, db *Database, st sql.Statement) {
	add := func(to place, verb sql.Verb, line int) {
		e := from
		if e.Type, e.Line = graphdb.Reads, cmp.Or(from.Line, line); verb != sql.Select {
			e.Type, e.Detail = graphdb.Writes, string(verb)
		}
		out.edge(e, to)
	}
	places, verbs := map[string]place{}, map[string]sql.Verb{}
	for _, t := range st.Tables {
		if isCatalog(t) {
			continue
		}
		places[t.Name] = place{database: qualified(out.Program, db, t.Schema), table: t.Name}
		if add(places[t.Name], t.Verb, t.Line); t.Verb != sql.Select {
			verbs[t.Name] = t.Verb
		}
	}
	for _, c := range st.Columns {
		for _, table := range c.Tables {
			to, verb := places[table], sql.Select
			if to.column = c.Name; to.database == nil || c.Name == "*" || (len(c.Tables) > 1 || st.Incomplete && !c.Written) && !scripted(out.Program, to) {
				continue
			}
			if c.Written {
				verb = cmp.Or(verbs[table], sql.Update)
			}
			add(to, verb, c.Line)
		}
	}
}

// isCatalog reports whether a table is the server's own.
func isCatalog(t sql.TableUse) bool {
	return t.Schema == "information_schema" || t.Schema == "pg_catalog" || t.Name == "dual" || strings.HasPrefix(t.Name, "pg_")
}

// mappings adds what an entity maps to. One with no annotation is known as such only by its repository or mapper.
func (out *emitter) mappings(c *link.Class) {
	e := EntityOf(c)
	if e == nil && c.IsInterface() {
		if e = cmp.Or(repositoryEntity(c.Type()), plusEntity(c.Type())); e != nil && kindOf(e.Class) != unmapped {
			return
		}
	}
	if e == nil {
		return
	}
	for _, db := range databasesUsing(c, e.store) {
		out.edge(graphdb.Edge{From: e.Class.ID(), Type: graphdb.MapsTo, File: e.Class.File.Path, Line: e.Class.Line()}, place{db, e.Table, ""})
		for _, p := range e.Properties {
			if p.Column != "" {
				out.mapField(p.Field, place{db, p.Table, p.Column})
			}
		}
	}
}

func (out *emitter) mapField(field *link.Member, to place) {
	out.edge(graphdb.Edge{From: field.ID(), Type: graphdb.MapsTo, File: field.Class.File.Path, Line: field.Line()}, to)
}
