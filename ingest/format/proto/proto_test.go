package proto

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/ingest/shape"
)

const orders = `syntax = "proto3";
package shop.v1;
import "google/protobuf/empty.proto";
service Orders {
  rpc Pay (PayRequest) returns (Order);
  rpc Watch (google.protobuf.Empty) returns (stream .shop.v1.Order);
}
message PayRequest { string id = 1; int32 cents = 2; string card = 3; string iban = 4; }
message Order {
  enum State { NEW = 0; PAID = 1; }
  State state = 1;
  repeated Order parts = 2;
  map<string, int32> counts = 3;
}
`

func parse(t *testing.T, text string) *Document {
	t.Helper()
	document, problems := Reader.Read("api/orders.proto", []byte(text))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return document.(*Document)
}

func TestServicesAndJavaPackage(t *testing.T) {
	d := parse(t, orders)
	want := []Service{{Name: "Orders", FullName: "shop.v1.Orders", Line: 4, RPCs: []RPC{
		{Name: "Pay", Line: 5, Request: "PayRequest", Response: "Order"},
		{Name: "Watch", Line: 6, Request: "google.protobuf.Empty", Response: ".shop.v1.Order", StreamsResponse: true}}}}
	if diff := cmp.Diff(want, d.Services); diff != "" {
		t.Error(diff)
	}
	if got := d.JavaPackage; got != "shop.v1" {
		t.Error(got)
	}
	d = parse(t, orders+`option java_package = "com.shop"; option java_multiple_files = true; option java_outer_classname = "Api";`)
	if got := d.JavaPackage; got != "com.shop" {
		t.Error(got)
	}
}

func TestCompatibility(t *testing.T) {
	for _, c := range []struct{ old, now, want string }{
		{"string id = 1;", "string id = 1; string note = 9;", ""},
		{"PAID = 1;", "PAID = 1; LOST = 2;", ""},
		{"int32 cents", "int64 cents", ""},
		{"PayRequest", "Payment", ""},
		{"string card = 3;", "oneof means { string card = 3; }", ""},
		{"string card = 3; string iban = 4;", "oneof means { string card = 3; string iban = 4; }", "ONEOF_CHANGED ONEOF_CHANGED"},
		{"int32 cents", "sint32 cents", "TYPE_CHANGED"},
		{"int32> counts", "int64> counts", "TYPE_CHANGED"},
		{"<string,", "<int32,", "TYPE_CHANGED"},
		{"state = 1", "state = 7", "NUMBER_CHANGED"},
		{"state = 1", "status = 1", "FIELD_RENAMED"},
		{"PAID = 1", "PAID = 2", "NUMBER_CHANGED"},
		{"PAID = 1;", "", "ENUM_VALUE_REMOVED"},
		{"repeated Order parts = 2;", "reserved 2;", "FIELD_REMOVED"},
		{"repeated Order", "Order", "TYPE_CHANGED"},
		{"returns (Order)", "returns (stream Order)", "STREAMING_CHANGED"},
	} {
		before, after := parse(t, orders), parse(t, strings.ReplaceAll(orders, c.old, c.now))
		var codes []string
		for _, b := range shape.CompareOperations(before.Operations("f")[0], after.Operations("f")[0], Types(before), Types(after), shape.Protobuf) {
			codes = append(codes, b.Code)
		}
		if got := strings.Join(codes, " "); got != c.want {
			t.Errorf("%q to %q: got %q, want %q", c.old, c.now, got, c.want)
		}
	}
}

func TestAFaultCostsOnlyItsDeclaration(t *testing.T) {
	document, problems := Reader.Read("a.proto", []byte(strings.Replace(orders, "int32 cents = 2;", "int32 cents = ;", 1)))
	if len(problems) != 1 || problems[0].Line != 8 {
		t.Errorf("problems: %v", problems)
	}
	if d := document.(*Document); len(d.Services) != 1 || d.Types["shop.v1.Order"] == nil {
		t.Errorf("lost the rest: %+v", d)
	}
}

func TestEveryTruncationIsSurvived(t *testing.T) {
	for end := range orders {
		if document, _ := Reader.Read("a.proto", []byte(orders[:end])); document == nil {
			t.Fatalf("no document at %d", end)
		}
	}
}
