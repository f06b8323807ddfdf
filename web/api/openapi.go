package api

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"bizguard/internal/version"
)

type object = map[string]any

// document returns the OpenAPI description of the routes.
func document(routes []route) object {
	paths := map[string]object{}
	for _, r := range routes {
		parameters := []object{}
		for segment := range strings.SplitSeq(r.path, "/") {
			if name, ok := strings.CutPrefix(segment, "{"); ok {
				parameters = append(parameters, object{"name": strings.TrimSuffix(name, "}"), "in": "path", "required": true, "schema": object{"type": "string"}})
			}
		}
		for _, p := range r.params {
			parameters = append(parameters, object{"name": p.name, "in": "query", "description": p.doc, "schema": object{"type": "string"}})
		}
		operation := object{"summary": r.summary, "parameters": parameters, "responses": object{
			"200":     object{"description": "The answer.", "content": content(r.reply)},
			"default": object{"$ref": "#/components/responses/Error"}}}
		if r.request != nil {
			forms := content(r.request)
			if r.takesDiff {
				forms["text/x-diff"] = object{"schema": object{"type": "string"}}
			}
			operation["requestBody"] = object{"required": true, "content": forms}
		}
		if paths[prefix+r.path] == nil {
			paths[prefix+r.path] = object{}
		}
		paths[prefix+r.path][strings.ToLower(r.method)] = operation
	}
	return object{"openapi": "3.1.0", "info": object{"title": "BizGuard", "version": version.Engine()}, "paths": paths,
		"security": []object{{"bearer": []string{}}},
		"components": object{
			"securitySchemes": object{"bearer": object{"type": "http", "scheme": "bearer"}},
			"responses":       object{"Error": object{"description": "A refusal or a failure.", "content": content(reflect.TypeFor[errorReply]())}}}}
}

func content(t reflect.Type) object {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[[]byte]():          {Type: "string", ContentEncoding: "base64"},
		reflect.TypeFor[json.RawMessage](): {},
	}})
	if err != nil {
		panic(err) // the types are fixed, and a test makes the document
	}
	return object{"application/json": object{"schema": schema}}
}
