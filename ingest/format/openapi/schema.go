package openapi

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"bizguard/ingest/format/yamlnode"
	"bizguard/ingest/shape"
)

func (a *API) namedSchema(reference string) *shape.Shape {
	s, ok := a.schemas[reference]
	if !ok {
		if target := a.find(reference); target.Node != nil {
			if s = a.schema(target); s.Kind != shape.Ref {
				s.Name = schemaName(reference)
			}
		}
		a.schemas[reference] = s
	}
	return s
}

// schemaName is the last key of the pointer, or the name of a file that is one schema.
func schemaName(reference string) string {
	if file, whole := strings.CutSuffix(reference, "#"); whole {
		reference = file[:max(0, strings.LastIndexByte(file, '.'))]
	}
	return shape.ShortName(reference)
}

// schema turns a JSON Schema into a shape. What it says by reference, by composition and by itself all holds at once.
func (a *API) schema(node at) *shape.Shape {
	if node.Node == nil {
		return &shape.Shape{Kind: shape.Any}
	}
	var pieces []*shape.Shape
	if reference := node.Get("$ref").Text(); reference != "" {
		pieces = append(pieces, &shape.Shape{Kind: shape.Ref, Name: absolute(node.file, reference)})
	}
	for _, piece := range node.Get("allOf").List() {
		pieces = append(pieces, a.schema(at{piece, node.file}))
	}
	own := a.ownSchema(node)
	if choices := cmp.Or(node.Get("oneOf"), node.Get("anyOf")).List(); len(choices) > 0 {
		return a.choice(node, choices, append(pieces, own))
	}
	if len(pieces) == 0 {
		return own
	}
	if len(own.Fields)+len(own.Values) > 0 || own.Min != nil || own.Max != nil || own.Pattern != "" {
		pieces = append(pieces, own)
	}
	if len(pieces) == 1 {
		pieces[0].Nullable = pieces[0].Nullable || own.Nullable
		return pieces[0]
	}
	return &shape.Shape{Kind: shape.AllOf, Parts: pieces, Nullable: own.Nullable, Place: own.Place}
}

// choice makes a OneOf, each of whose choices has the shared pieces too.
func (a *API) choice(node at, choices []*yamlnode.Node, shared []*shape.Shape) *shape.Shape {
	own := shared[len(shared)-1]
	one := &shape.Shape{Kind: shape.OneOf, Nullable: own.Nullable, Place: own.Place}
	for _, choice := range choices {
		part := a.schema(at{choice, node.file})
		switch {
		case part.Kind == shape.Null:
			one.Nullable = true
			continue
		case len(shared) > 1 || len(own.Fields) > 0:
			part = &shape.Shape{Kind: shape.AllOf, Name: part.Name, Parts: append(slices.Clone(shared), part), Place: own.Place}
		}
		one.Parts = append(one.Parts, part)
	}
	return one
}

func (a *API) ownSchema(node at) *shape.Shape {
	types := node.Get("type").Strings()
	s := &shape.Shape{Kind: shape.Any, Format: node.Get("format").Text(), Pattern: node.Get("pattern").Text(),
		Nullable: node.Get("nullable").Bool() || node.Get("x-nullable").Bool(), Place: shape.Place{File: node.file, Line: node.Line}}
	if at := slices.Index(types, "null"); at >= 0 && len(types) > 1 {
		s.Nullable, types = true, slices.Delete(types, at, at+1)
	}
	if len(types) > 1 {
		one := &shape.Shape{Kind: shape.OneOf, Nullable: s.Nullable, Place: s.Place}
		for _, name := range types {
			part := *s
			one.Parts = append(one.Parts, a.typed(node, &part, name))
		}
		return one
	}
	switch {
	case len(types) == 1:
		return a.typed(node, s, types[0])
	case node.Get("properties") != nil || len(node.Get("required").List()) > 0 || node.Get("additionalProperties") != nil:
		return a.typed(node, s, "object")
	case node.Get("items") != nil:
		return a.typed(node, s, "array")
	}
	return a.typed(node, s, "")
}

func (a *API) typed(node at, s *shape.Shape, name string) *shape.Shape {
	switch name {
	case "object":
		a.object(node, s)
		return s
	case "array":
		s.Kind, s.Elem = shape.Array, a.schema(node.get("items"))
	case "file":
		s.Kind, s.Format = shape.String, "binary"
	case "null", "boolean", "integer", "number", "string":
		s.Kind = shape.Kind(name)
	}
	s.Min = cmp.Or(bound(node, "minimum", "exclusiveMinimum", math.Inf(1)), length(node, "minLength"), length(node, "minItems"))
	s.Max = cmp.Or(bound(node, "maximum", "exclusiveMaximum", math.Inf(-1)), number(node.Get("maxLength")), number(node.Get("maxItems")))
	values := cmp.Or(node.Get("enum"), node.Get("x-extensible-enum")).List()
	if constant := node.Get("const"); constant != nil {
		values = []*yamlnode.Node{constant}
	}
	if len(values) == 0 || s.Kind == shape.Array {
		return s
	}
	if s.Format = ""; s.Kind != shape.String && s.Kind != shape.Any {
		s.Format = string(s.Kind)
	}
	s.Kind, s.Open = shape.Enum, node.Get("x-extensible-enum") != nil
	for _, value := range values {
		if value.Kind == yamlnode.Scalar {
			s.Values = append(s.Values, shape.Value{Name: value.Value, Place: shape.Place{File: node.file, Line: value.Line}})
		}
	}
	return s
}

func (a *API) object(node at, s *shape.Shape) {
	s.Kind, s.Format = shape.Object, ""
	required := map[string]bool{}
	for _, name := range node.Get("required").List() {
		required[name.Value] = true
	}
	for _, property := range node.Get("properties").Pairs() {
		schema := at{property.Value, node.file}
		field := shape.Field{Name: property.Key, Shape: a.schema(schema), Required: required[property.Key],
			Place: shape.Place{File: node.file, Line: property.Line}}
		if schema.Get("readOnly").Bool() {
			field.Only = shape.Response
		} else if schema.Get("writeOnly").Bool() {
			field.Only = shape.Request
		}
		delete(required, property.Key)
		s.Fields = append(s.Fields, field)
	}
	for _, name := range node.Get("required").List() {
		if required[name.Value] {
			s.Fields = append(s.Fields, shape.Field{Name: name.Value, Shape: &shape.Shape{Kind: shape.Any}, Required: true,
				Place: shape.Place{File: node.file, Line: name.Line}})
		}
	}
	switch more := node.get("additionalProperties"); {
	case more.Text() == "false":
		s.Strict = true
	case more.Node != nil && len(s.Fields) == 0:
		s.Kind, s.Elem = shape.Map, a.schema(more)
	}
}

func number(node *yamlnode.Node) *float64 {
	value, err := strconv.ParseFloat(node.Text(), 64)
	if err != nil {
		return nil
	}
	return &value
}

// length leaves out a least length of zero, which limits nothing.
func length(node at, key string) *float64 {
	if value := number(node.Get(key)); value != nil && *value > 0 {
		return value
	}
	return nil
}

// bound reads a limit, which is exclusive by a flag before OpenAPI 3.1 and by a number since.
func bound(node at, inclusive, exclusive string, inwards float64) *float64 {
	value := number(node.Get(exclusive))
	if value == nil {
		if value = number(node.Get(inclusive)); value == nil || !node.Get(exclusive).Bool() {
			return value
		}
	}
	if node.Get("type").Text() == "integer" {
		return new(*value + math.Copysign(1, inwards))
	}
	return new(math.Nextafter(*value, inwards))
}
