package storetest

import (
	"fmt"
	"slices"
	"strings"

	"bizguard/graphdb"
)

func method(id string) graphdb.Node {
	return graphdb.Node{ID: id, Type: graphdb.Method, Name: "Shop." + id, Service: "shop", File: "Shop.java", Line: 3}
}

func edge(from string, edgeType graphdb.EdgeType, to string, line int) graphdb.Edge {
	return graphdb.Edge{From: from, To: to, Type: edgeType, File: "Shop.java", Line: line}
}

func empty(s *subject) {
	s.checkAll()
	s.missing("none")
	s.missing("")
	s.prune("none")
	s.push(graphdb.Delta{ID: "empty"})
	s.push(graphdb.Delta{ID: "blank", Base: "empty", Parts: []graphdb.Part{{Owner: "a"}}, Removed: []string{"never"}})
	s.checkAll(append(around("a"), search("", 5))...)
	s.push(version("full", "", 1))
	s.check("full", append(around(),
		listQuestion("NodesOfType", graphdb.Graph.NodesOfType, nil),
		listQuestion("EdgesOfType", graphdb.Graph.EdgesOfType, nil),
		listQuestion("NodesOfType", graphdb.Graph.NodesOfType, []graphdb.NodeType{"`) DELETE n //"}),
		listQuestion("EdgesOfType", graphdb.Graph.EdgesOfType, []graphdb.EdgeType{"`]-() DELETE r //"}))...)
}

// expect holds Reach to an answer that is written out, and so tests the reference too.
func (s *subject) expect(id string, query graphdb.ReachQuery, want string) {
	s.Helper()
	got, err := s.open(id).Reach(s.Context(), query)
	s.must(err)
	var words []string
	for _, hop := range got.Hops {
		words = append(words, fmt.Sprintf("%d:%s<%s@%d", hop.Distance, hop.Node.ID, hop.Previous, hop.Edge.Line))
	}
	if got.Truncated {
		words = append(words, "...")
	}
	if text := strings.Join(words, " "); text != want {
		s.Fatalf("Reach(%+v) = %s, want %s", query, text, want)
	}
	s.check(id, reach(query))
}

func workedExample(s *subject) {
	s.push(graphdb.Delta{ID: "1", Parts: []graphdb.Part{{
		Owner: "Shop.java",
		Nodes: []graphdb.Node{method("save"), method("pay"), {ID: "topic", Type: graphdb.Topic, Name: "paid"}},
		Edges: []graphdb.Edge{
			edge("class", graphdb.Contains, "save", 1), edge("save", graphdb.Writes, "table", 2),
			edge("pay", graphdb.Calls, "save", 3), edge("pay", graphdb.Publishes, "topic", 4),
			edge("mail", graphdb.Consumes, "topic", 5), edge("entity", graphdb.MapsTo, "table", 6),
			edge("save", graphdb.Calls, "pay", 7), edge("mail", graphdb.Calls, "mail", 8),
		},
	}}})
	table := []string{"table"}
	s.expect("1", graphdb.ReachQuery{Seeds: table}, "1:entity<table@6 1:save<table@2 2:pay<save@3 3:topic<pay@4 4:mail<topic@5")
	s.expect("1", graphdb.ReachQuery{Seeds: table, MaxDistance: 4, MaxNodes: 5}, "1:entity<table@6 1:save<table@2 2:pay<save@3 3:topic<pay@4 4:mail<topic@5")
	s.expect("1", graphdb.ReachQuery{Seeds: table, MaxDistance: 2}, "1:entity<table@6 1:save<table@2 2:pay<save@3 ...")
	s.expect("1", graphdb.ReachQuery{Seeds: table, MaxNodes: 2}, "1:entity<table@6 1:save<table@2 ...")
	s.expect("1", graphdb.ReachQuery{Seeds: table, MaxNodes: 1}, "1:entity<table@6 ...")
	s.expect("1", graphdb.ReachQuery{Seeds: []string{"pay", "absent", "entity", "pay"}}, "1:save<pay@7 1:table<entity@6 1:topic<pay@4 2:mail<topic@5")
	s.expect("1", graphdb.ReachQuery{Seeds: []string{"mail"}, Upstream: true}, "1:topic<mail@5 2:pay<topic@4 3:save<pay@3 4:table<save@2 5:entity<table@6")
	s.expect("1", graphdb.ReachQuery{Seeds: []string{"class"}}, "")
	s.checkAll(append(around("table", "pay", "pay"), search("PA", 1), search("pa", 0), search("shop.", 9), search("", 2))...)
}

func ties(s *subject) {
	least := graphdb.Edge{From: "z", To: "b", Type: graphdb.Calls, File: "B.java", Line: 9, Detail: "b", Site: 2}
	edges := []graphdb.Edge{
		edge("c", graphdb.Calls, "seed", 1), edge("b", graphdb.Calls, "seed", 2), edge("z", graphdb.Calls, "c", 1),
		edge("y", graphdb.Calls, "c", 1), edge("c", graphdb.FlowsTo, "y", 5),
		{From: "z", To: "b", Type: graphdb.Reads, File: "A.java", Line: 1},
		{From: "z", To: "b", Type: graphdb.Calls, File: "C.java", Line: 1},
		{From: "z", To: "b", Type: graphdb.Calls, File: "B.java", Line: 10},
		{From: "z", To: "b", Type: graphdb.Calls, File: "B.java", Line: 9, Detail: "c"},
		{From: "z", To: "b", Type: graphdb.Calls, File: "B.java", Line: 9, Detail: "b", Site: 10}, least,
	}
	for _, id := range []string{"given", "reversed"} {
		s.push(graphdb.Delta{ID: id, Parts: []graphdb.Part{{Owner: "a", Edges: slices.Clone(edges)}}})
		s.expect(id, graphdb.ReachQuery{Seeds: []string{"seed"}}, "1:b<seed@2 1:c<seed@1 2:y<c@5 2:z<b@9")
		slices.Reverse(edges)
	}
	s.checkAll(around("z")...)
}

func sharedByParts(s *subject) {
	part := func(owner string, nodeType graphdb.NodeType) graphdb.Part {
		call, unknown := edge("n", graphdb.Calls, "seed", 1), graphdb.Unknown{Code: "REFLECTION", File: "Shop.java", Line: 1}
		return graphdb.Part{
			Owner: owner, Edges: []graphdb.Edge{call, call}, Unknowns: []graphdb.Unknown{unknown, unknown},
			Nodes: []graphdb.Node{{ID: "n", Type: nodeType, Name: "of " + owner}, {ID: "n", Type: graphdb.Job, Name: "again"}},
		}
	}
	s.push(graphdb.Delta{ID: "bc", Parts: []graphdb.Part{part("c", graphdb.Topic), part("b", graphdb.Table)}})
	s.push(graphdb.Delta{ID: "abc", Base: "bc", Parts: []graphdb.Part{part("a", graphdb.Class)}})
	s.push(graphdb.Delta{ID: "c", Base: "abc", Removed: []string{"a", "b"}})
	s.push(graphdb.Delta{ID: "d", Base: "c", Removed: []string{"c", "d"}, Parts: []graphdb.Part{part("d", graphdb.Team)}})
	s.push(graphdb.Delta{ID: "none", Base: "d", Removed: []string{"d"}})
	s.checkAll(append(around("n"), search("of c", 5), search("of", 1), search("again", 1), reach(graphdb.ReachQuery{Seeds: []string{"seed"}}),
		listQuestion("NodesOfType", graphdb.Graph.NodesOfType, []graphdb.NodeType{graphdb.Topic, graphdb.Job}))...)
}

// oddTexts are hard to quote, to fold, to index or to order.
var oddTexts = []string{
	"plain", "Plain", " ", "it's \"quoted\"", "back`tick\\", "$x {y} %s _ *.?", "') DETACH DELETE n //", "'; DROP TABLE nodes; --",
	"line\nbreak\ttab", "nul\x00byte", "nul", `\u0060`, "订单", "ÉCOLE", "école", "İstanbul", "ΟΔΟΣ", "\uffee", "😀", "\ufffd",
	"latin1 \xe9", "latin1 \xe8", "\U0010ffff", strings.Repeat("long ", 2500) + "b", strings.Repeat("long ", 2500) + "a",
}

func oddText(s *subject) {
	var parts []graphdb.Part
	for i, text := range oddTexts {
		parts = append(parts, graphdb.Part{
			Owner: text,
			Nodes: []graphdb.Node{
				{ID: text, Type: graphdb.Field, Name: text, Service: text, File: text, Line: i, Detail: text, Test: true},
				{ID: "shared", Type: graphdb.Field, Name: "shared", Line: i},
			},
			Edges: []graphdb.Edge{
				{From: text, To: "seed", Type: graphdb.Calls, File: text, Line: i, Detail: text, Site: i},
				edge("shared", graphdb.Calls, text, i), {From: "many", To: "seed", Type: graphdb.Calls, File: text},
			},
			Unknowns: []graphdb.Unknown{{Code: text, File: text, Line: i, Message: text, Remedy: text, Node: text, Detail: text}},
		})
	}
	s.push(graphdb.Delta{ID: "sha256:a/../b 'é'", Parts: parts})
	s.push(graphdb.Delta{ID: "late", Base: s.order[0], Removed: slices.DeleteFunc(slices.Clone(oddTexts), func(t string) bool { return t >= "\uffee" })})
	s.checkAll(slices.Concat(around("seed"), around(oddTexts...))...)
	for i, text := range oddTexts {
		s.check(s.order[0], search(text, 3), listQuestion("Nodes", graphdb.Graph.Nodes, []string{text}),
			reach(graphdb.ReachQuery{Seeds: []string{"seed"}, MaxNodes: i + 1}))
	}
	s.check(s.order[0], search("", 0), search("%", 0), search("_", 0), search(".", 0), search("οδοσ", 0), search("", 6))
}

func hub(s *subject) {
	part := graphdb.Part{Owner: "hub", Nodes: []graphdb.Node{method("hub")}}
	var spokes []string
	for i := range 3000 {
		id := fmt.Sprint("spoke", i*7919%3001)
		spokes = append(spokes, id)
		part.Nodes = append(part.Nodes, method(id))
		part.Edges = append(part.Edges, edge(id, graphdb.Calls, "hub", i), edge("rim", graphdb.Calls, id, i))
	}
	s.push(graphdb.Delta{ID: "1", Parts: []graphdb.Part{part}})
	s.checkAll(append(around("hub"), listQuestion("Nodes", graphdb.Graph.Nodes, spokes), search("SPOKE", 20),
		reach(graphdb.ReachQuery{Seeds: spokes}), reach(graphdb.ReachQuery{Seeds: []string{"hub"}, MaxNodes: 10}),
		reach(graphdb.ReachQuery{Seeds: []string{"hub"}, MaxNodes: 3000}))...)
}

// longPath is a ladder with 2^70 shortest paths.
func longPath(s *subject) {
	part := graphdb.Part{Owner: "ladder"}
	for i := range 70 {
		for _, pair := range []string{"ab", "ba", "aa", "bb"} {
			part.Edges = append(part.Edges, edge(fmt.Sprint(pair[:1], i+1), graphdb.Calls, fmt.Sprint(pair[1:], i), i))
		}
	}
	s.push(graphdb.Delta{ID: "1", Parts: []graphdb.Part{part}})
	s.check("1", around("b0")...)
	for _, distance := range []int{1, 7, 8, 9, 16, 69, 70} {
		s.check("1", reach(graphdb.ReachQuery{Seeds: []string{"b0"}, MaxDistance: distance}),
			reach(graphdb.ReachQuery{Seeds: []string{"b0"}, MaxNodes: 2 * distance}))
	}
}
