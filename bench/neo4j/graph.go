package main

import (
	"fmt"
	"math/rand/v2"

	"bizguard/graphdb"
)

// The shape of the generated company. Methods lie in layers, and each calls into the layer below.
const (
	services       = 60
	methodsPerFile = 10
	edgesPerMethod = 5
	layers         = 4
	hubs           = 100
	tables         = 20
)

// A company is a seeded graph of services that share a library. The library's methods are the hubs:
// a fifth of all edges end at them, by Zipf's law.
type company struct {
	*rand.Rand
	zipf *rand.Zipf
	// perLayer is the number of methods in one layer of one service.
	perLayer int
}

func newCompany(edges int, seed uint64) company {
	r := rand.New(rand.NewPCG(seed, 0))
	files := max(1, (edges+services*layers*methodsPerFile*edgesPerMethod-1)/(services*layers*methodsPerFile*edgesPerMethod))
	return company{r, rand.NewZipf(r, 1.01, 1, hubs-1), files * methodsPerFile}
}

func classID(service, layer, file int) string {
	return fmt.Sprintf("code://service-%d/com.example.service%d.layer%d.Component%d", service, service, layer, file)
}

func methodID(service, layer, n int) string {
	return fmt.Sprintf("%s#operation%d(String,int)", classID(service, layer, n/methodsPerFile), n%methodsPerFile)
}

func hubID(n int) string { return fmt.Sprintf("code://common/com.example.Common#helper%d(String)", n) }

func endpointID(service, n int) string {
	return fmt.Sprintf("http://service-%d/POST/things/%d", service, n)
}

func (c company) anyMethod() string {
	return methodID(c.IntN(services), c.IntN(layers), c.IntN(c.perLayer))
}

func (c company) parts() []graphdb.Part {
	library := graphdb.Part{Owner: "common/Common.java"}
	for n := range hubs {
		library.Nodes = append(library.Nodes, graphdb.Node{ID: hubID(n), Type: graphdb.Method, Name: fmt.Sprint("Common.helper", n), File: library.Owner, Line: n + 1})
	}
	parts := []graphdb.Part{library}
	for service := range services {
		for layer := range layers {
			for file := range c.perLayer / methodsPerFile {
				parts = append(parts, c.file(service, layer, file))
			}
		}
	}
	return parts
}

func (c company) file(service, layer, file int) graphdb.Part {
	name, class := fmt.Sprint("service-", service), classID(service, layer, file)
	part := graphdb.Part{Owner: fmt.Sprintf("%s/src/main/java/com/example/layer%d/Component%d.java", name, layer, file)}
	node := func(id string, t graphdb.NodeType, title string) {
		part.Nodes = append(part.Nodes, graphdb.Node{ID: id, Type: t, Name: title, Service: name, File: part.Owner, Line: len(part.Edges) + 1})
	}
	edge := func(from string, t graphdb.EdgeType, to string) {
		part.Edges = append(part.Edges, graphdb.Edge{From: from, To: to, Type: t, File: part.Owner, Line: len(part.Edges) + 1})
	}
	node(class, graphdb.Class, fmt.Sprint("Component", file))
	for n := file * methodsPerFile; n < (file+1)*methodsPerFile; n++ {
		method := methodID(service, layer, n)
		node(method, graphdb.Method, fmt.Sprintf("Component%d.operation%d", file, n%methodsPerFile))
		edge(class, graphdb.Contains, method)
		edge(method, graphdb.Calls, hubID(int(c.zipf.Uint64())))
		for i := range edgesPerMethod - 2 {
			switch {
			case layer == layers-1:
				edge(method, graphdb.Reads, fmt.Sprintf("db://%s/table%d#column%d", name, c.IntN(tables), c.IntN(10)))
			case layer == 0 && i == 0:
				node(endpointID(service, n), graphdb.Endpoint, fmt.Sprint("POST /things/", n))
				edge(endpointID(service, n), graphdb.HandledBy, method)
			case layer == 1 && c.IntN(20) == 0:
				edge(method, graphdb.Requests, endpointID(c.IntN(services), c.IntN(c.perLayer)))
			default:
				edge(method, graphdb.Calls, methodID(service, layer+1, c.IntN(c.perLayer)))
			}
		}
	}
	return part
}
