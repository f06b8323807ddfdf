package rest

import (
	"net/netip"
	"slices"
	"strings"

	"bizguard/ingest/format/build"
	"bizguard/ingest/link"
)

// destination is where one URL leads: to endpoints, to an external host, or to neither.
type destination struct {
	address
	endpoints []*link.Port
	external  bool
	// service is set where the host is a service's, whether or not the path is.
	service *link.Service
}

// settled holds where knowing more of the URL would not change where it leads.
func (d destination) settled() bool { return d.endpoints != nil || d.external }

// resolver finds destinations for the code of one service, which is nil for a library that none uses.
type resolver struct {
	*link.Program
	from *link.Service
}

// resolve follows a URL with placeholders in each of the service's environments, and keeps the best
// kind of answer. hint is a name that the code gives to the other side.
func (r resolver) resolve(verb, url, hint string) []destination {
	var all []destination
	for _, expanded := range r.ExpandAll(r.from, url) {
		all = append(all, r.follow(verb, parseAddress(expanded), 0))
	}
	// Where only the deployment gives the host, a key or client named after a service says which it is.
	if !slices.ContainsFunc(all, destination.settled) {
		for i, d := range all {
			for _, s := range r.hinted(url, hint) {
				if found := r.serving(s, verb, d.path); found != nil {
					all[i].endpoints, all[i].service = found, s
				}
			}
		}
	}
	for _, better := range []func(destination) bool{
		func(d destination) bool { return d.endpoints != nil },
		func(d destination) bool { return d.service != nil },
		func(d destination) bool { return d.external },
	} {
		if slices.ContainsFunc(all, better) {
			return slices.DeleteFunc(all, func(d destination) bool { return !better(d) })
		}
	}
	return all[:1]
}

// maxHops bounds a path through gateways.
const maxHops = 3

func (r resolver) follow(verb string, a address, hops int) destination {
	d := destination{address: a}
	services, certain := r.hosted(a)
	for _, s := range services {
		found := r.serving(s, verb, a.path)
		if found == nil && hops < maxHops {
			found = r.forwarded(s, verb, a.path, hops)
		}
		if found != nil || certain {
			d.endpoints, d.service = found, s
		}
		if found != nil {
			return d
		}
	}
	if d.service != nil || a.host == "" || strings.Contains(a.host, link.Hole) {
		return d
	}
	for _, instance := range r.instances(a.host) {
		if instance.path = a.path; hops < maxHops && instance.host != a.host {
			if found := r.follow(verb, instance, hops+1); found.service != nil {
				return found
			}
		}
	}
	if isPrivate(a.host) {
		d.endpoints = r.servingAnywhere(verb, a.path)
	}
	d.external = d.endpoints == nil && !isLoopback(a.host)
	return d
}

// instances returns the addresses that the settings of a client-side load balancer give to a name.
func (r resolver) instances(name string) (addresses []address) {
	const lists = "${%.ribbon.listOfServers:${spring.cloud.discovery.client.simple.instances.%[0].uri:" +
		"${quarkus.stork.%.service-discovery.application:${quarkus.stork.%.service-discovery.address-list:}}}}"
	for _, list := range r.ExpandAll(r.from, strings.ReplaceAll(lists, "%", name)) {
		if first, _, _ := strings.Cut(list, ","); first != "" {
			addresses = append(addresses, parseAddress("http://"+first))
		}
	}
	return addresses
}

// hosted returns the services that an address may mean, nearest first, and whether it must mean one of them.
func (r resolver) hosted(a address) (services []*link.Service, certain bool) {
	label, domain, _ := strings.Cut(a.host, ".")
	switch {
	case a.host == "" || strings.Contains(label, link.Hole):
		return nil, false
	case isLoopback(a.host):
		return r.nearestFirst(r.listening(a.port)), false
	case r.named(a.host) != nil:
		return r.nearestFirst(r.named(a.host)), true
	case isPrivate(a.host) || !strings.Contains(domain, ".") && !isTopLevel(domain) || strings.Contains(domain, link.Hole):
		return r.nearestFirst(r.named(label)), strings.Contains("."+domain+".", ".svc.")
	}
	return nil, false
}

func (r resolver) nearestFirst(services []*link.Service) []*link.Service {
	if len(services) < 2 || r.from == nil {
		return services
	}
	return slices.SortedStableFunc(slices.Values(services), func(a, b *link.Service) int {
		return build.SharedFolders(r.from.Dir, b.Dir) - build.SharedFolders(r.from.Dir, a.Dir)
	})
}

// named returns the services that a host name belongs to. Deployments are read only if no service's own name does.
func (r resolver) named(host string) []*link.Service {
	type key string
	return link.Memo(r.Program, key(host), func() []*link.Service {
		for _, has := range []func(*link.Service) bool{
			func(s *link.Service) bool { return strings.EqualFold(s.Name, host) },
			func(s *link.Service) bool {
				return slices.Contains(r.Project().Aliases(s), host) || strings.EqualFold(r.Expand(s, "${spring.application.name:${quarkus.application.name:}}"), host) ||
					slices.ContainsFunc(r.Deployments(s), func(d link.Deployment) bool { return slices.Contains(d.Hosts, host) })
			},
		} {
			if found := r.servicesWhere(has); found != nil {
				return found
			}
		}
		return nil
	})
}

// Ports returns those that a service listens on, in all its environments.
func Ports(p *link.Program, s *link.Service) []string {
	return p.ExpandAll(s, "${server.port:${quarkus.http.port:8080}}")
}

// Registered returns the name under which a registry knows a service, or "" if it uses none.
func Registered(p *link.Program, s *link.Service) string {
	if !slices.ContainsFunc(p.Project().Modules, func(m *link.Module) bool {
		return slices.Contains(s.Modules, m.Dir) && (p.Uses(m, "eureka") || p.Uses(m, "-discovery"))
	}) {
		return ""
	}
	return p.Expand(s, "${spring.cloud.nacos.discovery.service:${spring.cloud.consul.discovery.service-name:${spring.application.name:}}}")
}

func (r resolver) listening(port string) []*link.Service {
	type key string
	return link.Memo(r.Program, key(port), func() []*link.Service {
		return r.servicesWhere(func(s *link.Service) bool {
			return slices.Contains(Ports(r.Program, s), port) ||
				slices.ContainsFunc(r.Deployments(s), func(d link.Deployment) bool { return slices.Contains(d.Ports, port) })
		})
	})
}

func (r resolver) servicesWhere(holds func(*link.Service) bool) []*link.Service {
	var found []*link.Service
	for _, s := range r.Project().Services {
		if holds(s) {
			found = append(found, s)
		}
	}
	return found
}

// hinted returns the service that the hint names, or that the key at the start of the URL is named after.
func (r resolver) hinted(url, hint string) []*link.Service {
	if named := r.named(strings.ToLower(r.Expand(r.from, hint))); hint != "" && named != nil {
		return named
	}
	before, key, _, _, found := link.CutPlaceholder(url)
	if !found || strings.Contains(strings.TrimSuffix(before, "//"), "/") {
		return nil
	}
	keyWords := " " + strings.Join(words(key+" "+hint), " ") + " "
	return r.servicesWhere(func(s *link.Service) bool {
		name := slices.DeleteFunc(words(s.Name), func(word string) bool { return word == "service" || word == "server" || word == "api" })
		return len(name) > 0 && strings.Contains(keyWords, " "+strings.Join(name, " ")+" ")
	})
}

func words(name string) []string {
	return strings.FieldsFunc(kebab(name), func(r rune) bool { return strings.ContainsRune(`.-_/" `, r) })
}

// serving returns the most specific of a service's endpoints that take a request.
func (r resolver) serving(s *link.Service, verb, path string) []*link.Port {
	ports := r.endpointsOf(s)
	if found := mostSpecific(ports, verb, path); found != nil {
		return found
	}
	// The service's other environments may have another context path.
	usual := joinPath(r.Expand(s, servletRoot))
	for _, root := range r.ExpandAll(s, servletRoot) {
		if rest, ok := strings.CutPrefix(path+"/", strings.TrimSuffix(joinPath(root), "/")+"/"); ok && joinPath(root) != usual {
			if found := mostSpecific(ports, verb, joinPath(usual, rest)); found != nil {
				return found
			}
		}
	}
	return nil
}

type endpoint struct {
	*link.Port
	pattern pattern
}

func (r resolver) endpointsOf(s *link.Service) []endpoint { return r.endpoints(serviceKey(s.Name)) }

func (r resolver) endpoints(portKey string) []endpoint {
	type key string
	return link.Memo(r.Program, key(portKey), func() []endpoint {
		var found []endpoint
		for _, port := range r.Ports(portKey) {
			if port.Role == link.Serves {
				found = append(found, endpoint{port, parsePattern(port.Address)})
			}
		}
		return found
	})
}

// servingAnywhere stands in for a reverse proxy that the workspace does not describe: it finds the
// one service that serves a path, if the path is too particular to fit by chance.
func (r resolver) servingAnywhere(verb, path string) []*link.Port {
	var candidates []endpoint
	for _, word := range parsePattern(path).literals() {
		for _, e := range r.endpoints(wordKey(word)) {
			if len(e.pattern.literals()) >= 2 {
				candidates = append(candidates, e)
			}
		}
	}
	found := mostSpecific(candidates, verb, path)
	if slices.ContainsFunc(found, func(p *link.Port) bool { return p.Method != found[0].Method }) {
		return nil
	}
	// Of the services that package one handler, its own is meant.
	if home := slices.IndexFunc(found, func(p *link.Port) bool { return r.Project().ModuleOf(p.File).Service == p.Service }); home >= 0 {
		return found[home : home+1]
	}
	return found
}

func mostSpecific(endpoints []endpoint, verb, path string) []*link.Port {
	request := parsePattern(path)
	if len(request) == 1 && request[0] == link.Hole && !strings.Contains(path, "{") {
		return nil // nothing of the path is known
	}
	var best []*link.Port
	most := 0
	for _, e := range endpoints {
		specificity, ok := e.pattern.accepts(request)
		if !ok || verb != e.Verb && verb != AnyVerb && e.Verb != AnyVerb {
			continue
		}
		if best == nil || specificity > most {
			best, most = nil, specificity
		}
		if specificity == most && !slices.ContainsFunc(best, func(p *link.Port) bool { return p.Node == e.Node }) {
			best = append(best, e.Port)
		}
	}
	// What is appended to the last word may be a query.
	if known, ok := strings.CutSuffix(path, link.Hole); ok && best == nil && !strings.HasSuffix(known, "/") {
		return mostSpecific(endpoints, verb, known)
	}
	return best
}

func isLoopback(host string) bool {
	return host == "localhost" || host == "0.0.0.0" || host == "host.docker.internal" || strings.HasPrefix(host, "127.")
}

// isPrivate holds for a host that can only be on the system's own network.
func isPrivate(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsPrivate() || ip.IsLoopback()
	}
	dot := strings.LastIndexByte(host, '.')
	return dot < 0 || slices.Contains([]string{"local", "internal", "svc", "lan", "consul", "localhost"}, host[dot+1:])
}

// isTopLevel tells a domain such as com from a Kubernetes namespace.
func isTopLevel(label string) bool { return len(label) <= 3 && label != "dev" }
