// Package proto reads Protocol Buffers files: services, and messages and enums as shapes.
// Extensions and options other than java_package are not read.
package proto

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"

	"bizguard/ingest/facts"
	"bizguard/ingest/shape"
	"bizguard/internal/problem"
)

// Format names the documents of Reader.
const Format = "proto"

// Reader makes a *Document of a .proto file.
var Reader = facts.Reader{
	Format: Format,
	Wants:  func(file string) bool { return strings.HasSuffix(file, ".proto") },
	Read:   read,
}

// Document is one .proto file.
type Document struct {
	Package string `json:"package,omitempty"`
	// JavaPackage is what protoc would use, whether or not an option sets it.
	JavaPackage string    `json:"java_package,omitempty"`
	Imports     []string  `json:"imports,omitempty"`
	Services    []Service `json:"services,omitempty"`
	// Types holds messages and enums by full name, such as shop.Order.Line.
	Types map[string]*shape.Shape `json:"types,omitempty"`
}

// Service is a gRPC service.
type Service struct {
	// Name is as written, and FullName has the package before it.
	Name     string `json:"name"`
	FullName string `json:"full_name"`
	Line     int    `json:"line"`
	RPCs     []RPC  `json:"rpcs,omitempty"`
}

// RPC is one method of a service. Request and Response are type names as written.
type RPC struct {
	Name            string `json:"name"`
	Line            int    `json:"line"`
	Request         string `json:"request"`
	Response        string `json:"response"`
	StreamsRequest  bool   `json:"streams_request,omitempty"`
	StreamsResponse bool   `json:"streams_response,omitempty"`
}

// maxProblems keeps a file that is not protobuf at all from filling the list of unknowns.
const maxProblems = 5

const maxDepth = 100

func read(file string, text []byte) (any, []problem.Problem) {
	var problems []problem.Problem
	handler := reporter.NewHandler(reporter.NewReporter(func(err reporter.ErrorWithPos) error {
		if len(problems) < maxProblems {
			at := err.GetPosition()
			problems = append(problems, problem.Problem{Code: "SYNTAX_ERROR", Message: err.Unwrap().Error(),
				File: file, Line: at.Line, Column: at.Col})
		}
		return nil
	}, nil))
	root, _ := parser.Parse(file, bytes.NewReader(text), handler) // its error only repeats the problems
	r := fileReader{file: file, root: root, document: &Document{Types: map[string]*shape.Shape{}}}
	if root != nil {
		r.readFile()
	}
	if r.tooDeep > 0 {
		problems = append(problems, problem.Problem{Code: "LIMIT_EXCEEDED", File: file, Line: r.tooDeep,
			Message: fmt.Sprintf("packages and messages nest more than %d deep", maxDepth)})
	}
	return r.document, problems
}

type fileReader struct {
	file     string
	root     *ast.FileNode
	document *Document
	// tooDeep is the line of a message that is past maxDepth.
	tooDeep int
}

func (r *fileReader) place(node ast.Node) shape.Place {
	return shape.Place{File: r.file, Line: r.root.NodeInfo(node).Start().Line}
}

func (r *fileReader) readFile() {
	d := r.document
	for _, declaration := range r.root.Decls {
		if node, ok := declaration.(*ast.PackageNode); ok {
			d.Package = string(node.Name.AsIdentifier())
		}
	}
	d.JavaPackage = d.Package
	for _, declaration := range r.root.Decls {
		switch node := declaration.(type) {
		case *ast.ImportNode:
			d.Imports = append(d.Imports, node.Name.AsString())
		case *ast.OptionNode:
			r.readOption(node)
		case *ast.MessageNode:
			r.readMessage(d.Package, node.Name, node.Decls)
		case *ast.EnumNode:
			r.readEnum(d.Package, node)
		case *ast.ServiceNode:
			r.readService(node)
		}
	}
}

func (r *fileReader) readOption(node *ast.OptionNode) {
	if node.Name == nil || len(node.Name.Parts) != 1 || node.Val == nil {
		return
	}
	if node.Name.Parts[0].Value() == "java_package" {
		r.document.JavaPackage, _ = node.Val.Value().(string)
	}
}

func (r *fileReader) readService(node *ast.ServiceNode) {
	service := Service{Name: node.Name.Val, FullName: shape.Dotted(r.document.Package, node.Name.Val), Line: r.place(node.Name).Line}
	for _, declaration := range node.Decls {
		if rpc, ok := declaration.(*ast.RPCNode); ok {
			service.RPCs = append(service.RPCs, RPC{Name: rpc.Name.Val, Line: r.place(rpc.Name).Line,
				Request: string(rpc.Input.MessageType.AsIdentifier()), StreamsRequest: rpc.Input.Stream != nil,
				Response: string(rpc.Output.MessageType.AsIdentifier()), StreamsResponse: rpc.Output.Stream != nil})
		}
	}
	r.document.Services = append(r.document.Services, service)
}

func (r *fileReader) readMessage(scope string, name *ast.IdentNode, declarations []ast.MessageElement) {
	if strings.Count(scope, ".") > maxDepth {
		r.tooDeep = r.place(name).Line
		return
	}
	message := &shape.Shape{Kind: shape.Object, Name: shape.Dotted(scope, name.Val), Place: r.place(name)}
	r.document.Types[message.Name] = message
	for _, declaration := range declarations {
		switch node := declaration.(type) {
		case *ast.MessageNode:
			r.readMessage(message.Name, node.Name, node.Decls)
		case *ast.EnumNode:
			r.readEnum(message.Name, node)
		case *ast.OneofNode:
			for _, member := range node.Decls {
				r.readField(message, member, node.Name.Val)
			}
		default:
			r.readField(message, node, "")
		}
	}
}

func (r *fileReader) readField(message *shape.Shape, declaration ast.Node, group string) {
	field := shape.Field{Group: group}
	var name *ast.IdentNode
	var tag *ast.UintLiteralNode
	var label ast.FieldLabel
	switch node := declaration.(type) {
	case *ast.FieldNode:
		name, tag, label = node.Name, node.Tag, node.Label
		field.Shape = typeShape(message.Name, string(node.FldType.AsIdentifier()))
	case *ast.GroupNode:
		name, tag, label = node.Name, node.Tag, node.Label
		r.readMessage(message.Name, node.Name, node.Decls)
		field.Shape = typeShape(message.Name, node.Name.Val)
	case *ast.MapFieldNode:
		name, tag = node.Name, node.Tag
		field.Shape = &shape.Shape{Kind: shape.Map, Format: node.MapType.KeyType.Val,
			Elem: typeShape(message.Name, string(node.MapType.ValueType.AsIdentifier()))}
	}
	if name == nil || tag == nil {
		return
	}
	if label.Repeated {
		field.Shape = &shape.Shape{Kind: shape.Array, Elem: field.Shape}
	}
	field.Name, field.Number, field.Required, field.Place = name.Val, int(tag.Val), label.Required, r.place(name)
	message.Fields = append(message.Fields, field)
}

func (r *fileReader) readEnum(scope string, node *ast.EnumNode) {
	// An unknown number is kept as UNRECOGNIZED, or set aside in proto2; reading goes on.
	enum := &shape.Shape{Kind: shape.Enum, Name: shape.Dotted(scope, node.Name.Val), Open: true, Place: r.place(node.Name)}
	for _, declaration := range node.Decls {
		if value, ok := declaration.(*ast.EnumValueNode); ok {
			number, _ := value.Number.AsInt64()
			enum.Values = append(enum.Values, shape.Value{Name: value.Name.Val, Number: int(number), Place: r.place(value.Name)})
		}
	}
	r.document.Types[enum.Name] = enum
}
