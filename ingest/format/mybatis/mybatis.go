// Package mybatis reads mapper XML. The SQL of a statement becomes one text in which every dynamic part
// is present, enclosed in package sql's marks for optional text, so that one parse sees all that it may do.
package mybatis

import (
	"bytes"
	"cmp"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/xmlnode"
	"bizguard/internal/problem"
)

// Reader reads mapper files into a *Mapper.
var Reader = facts.Reader{
	Format: "mybatis",
	Wants:  func(file string) bool { return strings.HasSuffix(file, ".xml") },
	Claims: func(_ string, text []byte) bool {
		return bytes.Contains(text, []byte("<mapper")) && cmp.Or(xmlnode.RootName(text), "mapper") == "mapper"
	},
	Read: read,
}

// Mapper is one mapper file. Its Namespace is the qualified name of the interface that it implements.
type Mapper struct {
	Namespace  string              `json:"namespace"`
	Statements []Statement         `json:"statements,omitempty"`
	Fragments  map[string]Template `json:"fragments,omitempty"`
	ResultMaps []ResultMap         `json:"result_maps,omitempty"`
}

// Statement is a select, insert, update or delete element. Its ID is the name of a method.
type Statement struct {
	ID string `json:"id"`
	// Tag is the element's name, which need not agree with its SQL.
	Tag        string   `json:"tag"`
	Line       int      `json:"line"`
	SQL        Template `json:"sql"`
	ResultMap  string   `json:"result_map,omitempty"`
	ResultType string   `json:"result_type,omitempty"`
}

// ResultMap says which column fills which property of a type. A nested one has the id "outer.property".
type ResultMap struct {
	ID      string   `json:"id"`
	Type    string   `json:"type"`
	Extends string   `json:"extends,omitempty"`
	Results []Result `json:"results,omitempty"`
}

// Result is one property of a ResultMap.
type Result struct {
	Property string `json:"property"`
	// Column is in lower case.
	Column string `json:"column"`
	Line   int    `json:"line"`
}

func read(file string, text []byte) (any, []problem.Problem) {
	root, problems := xmlnode.Parse(file, text)
	mapper := &Mapper{Namespace: root.Attribute("namespace"), Fragments: map[string]Template{}}
	for _, n := range root.Children {
		switch id := n.Attribute("id"); n.Name {
		case "select", "insert", "update", "delete":
			mapper.Statements = append(mapper.Statements, Statement{ID: id, Tag: n.Name, Line: n.Line, SQL: template(n, 0),
				ResultMap: n.Attribute("resultMap"), ResultType: n.Attribute("resultType")})
		case "sql":
			mapper.Fragments[id] = template(n, 0)
		case "resultMap":
			mapper.addResultMap(id, n)
		}
	}
	return mapper, problems
}

func (m *Mapper) addResultMap(id string, n *xmlnode.Node) {
	results := ResultMap{ID: id, Type: cmp.Or(n.Attribute("type"), n.Attribute("ofType"), n.Attribute("javaType")), Extends: n.Attribute("extends")}
	for _, child := range n.Children {
		switch property := child.Attribute("property"); child.Name {
		case "id", "result":
			results.Results = append(results.Results, Result{property, strings.ToLower(strings.Trim(child.Attribute("column"), "`\"")), child.Line})
		case "association", "collection":
			m.addResultMap(id+"."+property, child)
		}
	}
	if results.Type != "" {
		m.ResultMaps = append(m.ResultMaps, results)
	}
}
