// Package backstage reads the components of Backstage catalog files.
package backstage

import (
	"path"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/yamlnode"
	"bizguard/internal/problem"
)

// Reader makes a *File.
var Reader = facts.Reader{
	Format: "backstage",
	Wants: func(file string) bool {
		return yamlnode.Named(file) && strings.Contains(path.Base(file), "catalog-info")
	},
	Read: read,
}

// File is one catalog file.
type File struct {
	Components []Component
}

// Component is a piece of software.
type Component struct {
	Name      string
	Owner     Reference
	DependsOn []Reference `json:",omitempty"`
}

// Reference is the name of an entity, without its kind and namespace.
type Reference struct {
	Name string
	Line int
}

func read(file string, text []byte) (any, []problem.Problem) {
	documents, problems := yamlnode.Parse(file, text)
	catalog := &File{}
	for _, entity := range documents {
		if !strings.EqualFold(entity.Get("kind").Text(), "Component") {
			continue
		}
		c := Component{Name: entity.Get("metadata", "name").Text(), Owner: reference(entity.Get("spec", "owner"))}
		for _, other := range entity.Get("spec", "dependsOn").List() {
			if strings.HasPrefix(strings.ToLower(other.Text()), "component:") {
				c.DependsOn = append(c.DependsOn, reference(other))
			}
		}
		// A software template's skeleton describes no component.
		if !strings.Contains(c.Name+c.Owner.Name, "{{") {
			catalog.Components = append(catalog.Components, c)
		}
	}
	return catalog, problems
}

func reference(n *yamlnode.Node) Reference {
	if n == nil {
		return Reference{}
	}
	return Reference{Name: n.Text()[strings.LastIndexAny(n.Text(), ":/")+1:], Line: n.Line}
}
