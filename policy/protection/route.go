package protection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"bizguard/ingest/extract/rest"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
	"bizguard/policy"
	"bizguard/policy/flow"
)

// This file holds security that is configured by URL: Spring Security's matchers, the paths of an
// interceptor that signs callers in, and lists of open paths in settings.

// route says what some requests must bring. The first route that matches decides.
type route struct {
	verb, pattern string
	// demands is nil for an open route, empty for any signed-in caller, and otherwise holds what each may have.
	demands []string
	text    string
	line    int
}

func (r route) covers(verb, path string) bool {
	matches, _ := doublestar.Match(strings.TrimPrefix(r.pattern, "/"), strings.TrimPrefix(path, "/")) // a bad pattern matches nothing
	return matches && (r.verb == "" || r.verb == verb || verb == rest.AnyVerb)
}

func (r route) admitsMoreThan(old route) bool {
	switch {
	case old.demands == nil || slices.Equal(r.demands, []string{"denyAll"}):
		return false
	case len(r.demands) == 0:
		return r.demands == nil || len(old.demands) > 0
	}
	return len(old.demands) > 0 && slices.ContainsFunc(r.demands, func(role string) bool { return !slices.Contains(old.demands, role) })
}

func deciding(routes []route, verb, path string) route {
	if at := slices.IndexFunc(routes, func(r route) bool { return r.covers(verb, path) }); at >= 0 {
		return routes[at]
	}
	return route{}
}

// matched returns a route for each pattern of a matcher's call.
func matched(b *link.Body, matcher *facts.Node, template route) (routes []route) {
	if matcher.Text == "anyRequest" || matcher.Text == "anyExchange" {
		template.pattern = "/**"
		return []route{template}
	}
	var add func(b *link.Body, n *facts.Node)
	add = func(b *link.Body, n *facts.Node) {
		switch target := b.Target(n); {
		case slices.Contains([]string{"GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD"}, n.Text):
			template.verb = n.Text
		case n.Op == facts.List, n.Op == facts.New, n.Op == facts.Call && slices.Contains([]string{"of", "asList", "antMatcher", "toArray"}, n.Text):
			for _, kid := range n.Kids {
				add(b, kid)
			}
		case target.InWorkspace() && target.IsField() && target.Body() != nil && target.Body().Root.Op != facts.Name && !target.Type().Is("String"):
			add(target.Body(), target.Body().Root)
		default:
			for _, text := range b.Strings(n) {
				if template.pattern = blankVariables(text); strings.HasPrefix(text, "/") {
					routes = append(routes, template)
				}
			}
		}
	}
	for _, arg := range matcher.Args() {
		add(b, arg)
	}
	if len(routes) == 0 && template.verb != "" && len(matcher.Args()) == 1 {
		template.pattern = "/**"
		return []route{template}
	}
	return routes
}

// blankVariables makes a pattern, or a path that only a wildcard matches, of one with variables.
func blankVariables(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if strings.HasPrefix(segment, "{") {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

func isMatcher(n *facts.Node) bool {
	return n.Op == facts.Call && (strings.HasSuffix(n.Text, "Matchers") || n.Text == "anyRequest" || n.Text == "anyExchange")
}

// routesOf reads the routes of a class in the order in which they apply.
func routesOf(class *link.Class) []route {
	var exempt, routes []route
	for _, m := range class.Members() {
		b := m.Body()
		if b == nil {
			continue
		}
		var visit func(n *facts.Node)
		visit = func(n *facts.Node) {
			for _, kid := range n.Kids {
				visit(kid)
			}
			if n.Op != facts.Call {
				return
			}
			on, r := n.Kids[0], route{text: n.Text + "()", line: n.Line}
			switch {
			case isMatcher(n) && on.Text == "ignoring", n.Text == "excludePathPatterns" && signsIn(on):
				exempt = append(exempt, matched(b, n, r)...)
			case n.Text == "addPathPatterns" && signsIn(on):
				r.demands = []string{}
				routes = append(routes, matched(b, n, r)...)
			case !isMatcher(on):
			case n.Text == "permitAll" || n.Text == "anonymous":
				routes = append(routes, matched(b, on, r)...)
			case flow.StartsWith(n.Text, "has", "access", "deny", "authenticated", "fully"):
				r.demands, r.text = demandsOf(b, n), strings.TrimPrefix(flow.Spell(&facts.Node{Op: facts.Call, Text: n.Text, Kids: append([]*facts.Node{{}}, n.Args()...)}), ".")
				routes = append(routes, matched(b, on, r)...)
			}
		}
		visit(b.Root)
	}
	return append(exempt, routes...)
}

func demandsOf(b *link.Body, call *facts.Node) []string {
	demands := []string{}
	if call.Text == "denyAll" {
		return []string{call.Text}
	}
	for _, arg := range call.Args() {
		if flow.StartsWith(call.Text, "has") {
			for _, role := range b.Strings(arg) {
				demands = append(demands, strings.TrimPrefix(role, "ROLE_"))
			}
		}
	}
	return demands
}

// signsIn reports whether a chain of calls registers an interceptor that is named for authentication.
func signsIn(chain *facts.Node) bool {
	for n := range chain.All() {
		if name := n.Text + n.Type.String(); n.Op != facts.String && flow.HasWord(name, "auth", "authentication", "authorization", "login", "token", "jwt", "permission", "sa") {
			return true
		}
	}
	return false
}

// compareRoutes finds the endpoints that an edited configuration opens to more callers.
func (c *checker) compareRoutes() {
	seen := map[*link.Class]bool{}
	for _, pair := range c.Edited {
		if pair.Before == nil || seen[pair.Before.Link.Class] {
			continue
		}
		old := pair.Before.Link.Class
		seen[old] = true
		if now := c.After.Link.ClassByID(c.NewID(old.ID())); now != nil && (old.Annotations().Find("Configuration", "AutoConfiguration", "Component") != nil || flow.HasWord(old.Simple, "security", "config", "configuration")) {
			// With no route left, they have moved, or the library's default of a signed-in caller applies.
			if is := routesOf(now); len(is) > 0 {
				c.compareAccess(old.File, now.File.Path, routesOf(old), is)
			}
		}
	}
	for _, edit := range c.Edits {
		c.compareOpenPaths(edit)
	}
}

func (c *checker) compareAccess(old *link.File, file string, was, is []route) {
	if slices.EqualFunc(was, is, func(a, b route) bool { return a.verb == b.verb && a.pattern == b.pattern && !b.admitsMoreThan(a) }) {
		return
	}
	all := c.Before.Link.AllPorts(link.Serves, rest.HTTP)
	own := slices.DeleteFunc(slices.Clone(all), func(p *link.Port) bool {
		return !slices.ContainsFunc(old.Services(), func(s *link.Service) bool { return s.Name == p.Service })
	})
	// A gateway guards the endpoints of others, perhaps under a prefix.
	gateway := len(own) == 0 || slices.ContainsFunc(old.Services(), func(s *link.Service) bool { return flow.HasWord(s.Name, "gateway", "bff") })
	if gateway {
		own = all
	}
	for _, endpoint := range own {
		handler := c.After.ByID(c.NewID(endpoint.Method))
		if handler == nil {
			continue
		}
		for _, path := range c.pathsOf(endpoint, gateway, slices.Concat(was, is)) {
			if before, after := deciding(was, endpoint.Verb, path), deciding(is, endpoint.Verb, path); after.admitsMoreThan(before) && !c.decidesItself(handler, before) {
				c.reportOpened(endpoint, handler, old.Path, file, before, after)
			}
		}
	}
}

// pathsOf returns the paths by which routes may name an endpoint.
func (c *checker) pathsOf(endpoint *link.Port, gateway bool, routes []route) []string {
	path := blankVariables(endpoint.Address)
	if !gateway {
		root, _ := c.Before.Link.Setting(c.Before.Link.Project().Service(endpoint.Service), "server.servlet.context-path")
		return []string{strings.TrimPrefix(path, strings.TrimSuffix(root, "/"))}
	}
	paths := []string{path}
	for _, r := range routes {
		if prefix, _, _ := strings.Cut(strings.TrimPrefix(r.pattern, "/"), "/"); prefix == "api" || prefix != "" && strings.Contains(endpoint.Service, prefix) {
			paths = append(paths, "/"+prefix+path)
		}
	}
	return paths
}

// decidesItself reports whether the route made no difference: the handler says that it is open, or demands a permission itself.
func (c *checker) decidesItself(handler *flow.Method, old route) bool {
	earlier := c.Earlier(handler)
	return earlier != nil && slices.ContainsFunc(earlier.Annotations(), exempts) ||
		len(old.demands) > 0 && slices.ContainsFunc(handler.Annotations(), func(a flow.Annotation) bool {
			return c.aspects.kindOf(c.After, a) == Authorisation && strings.Contains(a.String(), old.demands[0])
		})
}

// reportOpened makes one finding for each pair of routes, whatever the number of endpoints.
func (c *checker) reportOpened(endpoint *link.Port, handler *flow.Method, oldFile, file string, before, after route) {
	subject := fmt.Sprintf("%s of %s, for %s of %s in %s", before.text, before.pattern, after.text, after.pattern, file)
	if c.reported[subject] {
		return
	}
	c.reported[subject] = true
	how := "no matcher covers it now"
	if after.pattern != "" {
		how = "`" + after.pattern + "` now has `" + after.text + "`"
	}
	c.findings = append(c.findings, policy.Finding{Rule: "protection/" + string(Authorisation), Decision: policy.RequireApproval, Subject: subject,
		Message: fmt.Sprintf("%s %s loses its authorisation `%s`: %s", endpoint.Verb, endpoint.Address, before.text, how), File: file, Line: cmp.Or(after.line, 1),
		Evidence: []policy.Evidence{{File: oldFile, Line: cmp.Or(before.line, 1), Note: "the protection, before the change", Before: true}, flow.Site{Method: handler}.Note("more callers reach this")},
		Remedy:   "Restore it, narrow the pattern to the endpoints that are meant, or ask for approval."})
}
