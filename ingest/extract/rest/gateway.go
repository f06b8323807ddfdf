package rest

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/link"
)

// route is one rule of a gateway. It travels from Link to Join as a port that Declares gateway.
type route struct {
	file  string
	line  int
	paths []string
	verbs []string
	// uri may have placeholders. For a Zuul route its path is kept; Spring Cloud Gateway drops it.
	uri string
	// filters are in Spring Cloud Gateway's short form, such as StripPrefix=1.
	filters []string
}

func routesKey(service string) string { return "gateway " + service }

func declareRoutes(u *link.Unit) {
	if !isSource(u.File) {
		return
	}
	for _, s := range u.File.Services() {
		routes := codedRoutes(u)
		if s.File == u.File.Path {
			routes = append(routes, configuredRoutes(u.Program, s)...)
		}
		for _, r := range routes {
			for _, path := range r.paths {
				u.Port(link.Port{Role: link.Declares, Via: Gateway, Keys: []string{routesKey(s.Name)}, Service: s.Name, File: r.file, Line: r.line,
					Verb: strings.Join(r.verbs, ","), Address: path, Attributes: map[string]string{"uri": r.uri, "filters": strings.Join(r.filters, "\n")}})
			}
		}
	}
}

// joinRoutes adds an edge to each endpoint that a route can reach. Its Detail is the path or pattern
// that the service receives, so one that ends in ** still reaches an endpoint that moves within it.
// A route to what only a library serves leads to the service itself.
func joinRoutes(u *link.Unit) {
	for _, port := range u.Ports() {
		if port.Role != link.Declares || port.Via != Gateway {
			continue
		}
		gateway := u.Program.Project().Service(port.Service)
		r := resolver{u.Program, gateway}
		forwarded := forward(port, port.Address)
		edge := graphdb.Edge{From: gateway.ID(), Type: graphdb.Routes, File: port.File, Line: port.Line, Detail: forwarded}
		services, addresses := r.backends(port, parsePattern(forwarded))
		for _, s := range services {
			reached := r.reached(s, port, parsePattern(forwarded))
			if edge.To = s.ID(); len(reached) == 0 {
				u.Edge(edge)
			}
			for _, e := range reached {
				edge.To = e.Node
				u.Edge(edge)
			}
		}
		switch a := addresses[0]; {
		case services != nil || isLoopback(a.host):
		case a.host == "" || strings.Contains(a.host, link.Hole):
			a.path = forwarded
			u.Unknown(destination{address: a}.unknown(AnyVerb, gateway.ID(), port.File, port.Line))
		default:
			edge.To = DeclareExternal(u, a.host, port.File, port.Line)
			u.Edge(edge)
		}
	}
}

func (r resolver) reached(s *link.Service, route *link.Port, forwarded pattern) []endpoint {
	return slices.DeleteFunc(slices.Clone(r.endpointsOf(s)), func(e endpoint) bool { return !takes(route, e.Verb) || !forwarded.overlaps(e.pattern) })
}

func takes(route *link.Port, verb string) bool {
	return route.Verb == "" || verb == AnyVerb || slices.Contains(strings.Split(route.Verb, ","), verb)
}

// backends returns the services that a route leads to in any environment, and its addresses.
func (r resolver) backends(route *link.Port, forwarded pattern) (services []*link.Service, addresses []address) {
	add := func(candidates []*link.Service, certain bool) {
		at := slices.IndexFunc(candidates, func(s *link.Service) bool { return s != r.from && len(r.reached(s, route, forwarded)) > 0 })
		if at < 0 && certain {
			at = 0
		}
		if at >= 0 && at < len(candidates) && candidates[at] != r.from && !slices.Contains(services, candidates[at]) {
			services = append(services, candidates[at])
		}
	}
	for _, uri := range r.ExpandAll(r.from, route.Attributes["uri"]) {
		addresses = append(addresses, parseAddress(uri))
		add(r.hosted(parseAddress(uri)))
	}
	if services == nil {
		add(r.hinted(route.Attributes["uri"], ""), false)
	}
	return services, addresses
}

// forwarded returns the endpoints behind a gateway that take a request.
func (r resolver) forwarded(gateway *link.Service, verb, path string, hops int) []*link.Port {
	inside := resolver{r.Program, gateway}
	for _, route := range r.Ports(routesKey(gateway.Name)) {
		if _, ok := parsePattern(route.Address).accepts(parsePattern(path)); !ok || !takes(route, verb) {
			continue
		}
		for _, uri := range r.ExpandAll(gateway, route.Attributes["uri"]) {
			a := parseAddress(uri)
			a.path = forward(route, path)
			if d := inside.follow(verb, a, hops+1); d.endpoints != nil {
				return d.endpoints
			}
		}
	}
	return nil
}

// forward applies a route's filters to a path, or to the route's own pattern.
func forward(route *link.Port, path string) string {
	for filter := range strings.SplitSeq(route.Attributes["filters"], "\n") {
		name, argument, _ := strings.Cut(filter, "=")
		switch argument = strings.TrimSpace(argument); strings.TrimSpace(name) {
		case "StripPrefix":
			count, _ := strconv.Atoi(cmp.Or(argument, "1"))
			parts := segments(path)
			for ; count > 0 && len(parts) > 0 && parts[0] != anySegments; count-- {
				parts = parts[1:]
			}
			path = joinPath(parts...)
		case "PrefixPath":
			path = joinPath(argument, path)
		case "SetPath":
			path = joinPath(argument)
		case "RewritePath":
			path = rewrite(path, argument)
		}
	}
	return joinPath(path)
}

func rewrite(path, argument string) string {
	comma := strings.LastIndexByte(argument, ',')
	expression, err := regexp.Compile(strings.TrimSpace(argument[:max(comma, 0)]))
	if comma < 0 || err != nil {
		return path
	}
	return expression.ReplaceAllString(path, strings.ReplaceAll(strings.TrimSpace(argument[comma+1:]), `$\`, "$"))
}
