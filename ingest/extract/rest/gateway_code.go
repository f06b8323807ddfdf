package rest

import (
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// codedRoutes reads the routes of a RouteLocator: route(r -> r.path("/a/**").filters(...).uri("lb://a")).
func codedRoutes(u *link.Unit) []route {
	var routes []route
	for _, b := range u.Bodies() {
		if t := b.Member.Decl.Type; t == nil || facts.Simple(t.Name) != "RouteLocator" {
			continue
		}
		for _, call := range b.Calls {
			if call.Op == facts.Call && call.Text == "uri" && len(call.Args()) == 1 {
				for _, uri := range b.Strings(call.Args()[0]) {
					r := route{file: u.File.Path, line: call.Line, uri: uri}
					r.readChain(b, call.Kids[0])
					routes = append(routes, r)
				}
			}
		}
	}
	return routes
}

// readChain reads the calls of a chain in their order, and those of the lambda that filters takes.
func (r *route) readChain(b *link.Body, n *facts.Node) {
	if n.Op != facts.Call {
		for _, kid := range n.Kids {
			r.readChain(b, kid)
		}
		return
	}
	r.readChain(b, n.Kids[0])
	arguments := func() (values []string) {
		for _, arg := range n.Args() {
			values = append(values, b.Strings(arg)...)
		}
		return values
	}
	switch n.Text {
	case "path":
		r.paths = append(r.paths, arguments()...)
	case "method":
		r.verbs = append(r.verbs, arguments()...)
	case "stripPrefix", "prefixPath", "setPath", "rewritePath":
		r.filters = append(r.filters, strings.ToUpper(n.Text[:1])+n.Text[1:]+"="+strings.Join(arguments(), ","))
	case "filters":
		for _, arg := range n.Args() {
			r.readChain(b, arg)
		}
	}
}
