package rest

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// codedRoutes reads the routes of a RouteLocator: route(r -> r.path("/a/**").filters(...).uri("lb://a")).
func codedRoutes(u *link.Unit) []route {
	var routes []route
	for _, b := range u.Bodies() {
		if isGatewayFunction(b) {
			routes = append(routes, functionRoutes(b)...)
		}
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

// isProxyHandler finds the http() by which the servlet gateway forwards a request.
func isProxyHandler(b *link.Body, call *facts.Node) bool {
	return (call.Text == "http" || call.Text == "https") && call.Op == facts.Call && !b.Target(call).InWorkspace()
}

func isGatewayFunction(b *link.Body) bool {
	t := b.Member.Decl.Type
	return t != nil && facts.Simple(t.Name) == "RouterFunction" && slices.ContainsFunc(b.Calls, func(call *facts.Node) bool { return isProxyHandler(b, call) })
}

// functionRoutes reads route("a").GET("/a/**", http()).before(uri("http://a")), whose filters follow it in its chain.
func functionRoutes(b *link.Body) []route {
	var routes []route
	for _, handler := range b.Calls {
		declared := b.Parent(handler)
		if !isProxyHandler(b, handler) || declared.Op != facts.Call || len(declared.Args()) == 0 {
			continue
		}
		r := route{file: b.Class.File.Path, line: handler.Line, paths: routePath(b, declared.Args()[0])}
		if slices.Contains(verbs, declared.Text) {
			r.verbs = []string{declared.Text}
		}
		var uris []string
		for _, arg := range handler.Args() {
			uris = b.Strings(arg)
		}
		for _, step := range chainFrom(b, declared) {
			if step.Text == "build" {
				break
			}
			if step.Text != "before" && step.Text != "filter" || len(step.Args()) != 1 || step.Args()[0].Op != facts.Call {
				continue
			}
			if filter := step.Args()[0]; (filter.Text == "uri" || filter.Text == "lb") && len(filter.Args()) == 1 {
				uris = b.Strings(filter.Args()[0])
			} else {
				r.readChain(b, filter)
			}
		}
		if r.paths == nil {
			r.paths = []string{"/**"}
		}
		for _, uri := range orEmpty(uris) {
			r.uri = "http://" + uri // the last scheme counts
			routes = append(routes, r)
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
		r.filters = append(r.filters, facts.Capital(n.Text)+"="+strings.Join(arguments(), ","))
	case "filters":
		for _, arg := range n.Args() {
			r.readChain(b, arg)
		}
	}
}
