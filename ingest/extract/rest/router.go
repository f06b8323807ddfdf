package rest

import (
	"slices"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

var verbs = []string{"GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"}

// routerFunctions serves what methods that return a RouterFunction declare, in either style:
// route(GET("/a"), handler) and route().GET("/a", handler).
func routerFunctions(u *link.Unit, c *link.Class) {
	for _, m := range c.Members() {
		if m.Decl.Type == nil || facts.Simple(m.Decl.Type.Name) != "RouterFunction" || m.Body() == nil || isGatewayFunction(m.Body()) {
			continue
		}
		b := m.Body()
		for _, call := range b.Calls {
			if call.Op != facts.Call || !slices.Contains(verbs, call.Text) || len(call.Args()) == 0 {
				continue
			}
			h := handler{m.ID(), u.File.Path, call.Line}
			if function := routeHandler(b, call); function != nil && function.Op == facts.MethodRef && b.Target(function).InWorkspace() {
				h.id = b.Target(function).ID()
			}
			op := operation{verbs: []string{call.Text}}
			for _, path := range orEmpty(routePath(b, call.Args()[0])) {
				op.paths = append(op.paths, nesting(b, call)+"/"+path)
			}
			serve(u, c, h, op, func(*link.Service) string { return springRoot })
		}
	}
}

// routeHandler finds the last argument of the call, or of the nearest around it, that is a function.
func routeHandler(b *link.Body, n *facts.Node) *facts.Node {
	for ; n != nil && n.Op == facts.Call; n = b.Parent(n) {
		if last := n.Kids[len(n.Kids)-1]; last.Op == facts.MethodRef || last.Op == facts.Lambda {
			return last
		}
	}
	return nil
}

// routePath reads a path that is given as text, or within a predicate as path("/a").
func routePath(b *link.Body, n *facts.Node) []string {
	if b.TypeOf(n).Is("String") {
		return b.Strings(n)
	}
	for inner := range n.All() {
		if inner.Op == facts.Lambda {
			break
		}
		if inner.Op == facts.Call && inner.Text == "path" && len(inner.Args()) == 1 {
			return b.Strings(inner.Args()[0])
		}
	}
	return nil
}

func nesting(b *link.Body, n *facts.Node) string {
	prefix := ""
	for parent := b.Parent(n); parent != nil; n, parent = parent, b.Parent(parent) {
		nests := parent.Op == facts.Call && (parent.Text == "nest" || parent.Text == "andNest" || parent.Text == "path")
		if nests && len(parent.Args()) == 2 && parent.Args()[1] == n {
			prefix = orEmpty(routePath(b, parent.Args()[0]))[0] + "/" + prefix
		}
	}
	return prefix
}
