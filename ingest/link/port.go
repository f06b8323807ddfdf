package link

import (
	"encoding/json"
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/internal/layers"
)

// Role is a port's side of a conversation.
type Role string

// The roles.
const (
	Serves    Role = "serves"
	Requests  Role = "requests"
	Publishes Role = "publishes"
	Consumes  Role = "consumes"
	// Declares is for whatever else a later stage must find, such as a route, an entity or a table.
	Declares Role = "declares"
)

// Port is one end of a link between files that only a later stage can make, and what the contract checks compare.
type Port struct {
	Role Role
	// Via is http, grpc, dubbo, message, gateway, table, or an extractor's own word.
	Via string
	// Keys are the names by which Program.Ports finds it. Node and Method are keys too.
	Keys []string `json:",omitempty"`
	// Node is the id of the endpoint, RPC or topic, once that is known. Method is the id of the member that holds the port.
	Node, Method string `json:",omitempty"`
	Service      string `json:",omitempty"`
	File         string
	Line         int
	// Site is the id of the call in Method's body, if there is one.
	Site int `json:",omitempty"`
	// Verb and Address are an HTTP method and a path or URL, or a topic; Address may have Holes.
	Verb, Address string `json:",omitempty"`
	// Request is the body or message, and Response the reply; File.Resolve gives their types.
	Request, Response *facts.TypeRef    `json:",omitempty"`
	Params            []PortParam       `json:",omitempty"`
	Attributes        map[string]string `json:",omitempty"`
}

// PortParam is an input other than the body.
type PortParam struct {
	// In is path, query, header, cookie or form.
	In, Name string
	Required bool           `json:",omitempty"`
	Type     *facts.TypeRef `json:",omitempty"`
}

func (port *Port) allKeys() []string {
	keys := append(slices.Clip(port.Keys), port.Node, port.Method, string(port.Role)+" "+port.Via)
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" })
}

const portsPrefix = "ports/"

func putPorts(owner string, ports []Port) layers.Record {
	var keys []layers.Key
	for _, port := range ports {
		for _, key := range port.allKeys() {
			keys = append(keys, layers.KeyOf(byPort, key))
		}
	}
	value, _ := json.Marshal(ports) // strings and numbers always encode
	return layers.Put(portsPrefix+owner, value, keys)
}

func (s *State) portsOf(owner string) []Port {
	if ports, ok := s.ports.Load(owner); ok {
		return ports.([]Port)
	}
	var ports []Port
	if value, ok := s.view.Get(portsPrefix + owner); ok {
		_ = json.Unmarshal(value, &ports) // the view has checked the bytes
	}
	s.ports.Store(owner, ports)
	return ports
}

// Ports returns, by stage and file, the ports of earlier stages that have a key. They must not be changed.
func (p *Program) Ports(key string) []*Port {
	p.depend(onPorts, key)
	found, ok := p.state.portsByKey.Load(key)
	if !ok {
		found = p.state.findPorts(key)
		p.state.portsByKey.Store(key, found)
	}
	return slices.Clone(found.([]*Port))
}

func (s *State) findPorts(key string) (found []*Port) {
	role, via, _ := strings.Cut(key, " ")
	for _, record := range s.view.Find(layers.KeyOf(byPort, key)) {
		owner, ok := strings.CutPrefix(record, portsPrefix)
		if !ok || stageOf(owner) >= s.stage {
			continue
		}
		ports := s.portsOf(owner)
		for i := range ports {
			port := &ports[i]
			if port.Node == key || port.Method == key || slices.Contains(port.Keys, key) || string(port.Role) == role && port.Via == via {
				found = append(found, port)
			}
		}
	}
	return found
}

// AllPorts returns every port of a role and protocol. A file that asks is linked again whenever
// one of them changes, so prefer Ports with a narrow key.
func (p *Program) AllPorts(role Role, via string) []*Port { return p.Ports(string(role) + " " + via) }

// PortsIn returns the ports that earlier stages emitted for a file.
func (p *Program) PortsIn(path string) []*Port {
	p.depend(onPortsIn, path)
	var found []*Port
	for stage := range p.state.stage {
		ports := p.state.portsOf(stage.owner(path))
		for i := range ports {
			found = append(found, &ports[i])
		}
	}
	return found
}
