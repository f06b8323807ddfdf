// Package dubbo reads the services and references of Spring XML files in Dubbo's namespace.
package dubbo

import (
	"bytes"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/xmlnode"
	"bizguard/internal/problem"
)

// Reader makes a *File.
var Reader = facts.Reader{
	Format: "dubbo",
	Wants:  func(file string) bool { return strings.HasSuffix(file, ".xml") },
	Claims: func(_ string, text []byte) bool {
		return bytes.Contains(text, []byte("/schema/dubbo")) && xmlnode.RootName(text) == "beans"
	},
	Read: read,
}

// File is one XML file.
type File struct {
	Services, References []Element `json:",omitempty"`
}

// Element is a service or a reference.
type Element struct {
	Interface      string
	Group, Version string `json:",omitempty"`
	// Bean is the name of what implements a service, and Class its class if the file gives one.
	Bean, Class string `json:",omitempty"`
	Line        int
}

func read(file string, text []byte) (any, []problem.Problem) {
	root, problems := xmlnode.Parse(file, text)
	document, classes := &File{}, map[string]string{}
	var visit func(*xmlnode.Node)
	visit = func(n *xmlnode.Node) {
		e := Element{Interface: n.Attribute("interface"), Group: n.Attribute("group"), Version: n.Attribute("version"),
			Bean: n.Attribute("ref"), Class: n.Attribute("class"), Line: n.Line}
		switch {
		case n.Name == "bean" && n.Attribute("id") != "":
			classes[n.Attribute("id")] = e.Class
		case n.Name == "service" && e.Interface != "":
			document.Services = append(document.Services, e)
		case n.Name == "reference" && e.Interface != "":
			document.References = append(document.References, e)
		}
		for _, child := range n.Children {
			visit(child)
		}
	}
	visit(root)
	for i, s := range document.Services {
		if s.Class == "" {
			document.Services[i].Class = classes[s.Bean]
		}
	}
	return document, problems
}
