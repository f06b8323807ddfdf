package code

import (
	"slices"

	"bizguard/graphdb"
	"bizguard/ingest/link"
)

// Project puts modules and services into the graph, each at the file that shows it.
var Project = link.Extractor{Name: "project", Link: func(u *link.Unit) {
	project, m := u.Program.Project(), u.File.Module
	if m.File == u.File.Path {
		u.Node(graphdb.Node{ID: m.ID(), Type: graphdb.Module, Name: m.Name, Service: m.Service, Line: 1, Detail: m.Dir})
		for _, other := range project.Modules {
			if slices.Contains(m.Visible, other.Dir) {
				u.Edge(graphdb.Edge{From: m.ID(), To: other.ID(), Type: graphdb.DependsOn, Line: 1})
			}
		}
	}
	if s := project.Service(m.Service); s != nil && s.File == u.File.Path {
		line := 1
		if len(u.File.Classes) > 0 {
			line = u.File.Classes[0].Decl.Line
		}
		u.Node(graphdb.Node{ID: s.ID(), Type: graphdb.Service, Name: s.Name, Service: s.Name, Line: line, Detail: s.Dir})
		for _, dir := range s.Modules {
			u.Edge(graphdb.Edge{From: s.ID(), To: (&link.Module{Dir: dir}).ID(), Type: graphdb.Contains, Line: line})
		}
	}
}}
