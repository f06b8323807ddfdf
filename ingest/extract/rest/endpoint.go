package rest

import (
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// operation is what an annotated method says of the requests that it serves or sends.
type operation struct {
	verbs, paths      []string
	request, response *facts.TypeRef
	params            []link.PortParam
	// attributes has "body": "optional" where the body may be left out.
	attributes map[string]string
}

// handler is where an endpoint is served.
type handler struct {
	// id is a method's, or a class's where the framework supplies the method.
	id, file string
	line     int
}

func methodHandler(m *link.Member) handler { return handler{m.ID(), m.Class.File.Path, m.Line()} }

// Settings that put a prefix on every path of a service, by framework.
const (
	servletRoot = "${server.servlet.context-path:${server.context-path:${spring.webflux.base-path:${quarkus.http.root-path:}}}}"
	springRoot  = servletRoot + "/${spring.mvc.servlet.path:}"
)

// serve declares a class's endpoints in each service that has it. root gives what precedes their paths there.
func serve(u *link.Unit, c *link.Class, h handler, op operation, root func(*link.Service) string) {
	for _, s := range servers(u.Program, c) {
		for _, written := range op.paths {
			template := root(s) + "/" + written
			path := joinPath(readable(u.Program.Expand(s, template)))
			for _, verb := range op.verbs {
				id := EndpointID(s.Name, verb, path)
				u.Node(graphdb.Node{ID: id, Type: graphdb.Endpoint, Name: verb + " " + path, Service: s.Name, File: h.file, Line: h.line})
				u.Edge(graphdb.Edge{From: id, To: h.id, Type: graphdb.HandledBy, File: h.file, Line: h.line})
				u.Edge(graphdb.Edge{From: s.ID(), To: id, Type: graphdb.Contains, File: h.file, Line: h.line})
				port := link.Port{Role: link.Serves, Via: HTTP, Keys: []string{serviceKey(s.Name)}, Node: id, Service: s.Name, File: h.file, Line: h.line,
					Verb: verb, Address: path, Request: op.request, Response: op.response, Params: op.params, Attributes: op.attributes}
				if strings.Contains(h.id, "#") {
					port.Method = h.id
				}
				if words := parsePattern(path).literals(); len(words) > 0 {
					port.Keys = append(port.Keys, wordKey(words[len(words)-1]))
				}
				u.Port(port)
			}
		}
	}
}

// Endpoints are found by their service, and by the last literal segment of their path.
func serviceKey(service string) string { return "http service " + service }
func wordKey(segment string) string    { return "http word " + segment }

// servers returns the class's own services, and those that package one of them and scan the class.
func servers(p *link.Program, c *link.Class) []*link.Service {
	type key struct{ *link.Class }
	return link.Memo(p, key{c}, func() []*link.Service {
		services := c.File.Services()
		for _, s := range p.Project().Services {
			if !slices.Contains(services, s) && slices.Contains(s.Modules, c.File.Module.Dir) && scans(p, s, c) {
				services = append(services, s)
			}
		}
		return services
	})
}

func scans(p *link.Program, s *link.Service, c *link.Class) bool {
	main := p.File(s.File)
	if main == nil || len(main.Classes) == 0 {
		return false
	}
	annotations := main.Classes[0].Annotations()
	packages := append(annotations.Find("SpringBootApplication").Strings("scanBasePackages"), annotations.Find("ComponentScan").Strings("value", "basePackages")...)
	if len(packages) == 0 {
		packages = []string{main.Facts.Package}
	}
	return slices.ContainsFunc(packages, func(pkg string) bool { return strings.HasPrefix(c.Name, p.Expand(s, pkg)+".") })
}

// instanceMethods returns the methods that run on an object of the class, the inherited ones too.
func instanceMethods(c *link.Class) []*link.Member {
	var methods []*link.Member
	for _, ancestor := range c.Ancestors() {
		if !ancestor.Class.InWorkspace() {
			continue
		}
		for _, m := range ancestor.Class.Members() {
			if m.Decl.Kind == facts.Method && !m.Has(facts.Static|facts.Generated) && (m.Class == c || c.Implementation(m) == m) {
				methods = append(methods, m)
			}
		}
	}
	return methods
}

// paramAnnotations returns those of a parameter, and of the same one in the methods that m overrides.
func paramAnnotations(m *link.Member, i int) link.Annotations {
	annotations := m.ParamAnnotations(i)
	for _, overridden := range m.Overrides() {
		annotations = append(annotations, overridden.ParamAnnotations(i)...)
	}
	return annotations
}

// paramType returns a parameter's type as the class, which may bind its type variable, sees it.
func paramType(c *link.Class, m *link.Member, i int) *link.Type { return c.Type().ParamType(m, i) }

func isText(t *link.Type) bool {
	if element := t.Element(); element != nil {
		t = element
	}
	return t != nil && (t.Class.Decl.Kind == facts.Enum || !strings.Contains(t.Class.Name, ".") && t.Class.Name == strings.ToLower(t.Class.Name) ||
		t.Is("String", "Number", "Integer", "Long", "Boolean", "UUID", "BigDecimal", "LocalDate", "LocalDateTime", "Date"))
}
