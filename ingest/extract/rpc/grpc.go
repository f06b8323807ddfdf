package rpc

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/proto"
	"bizguard/ingest/link"
)

// ProtoFile is the attribute of a gRPC port that names the .proto file, if the workspace has it.
const ProtoFile = "proto"

// generated is a gRPC service, known from the name of a class that protoc makes for it.
type generated struct {
	// javaPackage is empty where a wildcard import hides it.
	javaPackage, service string
}

// generatedAs reads the name of a class such as shop.OrdersGrpc.OrdersBlockingStub.
func generatedAs(t *link.Type, suffixes ...string) (generated, bool) {
	if t == nil {
		return generated{}, false
	}
	name := t.Class.Name
	for _, suffix := range suffixes {
		if !strings.HasSuffix(name, suffix) {
			continue
		}
		service := strings.TrimSuffix(facts.Simple(name), suffix)
		outer, _, nested := strings.Cut(name, "Grpc.")
		if service == "" {
			service = facts.Simple(outer)
		}
		if !nested && suffix != "Grpc" && (t.Class.InWorkspace() || strings.Contains(name, ".")) {
			break
		}
		return generated{outer[:max(0, strings.LastIndexByte(outer, '.'))], service}, true
	}
	return generated{}, false
}

// byInterface reads the interface that Quarkus makes, which has the service's own name.
func byInterface(t *link.Type) generated {
	return generated{strings.TrimSuffix(strings.TrimSuffix(t.Class.Name, t.Class.Simple), "."), t.Class.Simple}
}

type definition struct {
	file     string
	document *proto.Document
	proto.Service
}

// method names a Java method as the .proto file does, preferring one that the code's module sees.
// It reports whether the file, if there is one, has the method.
func (g generated) method(from *link.File, p *link.Program, name string) (method, bool) {
	type key struct{}
	byName := link.Memo(p, key{}, func() map[string][]definition {
		all, documents := map[string][]definition{}, link.Documents[proto.Document](p, proto.Format)
		for _, file := range slices.Sorted(maps.Keys(documents)) {
			for _, s := range documents[file].Services {
				all[s.Name] = append(all[s.Name], definition{file, documents[file], s})
			}
		}
		return all
	})
	candidates := slices.DeleteFunc(slices.Clone(byName[g.service]), func(d definition) bool {
		return g.javaPackage != "" && d.document.JavaPackage != g.javaPackage
	})
	candidates = prefer(candidates, func(d definition) bool { return from.Module.Sees(p.Project().ModuleOf(d.file)) })
	for _, d := range candidates {
		for _, r := range d.RPCs {
			if loose(r.Name) == loose(name) {
				return method{via: GRPC, address: d.FullName + "/" + r.Name, attributes: map[string]string{ProtoFile: d.file, "java": d.document.JavaPackage}}, true
			}
		}
	}
	address := strings.TrimPrefix(g.javaPackage+"."+g.service, ".") + "/" + facts.Capital(name)
	return method{via: GRPC, address: address, attributes: map[string]string{"java": g.javaPackage}}, len(candidates) == 0
}

func servedBy(c *link.Class) (generated, bool) {
	if c.Decl.Has(facts.Abstract) || c.IsInterface() || len(c.Decl.Supers) == 0 {
		return generated{}, false
	}
	for _, ancestor := range c.Ancestors()[1:] {
		if g, ok := generatedAs(ancestor, "ImplBase", "AsyncService"); ok {
			return g, true
		}
	}
	if c.Annotations().Find("io.quarkus.grpc.GrpcService") != nil {
		return byInterface(c.Supers()[0]), true
	}
	return generated{}, false
}

func linkGRPC(u *link.Unit) {
	if !u.File.IsProductionJava() {
		return
	}
	for _, c := range u.File.Classes {
		if g, ok := servedBy(c); ok {
			serveGRPC(u, c, g)
		}
	}
	for _, b := range u.Bodies() {
		for _, call := range b.Calls {
			if _, _, ok := stubCall(b, call); ok {
				u.RevisitBody(b)
			}
		}
	}
}

func serveGRPC(u *link.Unit, c *link.Class, g generated) {
	for _, ancestor := range c.Ancestors() {
		if !ancestor.Class.InWorkspace() || strings.Contains(ancestor.Class.Name, "Grpc.") {
			continue
		}
		for _, handler := range ancestor.Class.Members() {
			params := handler.ParamTypes()
			if handler.Decl.Kind != facts.Method || !handler.Has(facts.Public) || handler.Has(facts.Generated|facts.Static) || len(params) == 0 || c.Implementation(handler) != handler {
				continue
			}
			m, ok := g.method(u.File, u.Program, handler.Name)
			if last := params[len(params)-1]; last.Is("StreamObserver") {
				if m.request, m.response = params[0], last.Arg(0); len(params) == 1 {
					m.request = handler.Type().Arg(0)
				}
			} else if m.attributes[ProtoFile] == "" && handler.Annotations().Find("Override") == nil {
				continue
			}
			for _, s := range u.File.Services() {
				if ok {
					m.serve(u, s, handler)
				}
			}
		}
	}
}

// stubCall recognises a call of an RPC, and returns the expression that gives the stub.
func stubCall(b *link.Body, call *facts.Node) (generated, *facts.Node, bool) {
	if call.Op == facts.New || isOption(call.Text) || call.Op == facts.Call && len(call.Args()) == 0 {
		return generated{}, nil, false
	}
	for n, steps := call.Kids[0], 0; steps < 16; steps++ {
		t, v := b.TypeOf(n), b.Variable(n)
		switch {
		case t != nil && b.IsType(n):
			return generated{}, nil, false
		case t != nil:
			g, ok := generatedAs(t, "BlockingV2Stub", "BlockingStub", "FutureStub", "Stub")
			if !ok && !t.Class.InWorkspace() && b.Class.File.Uses("quarkus-grpc") && b.InjectedWith(n, "GrpcClient") != nil {
				return byInterface(t), n, true
			}
			return g, n, ok
		case v != nil && v.Decl != nil:
			n = v.Decl.Kids[0]
		case n.Op == facts.Call && isOption(n.Text):
			n = n.Kids[0]
		case n.Op == facts.Call && strings.HasPrefix(n.Text, "new") && strings.HasSuffix(n.Text, "Stub"):
			g, ok := generatedAs(b.Receiver(n), "Grpc")
			if flavour := strings.TrimSuffix(n.Text[len("new"):], "Stub"); flavour == "Mutiny" || flavour == "Reactor" || flavour == "Rx" {
				g.service = strings.TrimPrefix(g.service, flavour)
			}
			return g, n, ok
		default:
			return generated{}, nil, false
		}
	}
	return generated{}, nil, false
}

// isOption holds for a stub's own methods, which return the stub.
func isOption(name string) bool {
	rest, ok := strings.CutPrefix(name, "with")
	return ok && rest != "" && rest[0] < 'a' || name == "equals"
}

func joinGRPC(u *link.Unit) {
	if !u.File.IsProductionJava() {
		return
	}
	for _, b := range u.RevisitedBodies() {
		for _, call := range b.Calls {
			g, stub, ok := stubCall(b, call)
			if !ok {
				continue
			}
			for _, flavour := range []string{"Mutiny", "Reactor", "Rx"} {
				if t := b.TypeOf(stub); t != nil && strings.Contains(t.Class.Name, flavour+strings.TrimPrefix(g.service, flavour)+"Grpc.") {
					g.service = strings.TrimPrefix(g.service, flavour)
				}
			}
			m, _ := g.method(u.File, u.Program, call.Text)
			if call.Op == facts.Call {
				m.request = b.TypeOf(call.Args()[0])
			}
			client := cmp.Or(b.InjectedWith(stub, "GrpcClient").Text("value"), stub.Text)
			m.call(u, b, call, b.Member.Runners(), func(from *link.Service, servers []*link.Port) []*link.Port {
				return addressed(u.Program, from, client, slices.DeleteFunc(servers, func(server *link.Port) bool { return !m.servedAt(server) }))
			})
		}
	}
}

// servedAt compares full names where both sides have the .proto file, and else Java's packages.
func (m method) servedAt(server *link.Port) bool {
	if m.attributes[ProtoFile] != "" && server.Attributes[ProtoFile] != "" {
		return m.address == server.Address
	}
	own, other := m.attributes["java"], server.Attributes["java"]
	return own == "" || other == "" || own == other
}

// addressed narrows several servers of one method to the one that the client's name or address tells of.
func addressed(p *link.Program, from *link.Service, client string, servers []*link.Port) []*link.Port {
	address := "${grpc.client." + client + ".address:${spring.grpc.client.channels." + client + ".address:${quarkus.grpc.clients." + client + ".host:" + client + "}}}"
	words := strings.FieldsFunc(strings.Join(p.ExpandAll(from, address), "/"), func(r rune) bool { return strings.ContainsRune("/:.,", r) })
	return prefer(servers, func(server *link.Port) bool {
		port := p.Expand(p.Project().Service(server.Service), "${grpc.server.port:${spring.grpc.server.port}}")
		return slices.Contains(words, server.Service) || slices.Contains(words, "localhost") && slices.Contains(words, port)
	})
}
