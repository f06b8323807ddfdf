// Package organization puts into the graph what people declare: who owns what, and the
// capabilities, invariants and edges of .bizguard/.
package organization

import (
	"bizguard/graphdb"
	"bizguard/ingest/link"
)

// UnknownName is the code of an unknown for a name in the catalog that means nothing in the workspace.
const UnknownName = "UNKNOWN_NAME"

// The extractors.
var (
	Ownership  = link.Extractor{Name: "ownership", Link: ownership}
	Catalog    = link.Extractor{Name: "catalog", Link: noteCatalog, Trace: traceCatalog}
	Invariants = link.Extractor{Name: "invariants", Link: declareInvariants, Trace: traceInvariants}
)

// owner is a team, and the line that names it.
type owner struct {
	name, file string
	line       int
}

func (o owner) owns(u *link.Unit, id string) {
	if o.name == "" {
		return
	}
	team := "team://" + o.name
	u.Node(graphdb.Node{ID: team, Type: graphdb.Team, Name: o.name, File: o.file, Line: o.line})
	u.Edge(graphdb.Edge{From: team, To: id, Type: graphdb.Owns, File: o.file, Line: o.line})
}
