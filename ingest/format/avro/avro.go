// Package avro reads Avro schemas (.avsc) and the types of Avro protocols (.avpr) as shapes.
// The interface language (.avdl) is not read.
package avro

import (
	"cmp"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/yamlnode"
	"bizguard/ingest/shape"
	"bizguard/internal/problem"
)

// Format names the documents of Reader.
const Format = "avro"

// Reader makes a *Document of an Avro file.
var Reader = facts.Reader{
	Format: Format,
	Wants:  func(file string) bool { return strings.HasSuffix(file, ".avsc") || strings.HasSuffix(file, ".avpr") },
	Read:   read,
}

// Document is one Avro file.
type Document struct {
	// Roots names the types at the top of the file.
	Roots []string `json:"roots,omitempty"`
	// Types holds records, enums and fixed types by full name, which is also that of the generated class.
	Types map[string]*shape.Shape `json:"types,omitempty"`
}

// Types resolves names across files. Of documents that declare one name, the first counts.
func Types(documents ...*Document) *shape.Types {
	return shape.NewTypes(func(name string) *shape.Shape {
		for _, document := range documents {
			if found := document.Types[name]; found != nil {
				return found
			}
		}
		return nil
	})
}

func read(file string, text []byte) (any, []problem.Problem) {
	root, problems := yamlnode.ParseJSON(file, text)
	r := fileReader{file: file, problems: problems, document: &Document{Types: map[string]*shape.Shape{}}}
	tops, namespace := root.List(), ""
	switch {
	case root.Get("protocol") != nil:
		tops, namespace = root.Get("types").List(), root.Get("namespace").Text()
	case root != nil && root.Kind != yamlnode.Sequence:
		tops = []*yamlnode.Node{root}
	}
	for _, top := range tops {
		if s := r.schema(top, namespace); s.Kind == shape.Ref && r.document.Types[s.Name] != nil {
			r.document.Roots = append(r.document.Roots, s.Name)
		}
	}
	return r.document, r.problems
}

type fileReader struct {
	file     string
	document *Document
	problems []problem.Problem
}

func (r *fileReader) refuse(node *yamlnode.Node, message string) *shape.Shape {
	r.problems = append(r.problems, problem.Problem{Code: "INVALID_SCHEMA", File: r.file, Line: node.Line, Message: message})
	return &shape.Shape{Kind: shape.Any}
}

func (r *fileReader) schema(node *yamlnode.Node, namespace string) *shape.Shape {
	switch node.Kind {
	case yamlnode.Scalar:
		return byName(node.Value, namespace)
	case yamlnode.Sequence:
		return r.union(node, namespace)
	}
	switch kind := node.Get("type").Text(); kind {
	case "record", "error", "enum", "fixed":
		return r.named(node, kind, namespace)
	case "array":
		return &shape.Shape{Kind: shape.Array, Elem: r.under(node, "items", namespace)}
	case "map":
		return &shape.Shape{Kind: shape.Map, Elem: r.under(node, "values", namespace)}
	}
	s := r.under(node, "type", namespace)
	if logical := logicalType(node); logical != "" {
		s.Pattern = logical
	}
	return s
}

func (r *fileReader) under(node *yamlnode.Node, key, namespace string) *shape.Shape {
	if child := node.Get(key); child != nil {
		return r.schema(child, namespace)
	}
	return r.refuse(node, "an Avro schema or field has no \""+key+"\"")
}

// logicalType is kept as a shape's Pattern. Two decimals match only in the same precision and scale.
func logicalType(node *yamlnode.Node) string {
	name := node.Get("logicalType").Text()
	if name == "decimal" {
		name += "(" + node.Get("precision").Text() + "," + cmp.Or(node.Get("scale").Text(), "0") + ")"
	}
	return name
}

func (r *fileReader) union(node *yamlnode.Node, namespace string) *shape.Shape {
	union := &shape.Shape{Kind: shape.OneOf}
	for _, item := range node.Items {
		if part := r.schema(item, namespace); part.Kind == shape.Null {
			union.Nullable = true
		} else {
			union.Parts = append(union.Parts, part)
		}
	}
	if len(union.Parts) == 1 {
		union.Parts[0].Nullable = union.Nullable
		return union.Parts[0]
	}
	return union
}

func (r *fileReader) named(node *yamlnode.Node, kind, namespace string) *shape.Shape {
	name := node.Get("name")
	if name.Text() == "" {
		return r.refuse(node, "an Avro "+kind+" has no name")
	}
	if own := node.Get("namespace"); own != nil {
		namespace = own.Value
	}
	s := &shape.Shape{Name: fullName(name.Value, namespace), Aliases: node.Get("aliases").Strings(), Place: shape.Place{File: r.file, Line: name.Line}}
	namespace = s.Name[:max(0, strings.LastIndexByte(s.Name, '.'))]
	switch kind {
	case "enum":
		s.Kind, s.Open = shape.Enum, node.Get("default") != nil
		for _, symbol := range node.Get("symbols").List() {
			s.Values = append(s.Values, shape.Value{Name: symbol.Value, Place: shape.Place{File: r.file, Line: symbol.Line}})
		}
	case "fixed":
		s.Kind, s.Format, s.Pattern = shape.Bytes, "fixed "+node.Get("size").Text(), logicalType(node)
	default:
		s.Kind = shape.Object
		for _, field := range node.Get("fields").List() {
			s.Fields = append(s.Fields, shape.Field{Name: field.Get("name").Text(), Aliases: field.Get("aliases").Strings(),
				Shape: r.under(field, "type", namespace), Required: field.Get("default") == nil,
				Place: shape.Place{File: r.file, Line: cmp.Or(field.Get("name"), field).Line}})
		}
	}
	r.document.Types[s.Name] = s
	return &shape.Shape{Kind: shape.Ref, Name: s.Name}
}

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return name
	}
	return namespace + "." + name
}

func byName(name, namespace string) *shape.Shape {
	switch name {
	case "null", "boolean", "string", "bytes":
		return &shape.Shape{Kind: shape.Kind(name)}
	case "int":
		return &shape.Shape{Kind: shape.Int, Format: "int32"}
	case "long":
		return &shape.Shape{Kind: shape.Int, Format: "int64"}
	case "float", "double":
		return &shape.Shape{Kind: shape.Float, Format: name}
	}
	return &shape.Shape{Kind: shape.Ref, Name: fullName(name, namespace)}
}
