package runtime

import (
	"path"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/extract/rest"
	"bizguard/ingest/format/otlp"
	"bizguard/ingest/link"
)

// observed calls visit for each call of the unit's trace file that a service of the workspace made.
func observed(u *link.Unit, visit func(*link.Service, otlp.Call)) {
	if u.File.Facts.Format != otlp.Reader.Format {
		return
	}
	for _, call := range link.Document[otlp.File](u.Program, otlp.Reader.Format, u.File.Path).Calls {
		if from := rest.ServicesNamed(u.Program, call.From); len(from) == 1 {
			visit(from[0], call)
		}
	}
}

func urlOf(call otlp.Call) string { return "http://" + call.To + call.Path }

func declareTrace(u *link.Unit) {
	if u.File.Facts.Format == otlp.Reader.Format {
		u.Node(graphdb.Node{ID: "trace://" + u.File.Path, Type: graphdb.Trace, Name: path.Base(u.File.Path), Line: 1})
		u.Revisit()
	}
	observed(u, func(from *link.Service, call otlp.Call) {
		if call.RPC == "" {
			u.Port(rest.Observation(from, call.Verb, urlOf(call), call.Code, call.Line))
		}
	})
}

func joinTrace(u *link.Unit) {
	p, done := u.Program, map[[2]string]bool{}
	observed(u, func(from *link.Service, call otlp.Call) {
		edge := func(to, via string) {
			if pair := [2]string{from.Name, to}; !done[pair] {
				done[pair] = true
				u.Edge(graphdb.Edge{From: from.ID(), To: to, Type: graphdb.Observed, Line: call.Line, Detail: via})
			}
		}
		if call.RPC == "" {
			ids, outside := rest.Reached(p, from, call.Verb, urlOf(call))
			if outside != "" {
				ids = []string{rest.DeclareExternal(u, outside, u.File.Path, call.Line)}
			}
			for _, id := range ids {
				edge(id, rest.HTTP)
			}
			return
		}
		answering := rest.ServicesNamed(p, call.To)
		for _, server := range p.AllPorts(link.Serves, call.System) {
			if strings.EqualFold(server.Address, call.RPC) && (len(answering) != 1 || answering[0].Name == server.Service) {
				edge(server.Node, call.System)
			}
		}
	})
}
