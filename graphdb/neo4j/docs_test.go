package neo4j_test

import (
	"fmt"
	"os"
	"regexp"
	"testing"

	"bizguard/graphdb"
	"bizguard/graphdb/neo4j/neo4jtest"
	"bizguard/internal/testkit"
)

// coupons names each node by its id.
func coupons() graphdb.Part {
	part := graphdb.Part{Owner: "all", Unknowns: []graphdb.Unknown{{Code: "REFLECTION", File: "Mapper.java", Line: 9, Message: "a call by name"}}}
	const redeem, list, pay = "POST /coupons/{id}/redeem", "GET /coupons", "POST /pay"
	for _, n := range []struct {
		service string
		t       graphdb.NodeType
		names   []string
	}{
		{"core", graphdb.Endpoint, []string{redeem, list}},
		{"core", graphdb.Method, []string{"Controller.redeem", "RedemptionService.redeem"}},
		{"core", graphdb.TestCase, []string{"RedeemTest.once"}},
		{"merchant", graphdb.Endpoint, []string{pay}},
		{"merchant", graphdb.Method, []string{"Checkout.pay", "Listener.on"}},
		{"", graphdb.Table, []string{"redemption"}},
		{"", graphdb.Topic, []string{"redeemed"}},
	} {
		for _, name := range n.names {
			part.Nodes = append(part.Nodes, graphdb.Node{ID: name, Type: n.t, Name: name, Service: n.service})
		}
	}
	for line, e := range [][4]string{
		{pay, "HANDLED_BY", "Checkout.pay"}, {"Checkout.pay", "REQUESTS", redeem}, {redeem, "HANDLED_BY", "Controller.redeem"},
		{"Controller.redeem", "CALLS", "RedemptionService.redeem"}, {"RedeemTest.once", "CALLS", "Controller.redeem"},
		{"RedemptionService.redeem", "WRITES", "redemption", "insert"}, {"Listener.on", "READS", "redemption"},
		{"RedemptionService.redeem", "PUBLISHES", "redeemed"}, {"Listener.on", "CONSUMES", "redeemed"},
	} {
		part.Edges = append(part.Edges, graphdb.Edge{From: e[0], Type: graphdb.EdgeType(e[1]), To: e[2], Detail: e[3], File: "A.java", Line: line + 1})
	}
	return part
}

func TestDocumentedQueriesShowTheLatestSnapshot(t *testing.T) {
	store := open(t, neo4jtest.Options(t))
	gone := graphdb.Part{
		Owner:    "gone",
		Nodes:    []graphdb.Node{{ID: "old", Type: graphdb.Endpoint, Name: "GET /old", Service: "core"}},
		Unknowns: []graphdb.Unknown{{Code: "UNRESOLVED_URL"}},
		Edges: []graphdb.Edge{
			{From: "Listener.on", Type: graphdb.Requests, To: "GET /coupons"},
			{From: "Checkout.pay", Type: graphdb.Calls, To: "RedemptionService.redeem"},
			{From: "Checkout.pay", Type: graphdb.Writes, To: "redemption"},
		},
	}
	testkit.Check(t, store.Push(t.Context(), graphdb.Delta{ID: "1", Parts: []graphdb.Part{coupons(), gone}}))
	testkit.Check(t, store.Push(t.Context(), graphdb.Delta{ID: "2", Base: "1", Removed: []string{gone.Owner}}))

	want := []string{
		"[[merchant core 1]]",
		"[[merchant Checkout.pay A.java 2]]",
		"[[core GET /coupons] [merchant POST /pay]]",
		"[[[POST /coupons/{id}/redeem Controller.redeem RedemptionService.redeem]] " +
			"[[POST /pay Checkout.pay POST /coupons/{id}/redeem Controller.redeem RedemptionService.redeem]]]",
		"[[RedemptionService.redeem insert A.java 6]]",
		"[[redemption [core merchant]]]",
		"[[redeemed [core] [merchant]]]",
		"[[RedeemTest.once]]",
		"[[Controller.redeem 1] [RedemptionService.redeem 1]]",
		"[[REFLECTION Mapper.java 9 a call by name]]",
	}
	page, err := os.ReadFile("../../docs/neo4j.md")
	testkit.Check(t, err)
	queries := regexp.MustCompile("(?s)```cypher\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(queries) != len(want) {
		t.Fatalf("the page has %d queries, want %d", len(queries), len(want))
	}
	for i, query := range queries {
		if rows, err := store.Query(t.Context(), query[1]); err != nil || fmt.Sprint(rows) != want[i] {
			t.Errorf("%sgives %v, %v\nwant  %s", query[1], rows, err, want[i])
		}
	}
}
