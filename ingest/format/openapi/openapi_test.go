package openapi

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"bizguard/ingest/shape"
)

const files = `
-- api/orders.yaml --
openapi: 3.0.3
info: {title: Orders}
servers: [{url: "https://{host}/v1/", variables: {host: {default: shop.example}}}]
paths:
  /orders/{id}:
    parameters: [{name: id, in: path, schema: {type: string}}]
    put:
      parameters: [{$ref: "parts/common.json#/parameters/0"}]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Draft"}}}
      responses:
        200:
          content: {application/json: {schema: {$ref: parts/order.yml}}}
components:
  schemas:
    Draft:
      allOf:
        - $ref: "parts/common.json#/Priced"
        - properties: {description: {type: string, maxLength: 9}, kind: {enum: [A, B]}}
-- api/parts/order.yml --
type: object
required: [state]
properties:
  state: {type: string, enum: [NEW, PAID]}
  count: {type: integer, format: int32}
  parent: {$ref: order.yml}
  means: {oneOf: [{type: string}, {$ref: "common.json#/Priced"}]}
-- api/parts/common.json --
{"parameters": [{"name": "X-Key", "in": "header", "schema": {"type": "string"}}],
 "Priced": {"type": "object", "properties": {"cents": {"type": "integer", "format": "int64"}}}}
-- old.json --
{"swagger": "2.0", "basePath": "/v1", "paths": {"/orders": {"post": {
  "parameters": [{"name": "b", "in": "body", "required": true, "schema": {"$ref": "#/definitions/Gone"}}, {"name": "n", "in": "query", "type": "integer"}],
  "responses": {"201": {"schema": {"type": "array", "items": {"type": "string"}}}}}}}}
`

// open goes through JSON, as the cache does.
func open(t *testing.T, archive, file string) *API {
	t.Helper()
	documents := map[string]*Document{}
	for _, f := range txtar.Parse([]byte(archive)).Files {
		if !Reader.Wants(f.Name) || !Reader.Claims(f.Name, f.Data) {
			t.Fatalf("%s is not claimed", f.Name)
		}
		document, problems := Reader.Read(f.Name, f.Data)
		cached, _ := json.Marshal(document)
		documents[f.Name] = &Document{}
		if err := json.Unmarshal(cached, documents[f.Name]); err != nil || problems != nil {
			t.Fatal(err, problems)
		}
	}
	return Open(file, func(name string) *Document { return documents[name] })
}

func TestCompatibilityAcrossFiles(t *testing.T) {
	for _, c := range []struct{ old, now, want string }{
		{"{id}:\n    parameters: [{name: id", "{key}:\n    parameters: [{name: key", ""},
		{"X-Key", "x-key", ""},
		{"Draft", "Proposal", ""},
		{"[A, B]", "[A, B, C]", ""},
		{"maxLength: 9", "maxLength: 10", ""},
		{"  count:", "  more: {type: string}\n  count:", ""},
		{"maxLength: 9", "maxLength: 8", "api/orders.yaml:19 request field description goes from maximum 9 to maximum 8"},
		{"[A, B]", "[A]", "api/orders.yaml:19 value B of request field kind is removed"},
		{"        - properties", "        - required: [cents]\n        - properties", "api/parts/common.json:2 request field cents becomes required"},
		{`"header",`, `"header", "required": true,`, "api/parts/common.json:1 parameter header.x-key becomes required"},
		{"int64", "int32", "api/parts/common.json:2 request field cents changes from integer (int64) to integer (int32)"},
		{"int32", "int64", "api/parts/order.yml:5 response field count changes from integer (int32) to integer (int64)"},
		{"PAID]", "PAID, LOST]", "api/parts/order.yml:4 value LOST of response field state is new"},
		{"  count:", "  total:", "api/parts/order.yml:1 response field count is removed"},
		{"required: [state]", "", "api/parts/order.yml:4 response field state may now be left out"},
		{"oneOf: [", "oneOf: [{type: boolean}, ", "api/parts/order.yml:7 response field means changes from one of its other types to boolean"},
		{"200:", "202:", "api/orders.yaml:7 the response with status 200 is removed"},
	} {
		before, after := open(t, files, "api/orders.yaml"), open(t, strings.ReplaceAll(files, c.old, c.now), "api/orders.yaml")
		var got []string
		for _, b := range shape.CompareOperations(&before.Operations[0].Operation, &after.Operations[0].Operation, before.Types, after.Types, shape.JSONSchema) {
			got = append(got, fmt.Sprintf("%s:%d %s", b.File, b.Line, b.Message))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%q to %q:\n got %q\nwant %q", c.old, c.now, got, c.want)
		}
	}
}

func TestReferences(t *testing.T) {
	api := open(t, files, "api/orders.yaml")
	got, dangling := api.References()
	if diff := cmp.Diff([]string{"api/orders.yaml", "api/parts/common.json", "api/parts/order.yml"}, got); diff != "" || dangling != nil || api.Base != "/v1" {
		t.Error(diff, dangling, api.Base)
	}
}

func TestVersion2(t *testing.T) {
	api := open(t, files, "old.json")
	o := api.Operations[0]
	if got := fmt.Sprint(api.Base, " ", o.Name, " ", o.RequestRequired, o.Parameters[0].Shape, o.Success()); got != "/v1 POST /orders true integer array of string" {
		t.Error(got)
	}
	if _, dangling := api.References(); len(dangling) != 1 || dangling[0].Line != 2 {
		t.Error(dangling)
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	for _, text := range []string{"swagger:\n  title: x\n", `{"name": "a", "type": "module"}`, "apiVersion: v1\nschema:\n  type: object\n"} {
		if Reader.Claims("a.yml", []byte(text)) {
			t.Errorf("claimed %q", text)
		}
	}
	if _, problems := Reader.Read("a.yml", []byte("openapi: 3.0.0\npaths: [\n")); len(problems) != 1 {
		t.Error(problems)
	}
}
