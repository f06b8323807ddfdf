package openapi

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"bizguard/ingest/format/yamlnode"
	"bizguard/ingest/shape"
	"bizguard/internal/problem"
)

// API is one description with the files that it refers to. It is not safe for concurrent use.
type API struct {
	Title string
	// Base is the path that comes before every operation's, from basePath or the first server.
	Base       string
	Operations []Operation
	Types      *shape.Types

	file    string
	load    func(file string) *Document
	loaded  map[string]*yamlnode.Node
	indexes map[*yamlnode.Node]map[string]*yamlnode.Node
	schemas map[string]*shape.Shape
}

// Operation is one method on one path.
type Operation struct {
	shape.Operation
	// Path has no Base before it. ID is the operationId.
	Method, Path, ID string
}

// at is a node with the file that holds it, against which its references are resolved.
type at struct {
	*yamlnode.Node
	file string
}

func (a at) get(keys ...string) at { return at{a.Get(keys...), a.file} }

// Open makes sense of the description in a file. Load gives the document of a file, or nil.
func Open(file string, load func(file string) *Document) *API {
	a := &API{file: file, load: load, loaded: map[string]*yamlnode.Node{},
		indexes: map[*yamlnode.Node]map[string]*yamlnode.Node{}, schemas: map[string]*shape.Shape{}}
	a.Types = shape.NewTypes(a.namedSchema)
	root := at{a.root(file), file}
	a.Title, a.Base = root.Get("info", "title").Text(), basePath(root.Node)
	paths := a.follow(root.get("paths"))
	for _, entry := range paths.Pairs() {
		item := a.follow(at{entry.Value, paths.file})
		for _, method := range item.Pairs() {
			if slices.Contains([]string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}, method.Key) {
				a.Operations = append(a.Operations, a.operation(root, item, entry.Key, method))
			}
		}
	}
	return a
}

func basePath(root *yamlnode.Node) string {
	base := root.Get("basePath").Text()
	if servers := root.Get("servers").List(); len(servers) > 0 {
		base = servers[0].Get("url").Text()
		for _, variable := range servers[0].Get("variables").Pairs() {
			base = strings.ReplaceAll(base, "{"+variable.Key+"}", variable.Value.Get("default").Text())
		}
		if _, rest, ok := strings.Cut(base, "//"); ok {
			_, base, _ = strings.Cut(rest, "/")
		}
	}
	return strings.TrimSuffix(path.Join("/", base), "/")
}

func (a *API) root(file string) *yamlnode.Node {
	root, ok := a.loaded[file]
	if !ok {
		if document := a.load(file); document != nil {
			root = document.Root
		}
		a.loaded[file] = root
	}
	return root
}

// absolute spells a reference as FILE#POINTER, with the file's path in the workspace.
func absolute(from, reference string) string {
	if decoded, err := url.PathUnescape(reference); err == nil {
		reference = decoded
	}
	file, pointer, _ := strings.Cut(reference, "#")
	switch {
	case file == "":
		file = from
	case !strings.Contains(file, "://"):
		file = path.Join(path.Dir(from), file)
	}
	return file + "#" + pointer
}

func (a *API) find(reference string) at {
	file, pointer, _ := strings.Cut(reference, "#")
	node := a.root(file)
	for key := range strings.SplitSeq(pointer, "/") {
		if index, err := strconv.Atoi(key); err == nil && 0 <= index && index < len(node.List()) {
			node = node.Items[index]
		} else if key != "" {
			node = a.index(node)[strings.ReplaceAll(strings.ReplaceAll(key, "~1", "/"), "~0", "~")]
		}
	}
	return at{node, file}
}

// index keeps a description with thousands of schemas from costing their square.
func (a *API) index(node *yamlnode.Node) map[string]*yamlnode.Node {
	index := a.indexes[node]
	if index == nil {
		index = map[string]*yamlnode.Node{}
		for _, field := range node.Pairs() {
			index[field.Key] = field.Value
		}
		a.indexes[node] = index
	}
	return index
}

// follow gives what a node refers to, or the node. References that form a ring give nothing.
func (a *API) follow(node at) at {
	for range 32 {
		reference := node.Get("$ref").Text()
		if reference == "" {
			return node
		}
		node = a.find(absolute(node.file, reference))
	}
	return at{}
}

// References returns the files that the description is made of or asks for, sorted, and the
// references that lead nowhere.
func (a *API) References() (files []string, dangling []problem.Problem) {
	seen := map[*yamlnode.Node]bool{nil: true}
	for queue := []at{{a.root(a.file), a.file}}; len(queue) > 0; queue = queue[1:] {
		node := queue[0]
		if seen[node.Node] {
			continue
		}
		seen[node.Node] = true
		if reference := node.Get("$ref"); reference.Text() != "" {
			target := a.find(absolute(node.file, reference.Value))
			if target.Node == nil {
				dangling = append(dangling, problem.Problem{Code: "UNRESOLVED_REFERENCE", File: node.file, Line: reference.Line,
					Message: "$ref " + reference.Value + " leads to nothing in the workspace",
					Remedy:  "correct the reference, or keep a copy of what it names in the workspace"})
			}
			queue = append(queue, target)
		}
		for _, item := range node.Items {
			queue = append(queue, at{item, node.file})
		}
		for _, field := range node.Fields {
			if field.Value.Kind != yamlnode.Scalar {
				queue = append(queue, at{field.Value, node.file})
			}
		}
	}
	return slices.Sorted(maps.Keys(a.loaded)), dangling
}

func (a *API) operation(root, item at, route string, method yamlnode.Field) Operation {
	node := a.follow(at{method.Value, item.file})
	o := Operation{Method: strings.ToUpper(method.Key), Path: route, ID: node.Get("operationId").Text()}
	o.Name, o.Place = o.Method+" "+route, shape.Place{File: item.file, Line: method.Line}
	media := func(key string) []string {
		if types := cmp.Or(node.Get(key), root.Get(key)).Strings(); len(types) > 0 {
			return types
		}
		return []string{"application/json"}
	}
	for _, holder := range []at{item, node} {
		for _, entry := range holder.Get("parameters").List() {
			parameter := a.follow(at{entry, holder.file})
			if parameter.Get("in").Text() == "body" {
				o.Requests, o.RequestRequired = a.bodies(parameter, "", media("consumes")), parameter.Get("required").Bool()
			} else if parameter.Node != nil {
				field := a.parameter(parameter, route)
				o.Parameters = append(slices.DeleteFunc(o.Parameters, func(f shape.Field) bool { return f.Name == field.Name }), field)
			}
		}
	}
	if body := a.follow(node.get("requestBody")); body.Node != nil {
		o.Requests, o.RequestRequired = a.bodies(body, "", nil), body.Get("required").Bool()
	}
	for _, response := range node.Get("responses").Pairs() {
		if !strings.HasPrefix(response.Key, "x-") {
			o.Responses = append(o.Responses, a.bodies(a.follow(at{response.Value, node.file}), response.Key, media("produces"))...)
		}
	}
	return o
}

// parameter names a path variable by its position, since its name does not travel.
func (a *API) parameter(node at, route string) shape.Field {
	in, name := node.Get("in").Text(), node.Get("name").Text()
	switch in {
	case "path":
		before, _, _ := strings.Cut(route, "{"+name+"}")
		name = strconv.Itoa(strings.Count(before, "{") + 1)
	case "header":
		name = strings.ToLower(name)
	case "formData":
		in = "form"
	}
	schema := node // OpenAPI 2 has the type on the parameter itself
	if node.Get("schema") != nil {
		schema = node.get("schema")
	} else if content := node.Get("content").Pairs(); len(content) > 0 {
		schema = at{content[0].Value.Get("schema"), node.file}
	}
	return shape.Field{Name: in + "." + name, Shape: a.schema(schema), Required: in == "path" || node.Get("required").Bool(),
		Place: shape.Place{File: node.file, Line: node.Line}}
}

func (a *API) bodies(node at, status string, media []string) []shape.Body {
	var bodies []shape.Body
	for _, content := range node.Get("content").Pairs() {
		bodies = append(bodies, shape.Body{Status: status, Media: content.Key, Shape: a.schema(at{content.Value.Get("schema"), node.file})})
	}
	if schema := node.get("schema"); schema.Node != nil {
		for _, name := range media {
			bodies = append(bodies, shape.Body{Status: status, Media: name, Shape: a.schema(schema)})
		}
	}
	if bodies == nil {
		return []shape.Body{{Status: status}}
	}
	return bodies
}

// Contract returns the operations for comparing, with Base before each path.
func (a *API) Contract() shape.Contract {
	contract := shape.Contract{Types: a.Types}
	for _, o := range a.Operations {
		o.Name = o.Method + " " + a.Base + o.Path
		contract.Operations = append(contract.Operations, &o.Operation)
	}
	return contract
}
