// Package graphdb holds the graph's vocabulary and the Store that keeps snapshots of it.
package graphdb

import (
	"cmp"
	"strings"
)

// Node is one thing in the system. Its id is a readable URI without line numbers.
type Node struct {
	ID   string   `json:"id"`
	Type NodeType `json:"type"`
	// Name is what a person would search for, such as OrderService.pay or POST /orders.
	Name string `json:"name"`
	// Service is empty for what belongs to a shared library or to no one service.
	Service string `json:"service,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	// Detail is a short text whose meaning goes with the type, such as a column's SQL type.
	Detail string `json:"detail,omitempty"`
	// Test marks test code.
	Test bool `json:"test,omitempty"`
}

// Edge is one proven relation. Either end may be an id that no part declares.
type Edge struct {
	From string   `json:"from"`
	To   string   `json:"to"`
	Type EdgeType `json:"type"`
	File string   `json:"file"`
	Line int      `json:"line"`
	// Detail is a short text whose meaning goes with the type, such as the protocol of a request.
	Detail string `json:"detail,omitempty"`
	// Site is the number, within the body of the method From, of the expression that makes the edge.
	Site int `json:"-"`
}

// Unknown is a place where the graph ends without proof that nothing lies beyond.
type Unknown struct {
	Code    string `json:"code"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
	// Node is the id of what holds the place, if anything does.
	Node string `json:"node,omitempty"`
	// Detail is what is known all the same, such as the readable part of a URL.
	Detail string `json:"detail,omitempty"`
}

// Part is the share of a graph that one owner, usually a file, adds. It is replaced as a whole.
// Where several parts declare one node id, that of the least owner counts. Parts may repeat an edge.
type Part struct {
	Owner    string
	Nodes    []Node
	Edges    []Edge
	Unknowns []Unknown
}

// CompareEdges is the order in which edges are returned.
func CompareEdges(a, b Edge) int {
	if c := strings.Compare(a.From, b.From); c != 0 {
		return c
	}
	if c := strings.Compare(a.To, b.To); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Detail, b.Detail), cmp.Compare(a.Site, b.Site))
}

// CompareUnknowns is the order in which unknowns are returned.
func CompareUnknowns(a, b Unknown) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Code, b.Code),
		cmp.Compare(a.Node, b.Node), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Detail, b.Detail),
		cmp.Compare(a.Remedy, b.Remedy))
}
