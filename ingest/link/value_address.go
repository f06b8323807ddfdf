package link

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
)

// The value of a URL builder or of an HTTP client is the address that it holds so far. So
//
//	WebClient.create("http://stock").get().uri("/items/{id}", id)
//
// is "http://stock/items/{id}", and a client travels through fields, helpers and beans as a string does.

// addressHolders are parts of the names of the outside types that hold an address.
var addressHolders = []string{
	"UriComponents", "UriBuilder", "URIBuilder", "UriTemplate", "HttpUrl", "WebClient", "RestClient", "RestTemplate", "RestOperations",
	"HttpServiceProxyFactory", "RequestEntity", "Feign", "Retrofit",
	"DiscoveryClient", "EurekaClient", "LoadBalancerClient", "ServiceInstance", "InstanceInfo",
}

func (t *Type) holdsAddress() bool {
	if t == nil || t.Class.InWorkspace() {
		return false
	}
	name := t.Class.Name
	return t.IsJAXRSClient() || slices.ContainsFunc(addressHolders, func(part string) bool { return strings.Contains(name, part) })
}

// ChainType returns the type of the nearest known receiver in a chain of calls on outside types,
// which is all that can be said of a fluent interface's intermediate values. It may be nil.
func (b *Body) ChainType(n *facts.Node) *Type {
	for range maxSteps {
		v := b.Variable(n)
		switch t := b.TypeOf(n); {
		case t != nil:
			return t
		case n.Op == facts.Call && n.Kids[0].Op == facts.Nothing:
			return b.Receiver(n)
		case n.Op == facts.Call:
			n = n.Kids[0]
		case v != nil && v.Decl != nil && v.Decl.Kids[0].Op != facts.Nothing:
			n = v.Decl.Kids[0]
		default:
			return nil
		}
	}
	return nil
}

// Addresses is Strings for a client object, such as the proxy of an interface: the base URLs that it is built with.
func (b *Body) Addresses(n *facts.Node) []string {
	return (&evaluation{proxy: b.TypeOf(n)}).value(&frame{Body: b}, n)
}

func (e *evaluation) isClient(t *Type) bool {
	return t.holdsAddress() || t != nil && e.proxy != nil && (t.Class == e.proxy.Class || t.Var != nil)
}

// address evaluates a call on, or the making of, something that holds an address. It gives nil for any other call.
func (e *evaluation) address(f *frame, call *facts.Node) []string {
	receiver, args := call.Kids[0], call.Args()
	holder := f.TypeOf(call)
	if call.Op == facts.Call {
		if holder = f.ChainType(receiver); receiver.Op == facts.Nothing {
			holder = f.Receiver(call)
		}
	}
	if holder.Is("List") && holder.Arg(0).holdsAddress() && (call.Text == "get" || call.Text == "getFirst") {
		return e.value(f, receiver)
	}
	if !holder.holdsAddress() && !f.isURIBuilder(f.Variable(chainStart(call))) {
		return nil
	}
	if call.Op == facts.New || f.IsType(receiver) || receiver.Op == facts.Nothing {
		return e.firstAddress(f, call)
	}
	held := orUnknown(e.value(f, receiver))
	switch name := call.Text; {
	case name == "retrieve" || name == "getPort" || strings.HasPrefix(name, "exchangeTo") || strings.HasPrefix(name, "getMetadata"):
		return unknownValue
	case name == "getHost" || name == "getHostName" || name == "getIPAddr":
		return mapValues(held, func(url string) string { return strings.TrimPrefix(url, "http://") })
	case len(args) == 0:
		return held
	case holder.Is("RestTemplate", "RestOperations"):
		return unknownValue // a reply
	}
	return e.step(f, call, held)
}

// firstAddress evaluates a constructor or a static factory.
func (e *evaluation) firstAddress(f *frame, call *facts.Node) []string {
	if strings.HasPrefix(call.Text, "fromCurrent") {
		return unknownValue
	}
	for _, arg := range slices.Backward(call.Args()) {
		if call.Op != facts.New && call.Text != "method" {
			arg = call.Args()[0]
		}
		if t := f.ChainType(arg); t.Is("CharSequence", "URI", "URL") || t.holdsAddress() || call.Op == facts.Call && f.TypeOf(arg) == nil {
			return e.value(f, arg)
		}
	}
	return []string{""}
}

// step applies one call with arguments to the address held so far.
func (e *evaluation) step(f *frame, call *facts.Node, held []string) []string {
	args := call.Args()
	with := func(n *facts.Node, join func(held, value string) string) []string {
		var values []string
		for _, value := range orUnknown(e.value(f, n)) {
			values = either(values, mapValues(held, func(address string) string { return join(address, value) }))
		}
		return values
	}
	switch call.Text {
	case "baseUrl", "baseUri", "rootUri", "uriBuilderFactory", "uriTemplateHandler", "exchangeAdapter", "clientAdapter":
		return e.value(f, args[0])
	case "target":
		return e.value(f, args[len(args)-1])
	case "getInstances", "choose", "getApplication", "getNextServerFromEureka":
		return concatenate([]string{"http://"}, e.value(f, args[0]))
	case "uri":
		if args[0].Op == facts.Lambda {
			return mapPairs(held, orUnknown(e.outcomes(f, args[0].Kids[1], facts.Return)), JoinURL)
		}
		return with(args[0], JoinURL)
	case "path", "setPath", "addPathSegment", "addPathSegments", "pathSegment", "segment":
		for _, arg := range args {
			held = with(arg, func(address, segment string) string {
				return appendPath(address, segment, call.Text != "path" || f.isJAXRS(call))
			})
		}
	case "host", "setHost":
		return with(args[0], func(address, host string) string { return "http://" + host + address })
	case "port", "setPort":
		return with(args[0], func(address, port string) string {
			host, path, _ := strings.Cut(strings.TrimPrefix(address, "http://"), "/")
			return "http://" + host + ":" + port + "/" + path
		})
	case "queryParam", "queryParamIfPresent", "addParameter", "addQueryParameter":
		return with(args[0], func(address, name string) string { return addQuery(address, name+"=") })
	case "queryParams", "query":
		return mapValues(held, func(address string) string { return addQuery(address, Hole) })
	}
	return held
}

func chainStart(n *facts.Node) *facts.Node {
	for n.Op == facts.Call {
		n = n.Kids[0]
	}
	return n
}

// isURIBuilder holds for the parameter of uri(builder -> ...).
func (f *frame) isURIBuilder(v *Variable) bool {
	if v == nil || v.Decl == nil || f.Parent(v.Decl).Op != facts.List {
		return false
	}
	call := f.Parent(f.Parent(f.Parent(v.Decl)))
	return call != nil && call.Op == facts.Call && call.Text == "uri"
}

// extended applies the statements before a node that change a builder in place.
func (e *evaluation) extended(f *frame, v *Variable, at *facts.Node, values []string) []string {
	for _, call := range f.Calls {
		statement := f.Parent(call)
		if call.Op != facts.Call || statement == nil || statement.Op != facts.Block || len(call.Args()) == 0 || call.Kids[0].ID >= at.ID || f.Variable(call.Kids[0]) != v {
			continue
		}
		if next := e.step(f, call, values); strings.Contains(call.Text, "Param") || v.Decl != nil && statement == f.Parent(v.Decl) {
			values = next
		} else {
			values = either(values, next)
		}
	}
	return values
}

func (f *frame) isJAXRS(call *facts.Node) bool {
	t := f.ChainType(call.Kids[0])
	return t.IsJAXRSClient() || t != nil && strings.Contains(t.Class.Name, ".ws.rs.")
}

// IsJAXRSClient reports whether the type is part of the client API of JAX-RS, however it is imported.
func (t *Type) IsJAXRSClient() bool {
	return t != nil && !t.Class.InWorkspace() && (strings.Contains(t.Class.Name, ".ws.rs.client.") ||
		t.Class.Is("WebTarget", "ClientBuilder", "jakarta.ws.rs.client.Client", "javax.ws.rs.client.Client"))
}

func mapPairs(left, right []string, join func(a, b string) string) []string {
	var values []string
	for _, b := range right {
		values = either(values, mapValues(left, func(a string) string { return join(a, b) }))
	}
	return values
}

// JoinURL resolves a reference against a client's base. One that does not start with a path is taken to be whole.
func JoinURL(base, reference string) string {
	whole := strings.Contains(reference, "://") || strings.HasPrefix(reference, "${")
	if base == "" || whole && (strings.Contains(reference, "://") || base == Hole) {
		return reference
	}
	if whole || strings.HasPrefix(reference, Hole) {
		return base + reference // if the reference turns out to have a host, its reader keeps the last
	}
	return appendPath(base, reference, !strings.HasPrefix(reference, "?"))
}

func appendPath(address, more string, separate bool) string {
	path, query, hasQuery := strings.Cut(address, "?")
	if separate && more != "" || strings.HasPrefix(more, "/") {
		path, more = strings.TrimSuffix(path, "/"), "/"+strings.TrimPrefix(more, "/")
	}
	if hasQuery {
		return addQuery(path+more, query)
	}
	return path + more
}

func addQuery(address, query string) string {
	if strings.Contains(address, "?") {
		return address + "&" + query
	}
	return address + "?" + query
}
