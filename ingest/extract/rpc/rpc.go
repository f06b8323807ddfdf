// Package rpc finds gRPC and Dubbo methods and the calls that are made to them.
//
// Link declares each served method, with a port that Serves. Join gives each call a port that
// Requests, and an edge to each method that it may reach, or else an unknown. A port's Address is
// SERVICE/METHOD, as in shop.Orders/Pay.
//
// Not modelled: gRPC calls made without a stub.
package rpc

import (
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// Protocols of ports, which are also the Detail of edges.
const (
	GRPC  = "grpc"
	Dubbo = "dubbo"
)

// UnresolvedRPC is the code of an unknown for a call that no service of the workspace serves. Detail is its address.
const UnresolvedRPC = "UNRESOLVED_RPC"

// The extractors.
var (
	GRPCServices  = link.Extractor{Name: "grpc", Link: linkGRPC, Join: joinGRPC}
	DubboServices = link.Extractor{Name: "dubbo", Link: linkDubbo, Join: joinDubbo}
)

// method is one remote method, as either side sees it.
type method struct {
	via, address      string
	request, response *link.Type
	attributes        map[string]string
}

// key is the same for a name in a .proto file and in the Java that is made from it.
func (m method) key() string {
	if m.via == GRPC {
		return "grpc method " + loose(facts.Simple(m.address))
	}
	return m.via + " method " + m.address
}

func loose(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func (m method) port(role link.Role, in *link.Member, line int) link.Port {
	port := link.Port{Role: role, Via: m.via, Method: in.ID(), File: in.Class.File.Path, Line: line, Address: m.address, Attributes: m.attributes}
	if m.request != nil {
		port.Request = m.request.Ref()
	}
	if m.response != nil {
		port.Response = m.response.Ref()
	}
	return port
}

// serve declares the method in a service.
func (m method) serve(u *link.Unit, s *link.Service, handler *link.Member) {
	port := m.port(link.Serves, handler, handler.Line())
	port.Node, port.Service, port.Keys = m.via+"://"+s.Name+"/"+m.address, s.Name, []string{m.key()}
	u.Port(port)
	u.Node(graphdb.Node{ID: port.Node, Type: graphdb.RPC, Name: m.address, Service: s.Name, File: port.File, Line: port.Line})
	u.Edge(graphdb.Edge{From: port.Node, To: port.Method, Type: graphdb.HandledBy, File: port.File, Line: port.Line})
	u.Edge(graphdb.Edge{From: s.ID(), To: port.Node, Type: graphdb.Contains, File: port.File, Line: port.Line})
}

// call links a call made in each of some services to the servers that choose picks.
func (m method) call(u *link.Unit, b *link.Body, call *facts.Node, callers []*link.Service, choose func(from *link.Service, servers []*link.Port) []*link.Port) {
	if len(callers) == 0 {
		callers = []*link.Service{nil}
	}
	var reached []string
	for _, s := range callers {
		port := m.port(link.Requests, b.Member, call.Line)
		if port.Site = call.ID; s != nil {
			port.Service = s.Name
		}
		servers := choose(s, u.Program.Ports(m.key()))
		if len(servers) == 0 {
			u.Port(port)
		}
		for i, server := range servers {
			if port.Node = server.Node; i == 0 || servers[i-1].Node != server.Node {
				u.Port(port)
			}
			if !slices.Contains(reached, server.Node) {
				reached = append(reached, server.Node)
				u.EdgeAt(b, call, graphdb.Requests, server.Node, m.via)
			}
		}
	}
	if reached == nil {
		u.Unknown(graphdb.Unknown{Code: UnresolvedRPC, Line: call.Line, Node: b.Member.ID(), Detail: m.address,
			Message: "no service of the workspace serves " + m.address + " over " + m.via,
			Remedy:  "Add the server's repository to the workspace, or declare the call under edges in .bizguard/catalog.yaml."})
	}
}

// prefer keeps those that fit, if any does.
func prefer[T any](all []T, fits func(T) bool) []T {
	if slices.ContainsFunc(all, fits) {
		return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !fits(item) })
	}
	return all
}
