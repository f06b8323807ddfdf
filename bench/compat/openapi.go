package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"bizguard/ingest/format/openapi"
	"bizguard/ingest/shape"
)

type object = map[string]any

// property is one version of the edited property; a nil schema means that it is not there.
type property struct {
	schema   object
	required bool
}

func optional(pairs ...any) property {
	schema := object{}
	for i := 0; i < len(pairs); i += 2 {
		schema[pairs[i].(string)] = pairs[i+1]
	}
	return property{schema: schema}
}

func required(pairs ...any) property { return property{optional(pairs...).schema, true} }

// propertyEdit is tried both ways, in a request, a response and, if it is a scalar, a query parameter.
type propertyEdit struct {
	forth, back string
	from, to    property
}

func propertyEdits() []propertyEdit {
	text, absent := optional("type", "string"), property{}
	list := func(of string) property { return optional("type", "array", "items", object{"type": of}) }
	oneOf := func(types ...string) property {
		var choices []object
		for _, name := range types {
			choices = append(choices, object{"type": name})
		}
		return optional("oneOf", choices)
	}
	return []propertyEdit{
		{"add optional", "remove optional", absent, text},
		{"add required", "remove required", absent, required("type", "string")},
		{"make required", "make optional", text, required("type", "string")},
		{"make nullable", "make not nullable", text, optional("type", "string", "nullable", true)},
		{"boolean to integer", "integer to boolean", optional("type", "boolean"), optional("type", "integer")},
		{"integer to string", "string to integer", optional("type", "integer"), text},
		{"integer to number", "number to integer", optional("type", "integer"), optional("type", "number")},
		{"int32 to int64", "int64 to int32", optional("type", "integer", "format", "int32"), optional("type", "integer", "format", "int64")},
		{"float to double", "double to float", optional("type", "number", "format", "float"), optional("type", "number", "format", "double")},
		{"date to uuid", "uuid to date", optional("type", "string", "format", "date"), optional("type", "string", "format", "uuid")},
		{"retype items", "retype items back", list("boolean"), list("integer")},
		{"add enum value", "remove enum value", optional("type", "string", "enum", []string{"A", "B"}), optional("type", "string", "enum", []string{"A", "B", "C"})},
		{"string to enum", "enum to string", text, optional("type", "string", "enum", []string{"A"})},
		{"raise maxLength", "lower maxLength", optional("type", "string", "maxLength", 8), optional("type", "string", "maxLength", 9)},
		{"raise minLength", "lower minLength", optional("type", "string", "minLength", 1), optional("type", "string", "minLength", 2)},
		{"raise maximum", "lower maximum", optional("type", "integer", "maximum", 8), optional("type", "integer", "maximum", 9)},
		{"raise minimum", "lower minimum", optional("type", "integer", "minimum", 1), optional("type", "integer", "minimum", 2)},
		{"set maxLength", "unset maxLength", text, optional("type", "string", "maxLength", 9)},
		{"set pattern", "unset pattern", text, optional("type", "string", "pattern", "^a+$")},
		{"add oneOf choice", "remove oneOf choice", oneOf("string", "integer"), oneOf("string", "integer", "boolean")},
		{"add description", "remove description", text, optional("type", "string", "description", "words")},
	}
}

// endpoint is one version of a generated operation.
type endpoint struct {
	path, method, variable, status, media, id string
	bodyRequired                              bool
	where                                     string
	property
}

var endpointEdits = []struct {
	name string
	edit func(*endpoint)
}{
	{"move path", func(e *endpoint) { e.path += "/moved" }},
	{"change method", func(e *endpoint) { e.method = "put" }},
	{"rename path variable", func(e *endpoint) { e.variable = "key" }},
	{"rename operationId", func(e *endpoint) { e.id += "b" }},
	{"change success status", func(e *endpoint) { e.status = "202" }},
	{"change media type", func(e *endpoint) { e.media = "application/xml" }},
	{"require body", func(e *endpoint) { e.bodyRequired = true }},
}

// hidden stands for any edit in a place where oasdiff does not look.
const hidden = "any edit under two allOf over a reference"

var oasdiffDifferences = map[string]string{
	"response: remove optional": "a client may read it",
	hidden:                      "oasdiff misses it",
}

func runOasdiff(binary, dir string, random *rand.Rand, pairs int) ([]trial, error) {
	var paths, schemas [2]object
	for side := range 2 {
		paths[side], schemas[side] = object{}, object{}
	}
	trials := make([]trial, pairs)
	for i := range trials {
		name, versions := editedEndpoint(random, i)
		seed := random.Uint64()
		for side, e := range versions {
			if e.render(rand.New(rand.NewPCG(seed, 0)), paths[side], schemas[side]) {
				name = hidden
			}
		}
		trials[i] = trial{edit: name, deliberate: oasdiffDifferences[name]}
	}
	var contracts [2]shape.Contract
	for side, file := range []string{"old.json", "new.json"} {
		text, _ := json.Marshal(object{"openapi": "3.0.3", "info": object{"title": "t", "version": "1"},
			"paths": paths[side], "components": object{"schemas": schemas[side]}})
		if err := os.WriteFile(filepath.Join(dir, file), text, 0o600); err != nil {
			return nil, err
		}
		document, _ := openapi.Reader.Read(file, text)
		contracts[side] = openapi.Open(file, func(string) *openapi.Document { return document.(*openapi.Document) }).Contract()
	}
	number := func(name string) (i int) {
		_, _ = fmt.Sscanf(name[strings.Index(name, "/"):], "/p%d", &i)
		return i
	}
	for _, change := range shape.CompareContracts(contracts[0], contracts[1], shape.JSONSchema) {
		trials[number(change.Before.Name)].ours = true
	}
	out, err := output(dir, 0, binary, "breaking", "--flatten-allof", "--format", "json", "old.json", "new.json")
	if err != nil {
		return nil, err
	}
	var findings []struct{ Path string }
	if err := json.Unmarshal(out, &findings); err != nil {
		return nil, err
	}
	for _, finding := range findings {
		if finding.Path != "" {
			trials[number(finding.Path)].theirs = true
		}
	}
	return trials, nil
}

func editedEndpoint(random *rand.Rand, i int) (string, [2]endpoint) {
	before := endpoint{path: fmt.Sprintf("/p%d", i), method: "post", variable: "id", status: "200", media: "application/json", id: fmt.Sprint("o", i)}
	after := before
	if random.IntN(15) == 0 {
		edit := pick(random, endpointEdits...)
		edit.edit(&after)
		return "operation: " + edit.name, [2]endpoint{before, after}
	}
	edit := pick(random, propertyEdits()...)
	name := edit.forth
	if before.property, after.property = edit.from, edit.to; random.IntN(2) == 0 {
		name, before.property, after.property = edit.back, edit.to, edit.from
	}
	before.where = pick(random, "request", "response", "query")
	if before.where == "query" && (edit.to.schema["type"] == nil || edit.to.schema["items"] != nil || edit.to.schema["nullable"] != nil) {
		before.where = "request"
	}
	after.where = before.where
	return before.where + ": " + name, [2]endpoint{before, after}
}

// render adds the operation to a description, and says whether its edit is hidden.
func (e endpoint) render(random *rand.Rand, paths, schemas object) (hides bool) {
	body := func(where string) object {
		edited := property{}
		if e.where == where {
			edited = e.property
		}
		schema, allOfs := bury(random, edited, strings.Split(e.path, "/")[1]+where, schemas)
		hides = hides || e.where == where && allOfs > 1
		return object{e.media: object{"schema": schema}}
	}
	parameters := []object{{"name": e.variable, "in": "path", "required": true, "schema": object{"type": "string"}}}
	if e.where == "query" && e.schema != nil {
		parameters = append(parameters, object{"name": "edited", "in": "query", "required": e.required, "schema": e.schema})
	}
	paths[e.path+"/{"+e.variable+"}"] = object{e.method: object{"operationId": e.id, "parameters": parameters,
		"requestBody": object{"required": e.bodyRequired, "content": body("request")},
		"responses":   object{e.status: object{"description": "d", "content": body("response")}}}}
	return hides
}

// bury hides the property under random levels of objects, arrays, allOf and references, some of them recursive.
// It also counts the allOf above the first reference.
func bury(random *rand.Rand, edited property, name string, schemas object) (schema object, allOfs int) {
	referred := false
	holder := func(properties object) object {
		for i := range 1 + random.IntN(3) {
			properties[fmt.Sprint("other", i)] = object{"type": pick(random, "string", "integer", "boolean")}
		}
		return object{"type": "object", "properties": properties}
	}
	schema = holder(object{})
	if edited.schema != nil {
		schema["properties"].(object)["edited"] = maps.Clone(edited.schema)
	}
	if edited.required {
		schema["required"] = []string{"edited"}
	}
	for level := range random.IntN(4) {
		key := fmt.Sprint(name, level)
		reference := object{"$ref": "#/components/schemas/" + key}
		switch random.IntN(5) {
		case 0:
			schema = holder(object{"list": object{"type": "array", "items": schema}})
		case 1:
			schema = holder(object{"inner": schema})
		case 2:
			if referred {
				allOfs++
			}
			schema = object{"allOf": []object{schema, {"type": "object", "properties": object{key: object{"type": "string"}}}}}
		case 3:
			referred = true
			schemas[key], schema = schema, reference
		case 4:
			referred = true
			schemas[key], schema = holder(object{"inner": schema, "again": reference}), reference
		}
	}
	return schema, allOfs
}
