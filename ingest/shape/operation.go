package shape

import (
	"fmt"
	"slices"
	"strings"
)

// Operation is one HTTP endpoint or RPC.
type Operation struct {
	// Name is like POST /orders/{id} or shop.Orders/Pay.
	Name string `json:"name"`
	// Parameters are named by where they go, as query.page, header.x-key or path.1 (the first variable).
	Parameters []Field `json:"parameters,omitempty"`
	// Requests and Responses hold one body for each media type, and status.
	Requests        []Body `json:"requests,omitempty"`
	RequestRequired bool   `json:"request_required,omitempty"`
	Responses       []Body `json:"responses,omitempty"`
	Place
}

// Body is one form of a request or response.
type Body struct {
	Status string `json:"status,omitempty"`
	// Media is a media type, or "stream" for a streamed protobuf message.
	Media string `json:"media,omitempty"`
	// Shape is nil where there is no content.
	Shape *Shape `json:"shape,omitempty"`
}

// Success returns the shape of the first successful response that has one, or nil.
func (o *Operation) Success() *Shape {
	for _, body := range o.Responses {
		if body.succeeds() && body.Shape != nil {
			return body.Shape
		}
	}
	return nil
}

func (b Body) succeeds() bool { return b.Status == "" || strings.HasPrefix(b.Status, "2") }

// CompareOperations lists the breaks between two versions of one operation.
func CompareOperations(before, after *Operation, old, now *Types, encoding Encoding) []Break {
	parameters := func(o *Operation) *Shape { return &Shape{Kind: Object, Fields: o.Parameters, Place: o.Place} }
	breaks := Compare(Schema{parameters(before), old}, Schema{parameters(after), now}, encoding, Request)
	breaks = slices.DeleteFunc(breaks, func(b Break) bool { // every parameter travels as text
		m := b.Mismatch
		return m.Fault == WrongType && m.Reader.Kind == String && m.Reader.Format == "" && m.Writer.Elem == nil
	})
	for i := range breaks {
		breaks[i].Message = strings.Replace(breaks[i].Message, "request field", "parameter", 1)
	}
	add := func(code string, direction Direction, format string, arguments ...any) {
		breaks = append(breaks, Break{Code: code, Message: fmt.Sprintf(format, arguments...), Direction: direction, Place: after.Place})
	}
	if after.RequestRequired && !before.RequestRequired {
		add("INPUT_REQUIRED", Request, "the request body becomes required")
	}
	for _, direction := range []Direction{Request, Response} {
		bodies, others := before.Requests, after.Requests
		if direction == Response {
			bodies, others = before.Responses, after.Responses
		}
		for _, body := range bodies {
			sameStatus := func(b Body) bool { return b.Status == body.Status }
			at := slices.IndexFunc(others, func(b Body) bool { return sameStatus(b) && sameMedia(b.Media, body.Media) })
			switch {
			case at >= 0 && body.Shape != nil:
				breaks = append(breaks, Compare(Schema{body.Shape, old}, Schema{others[at].Shape, now}, encoding, direction)...)
			case at >= 0:
			case encoding == Protobuf:
				add("STREAMING_CHANGED", direction, "the %s changes between a stream and one message", direction)
			case direction == Response && !slices.ContainsFunc(others, sameStatus):
				if body.succeeds() {
					add("STATUS_REMOVED", direction, "the response with status %s is removed", body.Status)
				}
			case body.Shape != nil:
				add("BODY_REMOVED", direction, "%s is removed", strings.Join(strings.Fields("the "+body.Media+" "+string(direction)+" body"), " "))
			}
		}
	}
	var distinct []Break
	seen := map[string]bool{}
	for _, b := range breaks {
		if b.File == "" {
			b.Place = after.Place
		}
		if !seen[b.Message] {
			seen[b.Message] = true
			distinct = append(distinct, b)
		}
	}
	return distinct
}

func sameMedia(a, b string) bool {
	a, _, _ = strings.Cut(a, ";")
	b, _, _ = strings.Cut(b, ";")
	return strings.EqualFold(a, b) || a != "" && b != "" && (a == "*/*" || b == "*/*")
}

// Key is the name without the names of its path variables, which do not travel.
func (o *Operation) Key() string {
	var key strings.Builder
	for rest, more := o.Name, true; more; {
		var literal string
		literal, rest, more = strings.Cut(rest, "{")
		if key.WriteString(literal); more {
			key.WriteString("{}")
			_, rest, _ = strings.Cut(rest, "}")
		}
	}
	return strings.TrimSuffix(key.String(), "/")
}

// Contract is one version of a set of operations.
type Contract struct {
	Operations []*Operation
	Types      *Types
}

// Change is what becomes of one operation. After is nil if it is gone.
type Change struct {
	Before, After *Operation
	Breaks        []Break
}

// CompareContracts lists the operations that break, in their old order.
func CompareContracts(before, after Contract, encoding Encoding) []Change {
	kept := map[string]*Operation{}
	for _, o := range after.Operations {
		kept[o.Key()] = o
	}
	var changes []Change
	for _, o := range before.Operations {
		change := Change{Before: o, After: kept[o.Key()]}
		if change.After == nil {
			change.Breaks = []Break{{Code: "OPERATION_REMOVED", Message: "it is removed", Place: o.Place}}
		} else {
			change.Breaks = CompareOperations(o, change.After, before.Types, after.Types, encoding)
		}
		if len(change.Breaks) > 0 {
			changes = append(changes, change)
		}
	}
	return changes
}
