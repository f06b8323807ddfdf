package neo4j

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"bizguard/graphdb"
)

// format is kept on the Workspace node. It covers the journal, so raising it takes a tested migration.
const format = 1

var schema = []string{
	`CONSTRAINT bizguard_workspace IF NOT EXISTS FOR (n:Workspace) REQUIRE n.workspace IS UNIQUE`,
	`CONSTRAINT bizguard_lock IF NOT EXISTS FOR (n:WriteLock) REQUIRE n.workspace IS UNIQUE`,
	`CONSTRAINT bizguard_snapshot IF NOT EXISTS FOR (n:Snapshot) REQUIRE n.key IS UNIQUE`,
	`CONSTRAINT bizguard_part IF NOT EXISTS FOR (n:Part) REQUIRE (n.workspace, n.number) IS UNIQUE`,
	`INDEX bizguard_part_owner IF NOT EXISTS FOR (n:Part) ON (n.owner_key)`,
	`CONSTRAINT bizguard_symbol IF NOT EXISTS FOR (n:Symbol) REQUIRE n.key IS UNIQUE`,
	`CONSTRAINT bizguard_journal IF NOT EXISTS FOR (n:Journal) REQUIRE n.workspace IS UNIQUE`,
	`CONSTRAINT bizguard_entry IF NOT EXISTS FOR (n:Entry) REQUIRE (n.workspace, n.seq) IS UNIQUE`,
	`INDEX bizguard_entry_kind IF NOT EXISTS FOR (n:Entry) ON (n.kind_key, n.seq)`,
	`INDEX bizguard_entry_subject IF NOT EXISTS FOR (n:Entry) ON (n.subject_key, n.seq)`,
	`CONSTRAINT bizguard_blob IF NOT EXISTS FOR (n:Blob) REQUIRE n.key IS UNIQUE`,
}

// prepare makes the schema and the namespace, unless they are there.
func (c *connection) prepare(ctx context.Context) error {
	rows, err := c.query(ctx, `MATCH (w:Workspace {workspace: $workspace}) RETURN w.format`, nil)
	if err != nil {
		return err
	}
	if len(rows) > 0 {
		return c.checkFormat(rows[0][0])
	}
	for _, rule := range schema {
		// A replica that starts at the same moment can make the first try fail.
		if _, err := c.query(ctx, "CREATE "+rule, nil); err != nil {
			if _, err := c.query(ctx, "CREATE "+rule, nil); err != nil {
				return err
			}
		}
	}
	if _, err := c.query(ctx, `CALL db.awaitIndexes()`, nil); err != nil {
		return err
	}
	for _, cypher := range []string{
		`MERGE (:WriteLock {workspace: $workspace})`,
		`MERGE (j:Journal {workspace: $workspace}) ON CREATE SET j.seq = 0, j.hash = ''`,
		`MERGE (w:Workspace {workspace: $workspace}) ON CREATE SET w.format = $format`,
	} {
		if _, err := c.query(ctx, cypher, params{"format": format}); err != nil {
			return err
		}
	}
	return nil
}

func (c *connection) checkFormat(stored any) error {
	if n := integer(stored); n > format {
		return fmt.Errorf("neo4j at %s holds format %d, and this BizGuard reads up to %d: upgrade BizGuard", c.address, n, format)
	}
	return nil
}

// labels gives a node's kind and type, such as Interface and WireField.
func labels(nodeType graphdb.NodeType) []string {
	var names []string
	for _, name := range []string{string(graphdb.Kinds[nodeType]), string(nodeType)} {
		label := ""
		for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
			label += strings.ToUpper(word[:1]) + word[1:]
		}
		names = append(names, label)
	}
	return names
}

// A declaration is a node as one part gives it.
type declaration struct {
	owner string
	node  graphdb.Node
}

func (d declaration) pack() string {
	n := d.node
	return pack(d.owner, n.ID, string(n.Type), n.Name, n.Service, n.File, strconv.Itoa(n.Line), n.Detail, strconv.FormatBool(n.Test))
}

// winner picks, from packed declarations of one id, that of the least owner.
func winner(packed any) (node graphdb.Node, declared bool) {
	var owner string
	for _, item := range list(packed) {
		if f := unpack(item); len(f) == 9 && (!declared || f[0] < owner) {
			line, _ := strconv.Atoi(f[6])
			node = graphdb.Node{
				ID: f[1], Type: graphdb.NodeType(f[2]), Name: f[3], Service: f[4], File: f[5],
				Line: line, Detail: f[7], Test: f[8] == "true",
			}
			owner, declared = f[0], true
		}
	}
	return node, declared
}

// declarationsOfN is what winner takes, for the Symbol n in the snapshot $live.
const declarationsOfN = `[(n)<-[declares:DECLARES]-() WHERE $live[declares.part] = 1 | declares.node]`

// shownProperties are those of a Symbol that are there for people. Nil removes one.
func shownProperties(n graphdb.Node) params {
	return params{
		"name": optional(escape(n.Name)), "service": optional(escape(n.Service)), "file": optional(escape(n.File)),
		"line": optional(n.Line), "detail": optional(escape(n.Detail)), "test": optional(n.Test),
	}
}

func optional[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func readEdge(from, to string, edgeType, properties any) graphdb.Edge {
	p, _ := properties.(map[string]any)
	return graphdb.Edge{
		From: from, To: to, Type: graphdb.EdgeType(unescape(edgeType)),
		File: unescape(p["file"]), Line: integer(p["line"]), Detail: unescape(p["detail"]), Site: integer(p["site"]),
	}
}

func unknownProperties(u graphdb.Unknown) params {
	return params{
		"code": escape(u.Code), "file": escape(u.File), "line": u.Line, "message": escape(u.Message),
		"remedy": optional(escape(u.Remedy)), "node": optional(escape(u.Node)), "detail": optional(escape(u.Detail)),
	}
}

func readUnknown(properties any) graphdb.Unknown {
	p, _ := properties.(map[string]any)
	return graphdb.Unknown{
		Code: unescape(p["code"]), File: unescape(p["file"]), Line: integer(p["line"]), Message: unescape(p["message"]),
		Remedy: unescape(p["remedy"]), Node: unescape(p["node"]), Detail: unescape(p["detail"]),
	}
}
