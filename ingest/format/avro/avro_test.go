package avro

import (
	"strings"
	"testing"

	"bizguard/ingest/shape"
)

const paid = `{"type": "record", "name": "Paid", "namespace": "shop", "fields": [
  {"name": "id", "type": "int"},
  {"name": "note", "type": ["null", "string"], "default": null},
  {"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["NEW", "DONE"]}},
  {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
  {"name": "means", "type": ["string", "Card"]},
  {"name": "earlier", "type": {"type": "array", "items": "Paid"}}]}`

const card = `{"type": "record", "name": "shop.Card", "fields": [{"name": "number", "type": "string"}]}`

func schema(t *testing.T, old, now string) shape.Schema {
	t.Helper()
	var documents []*Document
	for _, text := range []string{paid, card} {
		document, problems := Reader.Read("a.avsc", []byte(strings.ReplaceAll(text, old, now)))
		if problems != nil {
			t.Fatal(problems)
		}
		documents = append(documents, document.(*Document))
	}
	return shape.Schema{Root: documents[0].Types[documents[0].Roots[0]], Types: Types(documents...)}
}

// Backward: a new reader with old data. Forward: an old reader with new data.
func TestResolution(t *testing.T) {
	for _, c := range []struct {
		old, now          string
		backward, forward bool
	}{
		{`"int"},`, `"int"}, {"name": "x", "type": "int", "default": 0},`, true, true},
		{`"int"},`, `"int"}, {"name": "x", "type": "int"},`, false, true},
		{`{"name": "id", "type": "int"},`, ``, true, false},
		{`"int"`, `"long"`, true, false},
		{`"int"`, `"double"`, true, false},
		{`"int"`, `["null", "int"]`, true, false},
		{`"name": "id"`, `"name": "key", "aliases": ["id"]`, true, false},
		{`"DONE"]`, `"DONE", "LOST"]`, true, false},
		{`, "DONE"]`, `], "default": "NEW"`, true, true},
		{`"State"`, `"Status"`, false, false},
		{`"State"`, `"other.State"`, true, true},
		{`millis`, `micros`, false, false},
		{`["string", "Card"]`, `["string", "Card", "int"]`, true, false},
		{`"number", "type": "string"`, `"number", "type": "bytes"`, true, true},
		{`"number", "type": "string"`, `"number", "type": "long"`, false, false},
	} {
		reads := func(writer, reader shape.Schema) bool {
			for _, m := range shape.Mismatches(writer, reader, shape.Avro, shape.Response) {
				if m.Fatal {
					return false
				}
			}
			return true
		}
		before, after := schema(t, "", ""), schema(t, c.old, c.now)
		if backward, forward := reads(before, after), reads(after, before); backward != c.backward || forward != c.forward {
			t.Errorf("%s to %s: backward %v, forward %v", c.old, c.now, backward, forward)
		}
	}
}

func TestAFieldWithoutATypeCostsOnlyItself(t *testing.T) {
	document, problems := Reader.Read("a.avsc", []byte(strings.Replace(paid, `, "type": "int"`, "", 1)))
	if len(problems) != 1 || problems[0].Line != 2 || document.(*Document).Types["shop.Paid"].Field("at").Line != 5 {
		t.Errorf("problems: %v", problems)
	}
}
