// Package otlp reduces OpenTelemetry traces in OTLP's JSON encoding, one export or one a line, to
// the distinct calls that they show. Queries, credentials and other attributes are not kept.
package otlp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"path"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/internal/problem"
)

// Reader makes a *File of each JSON file under .bizguard/traces/.
var Reader = facts.Reader{
	Format: "otlp",
	Wants: func(file string) bool {
		ext := path.Ext(file)
		return (ext == ".json" || ext == ".jsonl" || ext == ".ndjson") && strings.Contains("/"+file, "/.bizguard/traces/")
	},
	Read: read,
}

// File is the calls of one file, in the order in which they are first seen.
type File struct {
	Calls []Call
}

// Call is a request of the service From. It has either a Verb and a Path, or an RPC.
type Call struct {
	From string
	// To is the service that answered, or else the host that was asked.
	To         string
	Verb, Path string `json:",omitempty"`
	// RPC is SERVICE/METHOD, and System grpc or dubbo.
	RPC, System string `json:",omitempty"`
	// Code is the CLASS.METHOD that made it, if a span tells.
	Code string `json:",omitempty"`
	// Line is where the export that holds it starts.
	Line int
}

type attributes []struct {
	Key   string
	Value struct{ StringValue string }
}

// first returns the value of the first of the keys that has one; older conventions come last.
func (list attributes) first(keys ...string) string {
	for _, key := range keys {
		for _, a := range list {
			if a.Key == key && a.Value.StringValue != "" {
				return a.Value.StringValue
			}
		}
	}
	return ""
}

type span struct {
	TraceID, SpanID, ParentSpanID string
	Kind                          json.RawMessage
	Attributes                    attributes

	service string
	line    int
}

// is takes the kind by number, as OTLP writes it, or by name, as protobuf's own JSON does.
func (s *span) is(number, name string) bool {
	return string(s.Kind) == number || string(s.Kind) == `"SPAN_KIND_`+name+`"`
}

type export struct {
	ResourceSpans []struct {
		Resource   struct{ Attributes attributes }
		ScopeSpans []struct{ Spans []*span }
	}
}

func read(file string, text []byte) (any, []problem.Problem) {
	spans, line, err := decode(text)
	if err != nil {
		return calls(spans), []problem.Problem{{Code: "INVALID_TRACE", File: file, Line: line, Message: "the traces from here on cannot be read: " + err.Error(),
			Remedy: "Export them as OTLP JSON, as the Collector's file exporter does."}}
	}
	return calls(spans), nil
}

// decode returns the spans, and the line at which it stopped.
func decode(text []byte) (spans []*span, line int, err error) {
	decoder, counted := json.NewDecoder(bytes.NewReader(text)), 0
	for line = 1; ; {
		start := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n"))
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		var batch export
		if err := decoder.Decode(&batch); errors.Is(err, io.EOF) {
			return spans, line, nil
		} else if err != nil {
			return spans, line, err
		}
		if batch.ResourceSpans == nil && spans == nil {
			return nil, line, errors.New("there is no resourceSpans")
		}
		for _, resource := range batch.ResourceSpans {
			for _, scope := range resource.ScopeSpans {
				for _, s := range scope.Spans {
					if s != nil {
						s.service, s.line = resource.Resource.Attributes.first("service.name"), line
						spans = append(spans, s)
					}
				}
			}
		}
	}
}

func calls(spans []*span) *File {
	byID := map[[2]string]*span{}
	for _, s := range spans {
		byID[[2]string{s.TraceID, s.SpanID}] = s
	}
	parent := func(s *span) *span {
		if s.ParentSpanID == "" {
			return nil
		}
		return byID[[2]string{s.TraceID, s.ParentSpanID}]
	}
	found, seen, answered := &File{}, map[Call]bool{}, map[*span]bool{}
	add := func(client, described *span, to string) {
		call := describe(described.Attributes)
		call.From, call.To, call.Code = client.service, cmp.Or(to, call.To), code(client)
		if above := parent(client); call.Code == "" && above != nil && above.service == client.service {
			call.Code = code(above)
		}
		if (call.RPC != "" || call.Verb != "" && call.Path != "") && !seen[call] {
			seen[call], call.Line = true, client.line
			found.Calls = append(found.Calls, call)
		}
	}
	for _, s := range spans {
		if client := parent(s); s.is("2", "SERVER") && client != nil && client.service != s.service {
			answered[client] = true
			add(client, s, s.service)
		}
	}
	for _, s := range spans {
		if s.is("3", "CLIENT") && !answered[s] {
			add(s, s, "")
		}
	}
	return found
}

func describe(a attributes) Call {
	call := Call{To: a.first("peer.service", "server.address", "net.peer.name")}
	if method := a.first("rpc.method"); method != "" {
		call.RPC = strings.TrimPrefix(a.first("rpc.service")+"/"+method, "/")
		call.System = strings.TrimPrefix(a.first("rpc.system", "rpc.system.name"), "apache_")
		return call
	}
	call.Verb = a.first("http.request.method", "http.method")
	if address, err := url.Parse(a.first("url.full", "http.url", "url.path", "http.target")); err == nil {
		call.To, call.Path = cmp.Or(address.Host, call.To), address.Path
	}
	if route := a.first("http.route"); route != "" && !strings.Contains(route, "*") {
		call.Path = route
	}
	return call
}

func code(s *span) string {
	if function := s.Attributes.first("code.function"); function != "" {
		return s.Attributes.first("code.namespace") + "." + function
	}
	return s.Attributes.first("code.function.name")
}
