package proto

import (
	"strings"

	"bizguard/ingest/shape"
)

// typeShape gives a scalar, or a reference of the form "SCOPE NAME", which only all files together can resolve.
func typeShape(scope, name string) *shape.Shape {
	switch name {
	case "bool":
		return &shape.Shape{Kind: shape.Bool}
	case "string":
		return &shape.Shape{Kind: shape.String}
	case "bytes":
		return &shape.Shape{Kind: shape.Bytes}
	case "float", "double":
		return &shape.Shape{Kind: shape.Float, Format: name}
	case "int32", "int64", "uint32", "uint64", "sint32", "sint64", "fixed32", "fixed64", "sfixed32", "sfixed64":
		return &shape.Shape{Kind: shape.Int, Format: name}
	}
	return &shape.Shape{Kind: shape.Ref, Name: scope + " " + name}
}

// Types resolves type names as protoc does, from the innermost scope outwards. Of documents that
// declare one name, the first counts.
func Types(documents ...*Document) *shape.Types {
	return shape.NewTypes(func(reference string) *shape.Shape {
		scope, name, _ := strings.Cut(reference, " ")
		if absolute, ok := strings.CutPrefix(name, "."); ok {
			scope, name = "", absolute
		}
		for {
			full := shape.Dotted(scope, name)
			for _, document := range documents {
				if found := document.Types[full]; found != nil {
					return found
				}
			}
			if full == "google.protobuf.Empty" {
				return empty
			}
			if scope == "" {
				return nil
			}
			scope = scope[:max(0, strings.LastIndexByte(scope, '.'))]
		}
	})
}

var empty = &shape.Shape{Kind: shape.Object, Name: "google.protobuf.Empty"}

// Operations lists the RPCs of the document that was read from file, each named like shop.Orders/Pay.
func (d *Document) Operations(file string) []*shape.Operation {
	body := func(name string, streams bool) []shape.Body {
		if streams {
			return []shape.Body{{Media: "stream", Shape: typeShape(d.Package, name)}}
		}
		return []shape.Body{{Shape: typeShape(d.Package, name)}}
	}
	var operations []*shape.Operation
	for _, service := range d.Services {
		for _, rpc := range service.RPCs {
			operations = append(operations, &shape.Operation{Name: service.FullName + "/" + rpc.Name,
				Requests: body(rpc.Request, rpc.StreamsRequest), Responses: body(rpc.Response, rpc.StreamsResponse),
				Place: shape.Place{File: file, Line: rpc.Line}})
		}
	}
	return operations
}

// Camel spells a name as protoc does in Java accessors: coupon_id becomes CouponId.
func Camel(name string) string {
	var out []byte
	capital := true
	for _, c := range []byte(name) {
		switch {
		case 'a' <= c && c <= 'z' && capital:
			out, capital = append(out, c-'a'+'A'), false
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
			out, capital = append(out, c), false
		case '0' <= c && c <= '9':
			out, capital = append(out, c), true
		default:
			capital = true
		}
	}
	return string(out)
}
