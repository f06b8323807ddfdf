package query

import (
	"cmp"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/link"
)

// ServiceMap is the system at the level of services.
type ServiceMap struct {
	Services []Service `json:"services"`
	Links    []Link    `json:"links"`
	// External holds the calls to hosts outside the workspace.
	External []Link            `json:"external"`
	Unknowns []graphdb.Unknown `json:"unknowns"`
}

// Service is one deployed program.
type Service struct {
	Name      string   `json:"name"`
	Dir       string   `json:"dir"`
	Endpoints []string `json:"endpoints"`
}

// Link is one operation by which a service depends on another. From is the caller, producer or writer.
type Link struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Via is http, grpc, dubbo, message, table or gateway.
	Via       string `json:"via"`
	Operation string `json:"operation"`
	// Node is the id of the operation.
	Node     string  `json:"node"`
	Evidence []Proof `json:"evidence"`
}

// Proof is a line that proves a link.
type Proof struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// maxProofs bounds the lines given for one side of a link.
const maxProofs = 20

// Services returns the map of a state. Test code makes no link.
func Services(p *link.Program) ServiceMap {
	graph := p.State().Graph()
	m := mapper{program: p, nodes: map[string]graphdb.Node{}, uses: map[string]map[graphdb.EdgeType]users{}}
	endpoints := map[string][]string{}
	for _, n := range graph.NodesOfType(graphdb.Endpoint, graphdb.RPC, graphdb.External, graphdb.Topic, graphdb.Table, graphdb.Service) {
		if m.nodes[n.ID] = n; n.Type == graphdb.Endpoint || n.Type == graphdb.RPC {
			endpoints[n.Service] = append(endpoints[n.Service], n.Name)
		}
	}
	for _, e := range graph.EdgesOfType(graphdb.Requests, graphdb.Routes, graphdb.Observed, graphdb.Publishes, graphdb.Consumes, graphdb.Reads, graphdb.Writes) {
		m.use(e)
	}
	result := ServiceMap{Services: []Service{}, Links: []Link{}, External: []Link{}, Unknowns: []graphdb.Unknown{}}
	for _, s := range p.Project().Services {
		result.Services = append(result.Services, Service{s.Name, s.Dir, append([]string{}, slices.Sorted(slices.Values(endpoints[s.Name]))...)})
	}
	for id := range m.uses {
		if n := m.nodes[id]; n.Type == graphdb.External {
			result.External = append(result.External, m.links(n)...)
		} else {
			result.Links = append(result.Links, m.links(n)...)
		}
	}
	for _, links := range [][]Link{result.Links, result.External} {
		slices.SortFunc(links, func(a, b Link) int {
			return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(a.Via, b.Via), cmp.Compare(a.Operation, b.Operation), cmp.Compare(a.Node, b.Node))
		})
	}
	for _, u := range graph.Unknowns() {
		if !link.IsTestPath(u.File) {
			result.Unknowns = append(result.Unknowns, u)
		}
	}
	return result
}

// users holds, for each service, where it uses an operation in some way.
type users map[string][]Proof

type mapper struct {
	program *link.Program
	nodes   map[string]graphdb.Node
	uses    map[string]map[graphdb.EdgeType]users
}

func (m *mapper) use(e graphdb.Edge) {
	if _, ok := m.nodes[e.To]; !ok || link.IsTestPath(e.File) {
		return
	}
	if m.uses[e.To] == nil {
		m.uses[e.To] = map[graphdb.EdgeType]users{}
	}
	way := e.Type
	if way == graphdb.Observed {
		way = graphdb.Requests
	}
	if m.uses[e.To][way] == nil {
		m.uses[e.To][way] = users{}
	}
	for _, service := range ServicesOfEdge(m.program, e) {
		if proofs, proof := m.uses[e.To][way][service], (Proof{e.File, e.Line}); len(proofs) < maxProofs && !slices.Contains(proofs, proof) {
			m.uses[e.To][way][service] = append(proofs, proof)
		}
	}
}

// ServicesOfEdge names the services on whose behalf an edge leaves its node. For a library's code,
// these are the ones whose configuration leads there, or else those that run it.
func ServicesOfEdge(p *link.Program, e graphdb.Edge) (names []string) {
	if name, ok := strings.CutPrefix(e.From, link.ServiceID("")); ok {
		return []string{name}
	}
	if module := p.Project().ModuleOf(e.File); len(module.Services) == 1 && strings.HasPrefix(e.From, "code://"+module.Name+"/") {
		return module.Services
	}
	for _, port := range p.Ports(e.From) {
		if port.Node == e.To && port.Service != "" && port.Role != link.Serves && !slices.Contains(names, port.Service) {
			names = append(names, port.Service)
		}
	}
	if m := p.Member(e.From); names == nil && m != nil {
		for _, s := range m.Runners() {
			names = append(names, s.Name)
		}
	}
	return names
}

func (m *mapper) links(n graphdb.Node) (links []Link) {
	join := func(via string, from, to users) {
		for source, proofs := range from {
			for target, more := range to {
				if source != target && target != "" {
					links = append(links, Link{source, target, via, n.Name, n.ID, slices.Concat(proofs, more)})
				}
			}
		}
	}
	uses := m.uses[n.ID]
	switch n.Type {
	case graphdb.Service:
		n.Name = "*" // a route to paths that only a library serves
		join("gateway", uses[graphdb.Routes], users{n.Service: nil})
	case graphdb.Topic:
		join("message", uses[graphdb.Publishes], uses[graphdb.Consumes])
	case graphdb.Table:
		others := users{}
		for _, way := range []graphdb.EdgeType{graphdb.Writes, graphdb.Reads} {
			for service, proofs := range uses[way] {
				others[service] = proofs
			}
		}
		join("table", uses[graphdb.Writes], others)
	case graphdb.External:
		join("http", uses[graphdb.Requests], users{n.Name: nil})
		join("gateway", uses[graphdb.Routes], users{n.Name: nil})
	default:
		via, _, _ := strings.Cut(n.ID, ":")
		join(via, uses[graphdb.Requests], users{n.Service: nil})
		join("gateway", uses[graphdb.Routes], users{n.Service: nil})
	}
	return links
}
