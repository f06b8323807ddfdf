package rest

import (
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// MockRequests links a test to the endpoints that it calls through MockMvc. It leaves no port, so a test is never a client.
var MockRequests = link.Extractor{Name: "mock-mvc", Link: noteMockRequests, Join: joinMockRequests}

func noteMockRequests(u *link.Unit) {
	if usesMockMvc(u.File) {
		u.Revisit()
	}
}

func usesMockMvc(f *link.File) bool {
	return f.Test && slices.ContainsFunc(f.Facts.Imports, func(i facts.Import) bool { return strings.Contains(i.Name, "MockMvcRequestBuilders") })
}

func joinMockRequests(u *link.Unit) {
	if !usesMockMvc(u.File) {
		return
	}
	for _, b := range u.Bodies() {
		for _, call := range b.Calls {
			verb := strings.ToUpper(call.Text)
			if call.Op != facts.Call || len(call.Args()) == 0 || !slices.Contains(verbs, verb) || b.Target(call).InWorkspace() {
				continue
			}
			if receiver := call.Kids[0]; receiver.Op != facts.Nothing && !strings.HasSuffix(receiver.Dotted(), "MockMvcRequestBuilders") {
				continue
			}
			for _, url := range b.Strings(call.Args()[0]) {
				for _, endpoint := range mockedEndpoints(u, verb, parseAddress(url).path) {
					u.EdgeAt(b, call, graphdb.Requests, endpoint.Node, HTTP)
				}
			}
		}
	}
}

// mockedEndpoints adds the context path, which MockMvc's paths leave out.
func mockedEndpoints(u *link.Unit, verb, path string) (found []*link.Port) {
	for _, s := range u.File.Services() {
		r := resolver{u.Program, s}
		found = append(found, mostSpecific(r.endpointsOf(s), verb, joinPath(r.Expand(s, servletRoot), path))...)
	}
	return found
}
