package rest

import (
	"cmp"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// A proxy is an interface that a framework implements by sending requests: Feign's, Spring's
// @HttpExchange, MicroProfile's or Retrofit's. Its calls are the requests, so one in a shared
// library links just the services that use it.

var proxyMappings = slices.Concat(springMappings, verbs, []string{"RequestLine"})

func isRegisteredClient(c *link.Class) bool {
	return c.IsInterface() && c.Annotations().Find("FeignClient", "ReactiveFeignClient", "RegisterRestClient") != nil
}

// proxyOf returns the interface that stands behind a call, or nil.
func proxyOf(b *link.Body, call *facts.Node) *link.Class {
	m := b.Target(call)
	if !m.InWorkspace() || !m.Has(facts.Abstract) || !m.Class.IsInterface() || b.Receiver(call) == nil {
		return nil
	}
	mapping, receiver := m.Inherited(proxyMappings...), b.Receiver(call).Class
	if mapping == nil || !receiver.IsInterface() {
		return nil
	}
	if isRegisteredClient(receiver) {
		return receiver
	}
	caller, implemented := b.Class.File.Module, false
	for _, sub := range receiver.Subtypes() {
		if module := sub.File.Module; !sub.File.Test && (caller.Sees(module) || caller.Service == "") {
			if isRegisteredClient(sub) {
				return sub
			}
			implemented = implemented || !sub.IsInterface() && sub.Annotations().Find("RestController", "Controller") != nil
		}
	}
	if implemented {
		return nil
	}
	return receiver
}

func isProxyCall(b *link.Body, call *facts.Node) bool { return proxyOf(b, call) != nil }

func readProxyCall(b *link.Body, call *facts.Node) []request {
	c := proxyOf(b, call)
	r := proxyRequest(c, b.Target(call))
	var bases []string
	switch {
	case call.Op == facts.Call && len(call.Args()) > 0 && b.Target(call).ParamTypes()[0].Is("URI"):
		bases = b.Strings(call.Args()[0])
	case isRegisteredClient(c):
		bases = []string{registeredBase(c)}
	case serviceGroup(b.Class, c) != "":
		group := serviceGroup(b.Class, c)
		bases = []string{"${spring.http.serviceclient." + group + ".base-url:http://" + group + "}"}
	default:
		bases = b.Addresses(call.Kids[0])
	}
	return []request{r.at(bases...)}
}

// serviceGroup returns the group under which @ImportHttpServices registers an interface for a caller, or "".
func serviceGroup(caller, c *link.Class) string {
	p := c.Program()
	for _, path := range slices.Sorted(slices.Values(p.PathsUsing("ImportHttpServices"))) {
		if link.IsTestPath(path) || !caller.File.Module.Sees(p.Project().ModuleOf(path)) {
			continue
		}
		for _, configuration := range p.File(path).Classes {
			for _, a := range configuration.Annotations() {
				listed := slices.ContainsFunc(a.Types("types", "value"), func(t *link.Type) bool { return t != nil && t.Class == c })
				scanned := slices.ContainsFunc(a.Strings("basePackages"), func(pkg string) bool { return strings.HasPrefix(c.Name, pkg+".") })
				if a.Class.Is("ImportHttpServices") && (listed || scanned) {
					return cmp.Or(a.Text("group"), "default")
				}
			}
		}
	}
	return ""
}

func (r request) at(bases ...string) request {
	paths := r.paths
	r.paths = nil
	for _, base := range orEmpty(bases) {
		for _, path := range paths {
			if base != "" || !strings.HasPrefix(path, "${") && !strings.Contains(path, "://") {
				path = base + "/" + path
			}
			r.paths = append(r.paths, path)
		}
	}
	return r
}

func proxyRequest(c *link.Class, m *link.Member) request {
	r := request{declared: m}
	var ok bool
	if r.operation, ok = springOperation(c, m, true); ok {
		r.hint = c.Annotations().Find("FeignClient", "ReactiveFeignClient").Text("name", "value", "serviceId")
		return r
	}
	if line := m.Inherited("RequestLine"); line != nil {
		verb, path, _ := strings.Cut(strings.TrimSpace(line.Text("value")), " ")
		r.operation = operation{verbs: []string{verb}, paths: []string{strings.TrimSpace(path)}, response: ref(c.Type().MemberType(m))}
		r.bodyParam(c, m, func(a link.Annotations) bool { return a.Find("Param", "QueryMap", "HeaderMap") == nil })
		return r
	}
	r.operation, _ = jaxrsOperation(c, m, c.Inherited(jaxrsPath...).Text("value"))
	r.hint = c.Annotations().Find("RegisterRestClient").Text("configKey")
	if path := m.Inherited(verbs...).Text("value"); path != "" { // Retrofit's
		r.paths, r.request = []string{path}, nil
		r.bodyParam(c, m, func(a link.Annotations) bool { return a.Find("Body") != nil })
	}
	return r
}

func (r *request) bodyParam(c *link.Class, m *link.Member, isBody func(link.Annotations) bool) {
	for i := range m.Decl.Params {
		if isBody(paramAnnotations(m, i)) {
			r.request = ref(paramType(c, m, i))
		}
	}
}

// registeredBase writes as one placeholder all the places that a client's URL may come from.
func registeredBase(c *link.Class) string {
	if a := c.Annotations().Find("RegisterRestClient"); a != nil {
		base := cmp.Or(a.Text("baseUri"), link.Hole)
		for _, name := range []string{a.Text("configKey"), c.Simple, c.Name} {
			for _, key := range []string{"%/mp-rest/uri", "%/mp-rest/url", "quarkus.rest-client.%.uri", "quarkus.rest-client.%.url"} {
				if name != "" {
					base = "${" + strings.Replace(key, "%", name, 1) + ":" + base + "}"
				}
			}
		}
		return base
	}
	a := c.Annotations().Find("FeignClient", "ReactiveFeignClient")
	name := a.Text("name", "value", "serviceId")
	base := cmp.Or(a.Text("url"), "${spring.cloud.openfeign.client.config."+cmp.Or(a.Text("contextId"), name)+".url:http://"+name+"}")
	return base + "/" + a.Text("path")
}

// joinUncalled links the methods that a service's own client declares and no code is seen to call.
func joinUncalled(u *link.Unit, c *link.Class) {
	services := c.File.Services()
	if !isRegisteredClient(c) || len(services) != 1 || services[0].Dir != c.File.Module.Dir {
		return
	}
	for _, m := range instanceMethods(c) {
		called := func(e graphdb.Edge) bool {
			return e.Type == graphdb.Calls && !link.IsTestPath(e.File) && c.File.Module.Dir == u.Program.Project().ModuleOf(e.File).Dir
		}
		if m.Class == c && m.Has(facts.Abstract) && m.Inherited(proxyMappings...) != nil && !slices.ContainsFunc(u.Program.Sources(m.ID()), called) {
			r := proxyRequest(c, m).at(registeredBase(c))
			r.send(u, place{member: m, line: m.Line()}, r.verbs, r.paths)
		}
	}
}
