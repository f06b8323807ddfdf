package embedded

import (
	"bizguard/graphdb"
	"bizguard/internal/layers"
	"bizguard/internal/pack"
)

const partPrefix = "graph/"

// The spaces of keys by which parts are found.
const (
	byNode     = 'n'
	byFrom     = 'f'
	byTo       = 't'
	byNodeType = 'N'
	byEdgeType = 'E'
	byUnknown  = 'U'
)

// Put returns the record that stores a part.
func Put(part graphdb.Part) layers.Record {
	var keys []layers.Key
	value := pack.Write(func(w *pack.Writer) { keys = writePart(w, part) })
	return layers.Put(partPrefix+part.Owner, value, keys)
}

func writePart(w *pack.Writer, part graphdb.Part) []layers.Key {
	keys := make([]layers.Key, 0, 2*len(part.Nodes)+3*len(part.Edges))
	var last graphdb.Edge
	pack.WriteList(w, part.Edges, func(w *pack.Writer, e graphdb.Edge) {
		keys = append(keys, layers.KeyOf(byTo, e.To))
		if e.From != last.From || last == (graphdb.Edge{}) {
			keys = append(keys, layers.KeyOf(byFrom, e.From))
		}
		if e.Type != last.Type {
			keys = append(keys, layers.KeyOf(byEdgeType, string(e.Type)))
		}
		last = e
		w.String(e.From)
		w.String(e.To)
		w.String(string(e.Type))
		w.String(e.File)
		w.Int(e.Line)
		w.String(e.Detail)
		w.Int(e.Site)
	})
	pack.WriteList(w, part.Nodes, func(w *pack.Writer, n graphdb.Node) {
		keys = append(keys, layers.KeyOf(byNode, n.ID), layers.KeyOf(byNodeType, string(n.Type)))
		w.String(n.ID)
		w.String(string(n.Type))
		w.String(n.Name)
		w.String(n.Service)
		w.String(n.File)
		w.Int(n.Line)
		w.String(n.Detail)
		w.Bool(n.Test)
	})
	pack.WriteList(w, part.Unknowns, func(w *pack.Writer, u graphdb.Unknown) {
		keys = append(keys, layers.KeyOf(byUnknown, ""), layers.KeyOf(byUnknown, u.Node))
		w.String(u.Code)
		w.String(u.File)
		w.Int(u.Line)
		w.String(u.Message)
		w.String(u.Remedy)
		w.String(u.Node)
		w.String(u.Detail)
	})
	return keys
}

// Remove returns the record that drops an owner's part.
func Remove(owner string) layers.Record { return layers.Remove(partPrefix + owner) }

func decodePart(owner string, value []byte) *graphdb.Part {
	r := pack.Read(value)
	part := &graphdb.Part{Owner: owner}
	part.Edges = pack.ReadList(&r, func(r *pack.Reader) graphdb.Edge {
		return graphdb.Edge{From: r.String(), To: r.String(), Type: graphdb.EdgeType(r.String()),
			File: r.String(), Line: r.Int(), Detail: r.String(), Site: r.Int()}
	})
	part.Nodes = pack.ReadList(&r, func(r *pack.Reader) graphdb.Node {
		return graphdb.Node{ID: r.String(), Type: graphdb.NodeType(r.String()), Name: r.String(), Service: r.String(),
			File: r.String(), Line: r.Int(), Detail: r.String(), Test: r.Bool()}
	})
	part.Unknowns = pack.ReadList(&r, func(r *pack.Reader) graphdb.Unknown {
		return graphdb.Unknown{Code: r.String(), File: r.String(), Line: r.Int(), Message: r.String(),
			Remedy: r.String(), Node: r.String(), Detail: r.String()}
	})
	return part
}
