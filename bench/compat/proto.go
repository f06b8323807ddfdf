package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"bizguard/ingest/format/proto"
	"bizguard/ingest/shape"
	"bizguard/internal/problem"
)

// bufConfig asks for what breaks on the wire, binary or JSON, and for removed RPCs.
const bufConfig = "version: v2\nbreaking:\n  use: [WIRE_JSON, RPC_NO_DELETE]\n"

// protoEdit replaces text in a message that a request or a response leads to, or in the service.
type protoEdit struct{ name, from, to string }

func messageEdits() []protoEdit {
	const field = "string edited = 20;"
	enum := func(values string) string { return "enum E { E_NONE = 0; " + values + " } E edited = 20;" }
	edits := []protoEdit{
		{"add field", "", field},
		{"remove field", field, ""},
		{"remove and reserve field", field, `reserved 20; reserved "edited";`},
		{"rename field", field, "string renamed = 20;"},
		{"renumber field", field, "string edited = 21;"},
		{"swap numbers", field + " string more = 21;", "string edited = 21; string more = 20;"},
		{"reorder fields", field + " string more = 21;", "string more = 21; " + field},
		{"make repeated", field, "repeated " + field},
		{"make single", "repeated " + field, field},
		{"make optional", field, "optional " + field},
		{"scalar to message", field, "message M {} M edited = 20;"},
		{"rename message", "message M { string a = 1; } M edited = 20;", "message N { string a = 1; } N edited = 20;"},
		{"retype map value", "map<string, string> edited = 20;", "map<string, double> edited = 20;"},
		{"retype map key", "map<string, string> edited = 20;", "map<int32, string> edited = 20;"},
		{"move one field into a oneof", field, "oneof o { " + field + " }"},
		{"move two fields into a oneof", field + " string more = 21;", "oneof o { " + field + " string more = 21; }"},
		{"move two fields out of a oneof", "oneof o { " + field + " string more = 21; }", field + " string more = 21;"},
		{"add to a oneof", "oneof o { " + field + " }", "oneof o { " + field + " string more = 21; }"},
		{"add enum value", enum(""), enum("E_A = 1;")},
		{"remove enum value", enum("E_A = 1;"), enum("")},
		{"rename enum value", enum("E_A = 1;"), enum("E_B = 1;")},
		{"renumber enum value", enum("E_A = 1;"), enum("E_A = 2;")},
		{"deprecate field", field, "string edited = 20 [deprecated = true];"},
	}
	for _, types := range [][2]string{{"int32", "int64"}, {"int64", "int32"}, {"int32", "uint32"}, {"int32", "sint32"},
		{"int32", "fixed32"}, {"float", "double"}, {"string", "bytes"}, {"bytes", "string"}, {"string", "int32"}, {"bool", "int32"}} {
		edits = append(edits, protoEdit{types[0] + " to " + types[1], types[0] + " edited = 20;", types[1] + " edited = 20;"})
	}
	return edits
}

const rpc = "rpc Call (request0) returns (response0);"

var serviceEdits = []protoEdit{
	{"add RPC", rpc, rpc + " rpc More (request0) returns (response0);"},
	{"remove RPC", rpc, ""},
	{"rename RPC", rpc, strings.Replace(rpc, "Call", "Ask", 1)},
	{"stream the request", rpc, strings.Replace(rpc, "(request", "(stream request", 1)},
	{"stream the response", rpc, strings.Replace(rpc, "(response", "(stream response", 1)},
}

const (
	oneWay   = "safe in this direction"
	sameWire = "the bytes are the same"
	overflow = "some values change"
	lost     = "the value is lost all the same"
)

var bufDifferences = map[string]string{
	"request: int32 to int64": oneWay, "response: int64 to int32": oneWay,
	"request: string to bytes": oneWay, "response: bytes to string": oneWay,
	"request: move two fields out of a oneof": oneWay, "response: move two fields into a oneof": oneWay,
	"request: move one field into a oneof": sameWire, "response: move one field into a oneof": sameWire,
	"request: rename message": sameWire, "response: rename message": sameWire,
	"request: int32 to uint32": overflow, "response: int32 to uint32": overflow,
	"request: remove and reserve field": lost, "response: remove and reserve field": lost,
}

func runBuf(binary, dir string, random *rand.Rand, pairs int) ([]trial, error) {
	for _, side := range []string{"old", "new"} {
		if err := os.Mkdir(filepath.Join(dir, side), 0o700); err != nil {
			return nil, err
		}
	}
	trials := make([]trial, pairs)
	for i := range trials {
		where, edit := pick(random, "request", "response"), pick(random, messageEdits()...)
		if random.IntN(12) == 0 {
			where, edit = "service", pick(random, serviceEdits...)
		}
		file, seed := fmt.Sprintf("p%d.proto", i), random.Uint64()
		var contracts [2]shape.Contract
		for side, version := range [][2]string{{"old", edit.from}, {"new", edit.to}} {
			text := protoFile(rand.New(rand.NewPCG(seed, 0)), i, where, version[1])
			if err := os.WriteFile(filepath.Join(dir, version[0], file), text, 0o600); err != nil {
				return nil, err
			}
			read, problems := proto.Reader.Read(file, text)
			if problems != nil {
				return nil, problem.List(problems)
			}
			document := read.(*proto.Document)
			contracts[side] = shape.Contract{Operations: document.Operations(file), Types: proto.Types(document)}
		}
		name := where + ": " + edit.name
		trials[i] = trial{edit: name, deliberate: bufDifferences[name], ours: len(shape.CompareContracts(contracts[0], contracts[1], shape.Protobuf)) > 0}
	}
	if err := os.WriteFile(filepath.Join(dir, "new", "buf.yaml"), []byte(bufConfig), 0o600); err != nil {
		return nil, err
	}
	out, err := output(dir, 100, binary, "breaking", "new", "--against", "old", "--error-format", "json")
	if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(out) {
		var finding struct{ Path, Type string }
		var i int
		if err := json.Unmarshal(line, &finding); err != nil {
			return nil, err
		}
		if _, err := fmt.Sscanf(filepath.Base(finding.Path), "p%d.proto", &i); err != nil || finding.Type == "COMPILE" {
			return nil, fmt.Errorf("unexpected output: %s", line)
		}
		trials[i].theirs = true
	}
	return trials, nil
}

// protoFile puts the edited text at the end of a random chain of messages, some of them recursive.
func protoFile(random *rand.Rand, i int, where, edited string) []byte {
	service := rpc
	if where == "service" {
		service = edited
	}
	text := fmt.Appendf(nil, "syntax = \"proto3\";\npackage p%d;\nservice S { %s }\n", i, service)
	for _, side := range []string{"request", "response"} {
		last := random.IntN(4)
		for level := range last + 1 {
			text = fmt.Appendf(text, "message %s%d { %s other = 1; ", side, level, pick(random, "string", "int64", "bool", side+"0"))
			if level < last {
				text = fmt.Appendf(text, pick(random, "%s%d", "repeated %s%d", "map<string, %s%d>")+" next = 2;", side, level+1)
			} else if side == where {
				text = append(text, edited...)
			}
			text = append(text, " }\n"...)
		}
	}
	return text
}
