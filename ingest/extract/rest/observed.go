package rest

import (
	"slices"

	"bizguard/ingest/link"
)

const observedVia = "observed"

func observedKey(s *link.Service) string { return "http observed from " + s.Name }

// Observation returns the port by which a trace tells, in the Link stage, of a request that a
// service made. code is the CLASS.METHOD that made it, or empty.
func Observation(from *link.Service, verb, url, code string, line int) link.Port {
	return link.Port{Role: link.Declares, Via: observedVia, Keys: []string{observedKey(from)}, Service: from.Name, Line: line,
		Verb: verb, Address: url, Attributes: map[string]string{"code": code}}
}

// ServicesNamed returns the services that go by a name, in their settings or on the network.
func ServicesNamed(p *link.Program, name string) []*link.Service {
	if name == "" {
		return nil
	}
	return resolver{Program: p}.named(name)
}

// Reached returns the endpoints that a whole URL leads to, or else its host if that is outside the workspace.
func Reached(p *link.Program, from *link.Service, verb, url string) (endpoints []string, outside string) {
	d := resolver{p, from}.follow(verb, parseAddress(url), 0)
	for _, e := range d.endpoints {
		endpoints = append(endpoints, e.Node)
	}
	if d.external {
		outside = d.host
	}
	return endpoints, outside
}

// observed settles a destination whose host is unknown by the service's traces: with the calls that
// fit what is known of the path, or if nothing is, that the same method made.
func (r resolver) observed(verb string, d destination, in *link.Member) destination {
	if d.settled() || d.service != nil || r.from == nil {
		return d
	}
	particular := len(parsePattern(d.path).literals()) > 0
	for _, seen := range r.Ports(observedKey(r.from)) {
		if verb != AnyVerb && verb != seen.Verb || !particular && seen.Attributes["code"] != in.Class.Name+"."+in.Name {
			continue
		}
		for _, e := range r.follow(seen.Verb, parseAddress(seen.Address), 0).endpoints {
			fits := !particular || mostSpecific([]endpoint{{e, parsePattern(e.Address)}}, verb, d.path) != nil
			if fits && !slices.Contains(d.endpoints, e) {
				d.endpoints = append(d.endpoints, e)
			}
		}
	}
	return d
}
