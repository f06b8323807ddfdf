package rest

import (
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// request is one place in the code that sends HTTP. Its operation's paths are whole URLs, where
// annotations give them; otherwise url does, and verb too if verbs is empty.
type request struct {
	operation
	url, verb *facts.Node
	// bases are the client's own addresses, against which url is resolved.
	bases []string
	// hint is the name that the code gives to the other side.
	hint string
	// declared is the interface method that is called, if the client is one.
	declared *link.Member
}

// client recognises the calls of one library. detects is cheap and evaluates nothing.
type client struct {
	detects func(*link.Body, *facts.Node) bool
	read    func(*link.Body, *facts.Node) []request
}

var clients = []client{
	{isRestTemplateCall, readRestTemplateCall},
	{isFluentCall, readFluentCall},
	{isPlainCall, readPlainCall},
	{isProxyCall, readProxyCall},
	{isGeneratedCall, readGeneratedCall},
}

func noteClients(u *link.Unit) {
	if !isSource(u.File) {
		return
	}
	if slices.ContainsFunc(u.File.Classes, isRegisteredClient) {
		u.Revisit()
	}
	for _, b := range u.Bodies() {
		for _, call := range b.Calls {
			if isSOAPCall(b, call) {
				u.Unknown(graphdb.Unknown{Code: SOAPCall, Line: call.Line, Node: b.Member.ID(), Message: "a SOAP call is not followed",
					Remedy: "Declare the call under edges in .bizguard/catalog.yaml."})
			} else if slices.ContainsFunc(clients, func(c client) bool { return c.detects(b, call) }) {
				u.RevisitBody(b)
			}
		}
	}
}

func isSOAPCall(b *link.Body, call *facts.Node) bool {
	return call.Op == facts.Call && !b.Target(call).InWorkspace() && (call.Text == "marshalSendAndReceive" || strings.HasPrefix(call.Text, "sendSourceAndReceive"))
}

func joinClients(u *link.Unit) {
	if !isSource(u.File) {
		return
	}
	for _, c := range u.File.Classes {
		joinUncalled(u, c)
	}
	for _, b := range u.RevisitedBodies() {
		for _, call := range b.Calls {
			if at := slices.IndexFunc(clients, func(c client) bool { return c.detects(b, call) }); at >= 0 {
				for _, r := range clients[at].read(b, call) {
					r.join(u, b, call)
				}
			}
		}
	}
}

// place is the code that a request is put down to.
type place struct {
	member     *link.Member
	line, site int
}

// join evaluates the request. Where its URL comes from parameters, each caller is a place of its own.
func (r request) join(u *link.Unit, b *link.Body, call *facts.Node) {
	here := place{b.Member, call.Line, call.ID}
	if r.url == nil {
		r.send(u, here, r.verbs, r.paths)
		return
	}
	whole := func(value string) (urls []string) {
		for _, base := range orEmpty(r.bases) {
			urls = append(urls, link.JoinURL(base, value))
		}
		return urls
	}
	settled := func(value string) bool {
		return slices.ContainsFunc(runners(b.Member), func(s *link.Service) bool {
			return resolver{u.Program, s}.resolve(AnyVerb, whole(value)[0], "")[0].settled()
		})
	}
	verbsAt := map[*facts.Node][]string{}
	if r.verb != nil {
		for _, o := range b.StringsByCaller(call, r.verb, func(verb string) bool { return verb != link.Hole }) {
			verbsAt[o.Site] = append(verbsAt[o.Site], o.Value)
			r.verbs = append(r.verbs, o.Value)
		}
	}
	origins := b.StringsByCaller(call, r.url, settled)
	if len(origins) == 0 {
		origins = []link.Origin{{Value: link.Hole, Body: b, Site: call}}
	}
	for len(origins) > 0 {
		first, urls := origins[0], []string(nil)
		for ; len(origins) > 0 && origins[0].Site == first.Site; origins = origins[1:] {
			// An empty URL beside others is a variable's first value, which is never sent.
			if value := origins[0].Value; value != "" || len(origins) == 1 || origins[1].Site != first.Site {
				urls = append(urls, whole(value)...)
			}
		}
		verbs := verbsAt[first.Site]
		if verbs == nil {
			verbs = r.verbs
		}
		r.send(u, place{first.Body.Member, first.Site.Line, first.Site.ID}, verbs, urls)
	}
}

// runners gives a nil service for code that none runs, whose calls are still followed.
func runners(m *link.Member) []*link.Service {
	type key struct{ *link.Member }
	services := link.Memo(m.Class.Program(), key{m}, m.Runners)
	if len(services) == 0 {
		return []*link.Service{nil}
	}
	return services
}

func (r request) send(u *link.Unit, at place, written, urls []string) {
	var distinct []string
	for _, verb := range orEmpty(written) {
		if verb = strings.ToUpper(verb); !slices.Contains(verbs, verb) {
			verb = AnyVerb
		}
		if !slices.Contains(distinct, verb) {
			distinct = append(distinct, verb)
		}
	}
	out := sender{Unit: u, place: at, request: r, done: map[any]bool{}}
	for _, s := range runners(at.member) {
		for _, verb := range distinct {
			for _, url := range urls {
				for _, d := range (resolver{u.Program, s}).resolve(verb, url, r.hint) {
					out.emit(s, verb, resolver{u.Program, s}.observed(verb, d, at.member))
				}
				readsKeys(u, s, at, url)
			}
		}
	}
}

// sender emits each edge, port and unknown of one place once.
type sender struct {
	*link.Unit
	place
	request
	done map[any]bool
}

func (s sender) first(key any) bool {
	defer func() { s.done[key] = true }()
	return !s.done[key]
}

func (s sender) emit(from *link.Service, verb string, d destination) {
	file := s.member.Class.File.Path
	port := link.Port{Role: link.Requests, Via: HTTP, Method: s.member.ID(), File: file, Line: s.line, Site: s.site, Verb: verb, Address: d.String(),
		Request: s.operation.request, Response: s.response, Params: slices.Concat(s.params, d.params())}
	if from != nil {
		port.Service = from.Name
	}
	if s.declared != nil {
		port.Keys = []string{s.declared.ID()}
	}
	to := func(id string) {
		if port.Node = id; s.first([2]string{port.Service, id}) || id == "" && s.first([3]string{port.Service, verb, port.Address}) {
			s.Port(port)
		}
		if id != "" && s.first(id) {
			s.Edge(graphdb.Edge{From: port.Method, To: id, Type: graphdb.Requests, File: file, Line: s.line, Site: s.site, Detail: HTTP})
		}
	}
	switch {
	case d.endpoints != nil:
		for _, e := range d.endpoints {
			if !s.inProcess(from, e) {
				to(e.Node)
			}
		}
	case d.external:
		to(DeclareExternal(s.Unit, d.host, file, s.line))
	default:
		if unknown := d.unknown(verb, port.Method, file, s.line); s.first(unknown.Message) {
			s.Unknown(unknown)
		}
		to("")
	}
}

// inProcess holds where the service has the interface's own implementation, which is injected in the proxy's place.
func (s sender) inProcess(from *link.Service, e *link.Port) bool {
	if s.declared == nil || from == nil || !slices.Contains(from.Modules, s.Program.Project().ModuleOf(e.File).Dir) {
		return false
	}
	served := s.Program.Member(e.Method)
	return served != nil && slices.Contains(served.Overrides(), s.declared)
}

// DeclareExternal declares the node of a host outside the workspace, and returns its id.
func DeclareExternal(u *link.Unit, host, file string, line int) string {
	id := "external://" + host
	u.Node(graphdb.Node{ID: id, Type: graphdb.External, Name: host, File: file, Line: line})
	return id
}

func (d destination) unknown(verb, node, file string, line int) graphdb.Unknown {
	unknown := graphdb.Unknown{Code: UnresolvedURL, File: file, Line: line, Node: node, Detail: verb + " " + d.String(),
		Remedy: "Give the URL in a constant or in configuration, or declare the call under edges in .bizguard/catalog.yaml."}
	unknown.Message = "cannot tell where " + unknown.Detail + " goes"
	if first, _, _ := strings.Cut(d.path[1:], "/"); d.service != nil && !strings.Contains(first, link.Hole) {
		unknown.Code, unknown.Message = NoSuchEndpoint, d.service.Name+" has no endpoint for "+verb+" "+readable(d.path)
		unknown.Remedy = "Correct the method or path; if a library serves it, declare the call under edges in .bizguard/catalog.yaml."
	}
	return unknown
}

// definition follows a variable to the one expression that sets it.
func definition(b *link.Body, n *facts.Node) *facts.Node {
	if v := b.Variable(n); v != nil {
		if found := b.Definitions(v, n); len(found) == 1 && found[0] != nil {
			return found[0].Kids[len(found[0].Kids)-1]
		}
	}
	return n
}

// typeToken returns what a Class, a ParameterizedTypeReference or a GenericType stands for.
func typeToken(b *link.Body, n *facts.Node) *facts.TypeRef {
	return ref(b.TypeOf(n).As("Class", "ParameterizedTypeReference", "GenericType").Arg(0))
}

// payload returns the type of a body, which may be wrapped in an HttpEntity.
func payload(b *link.Body, n *facts.Node) *facts.TypeRef {
	t := b.TypeOf(n)
	if t.Is("HttpEntity") {
		if made := definition(b, n); made.Op == facts.New && len(made.Args()) > 0 {
			t = b.TypeOf(made.Args()[0])
		} else {
			t = t.Arg(0)
		}
	}
	if t.Is("null", "HttpHeaders", "Void") {
		return nil
	}
	return ref(t)
}
