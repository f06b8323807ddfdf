package organization

import (
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/governance"
	"bizguard/internal/problem"
)

// Readers of .bizguard files. They have two formats, so that editing a rule links no code again.
var (
	CatalogReader = governanceReader("catalog", "catalog.")
	RulesReader   = governanceReader("rules", "policies/")
)

// declared is what one file of .bizguard declares. The lines are kept beside it, as its JSON has none.
type declared struct {
	Rules        []placed[governance.Rule]       `json:",omitempty"`
	Capabilities []placed[governance.Capability] `json:",omitempty"`
	Edges        []placed[governance.Edge]       `json:",omitempty"`
}

type placed[T any] struct {
	Item T
	Line int
}

func place[T any](items []T, at func(T) governance.Place) []placed[T] {
	var all []placed[T]
	for _, item := range items {
		all = append(all, placed[T]{item, at(item).Line})
	}
	return all
}

func governanceReader(format, prefix string) facts.Reader {
	return facts.Reader{
		Format: format,
		Wants: func(file string) bool {
			if !governance.Wants(file) {
				return false
			}
			_, inside, _ := governance.Split(file)
			return strings.HasPrefix(inside, prefix)
		},
		Read: func(file string, text []byte) (any, []problem.Problem) {
			g, problems := governance.Parse(map[string][]byte{file: text})
			return &declared{
				Rules:        place(g.Rules, func(r governance.Rule) governance.Place { return r.At }),
				Capabilities: place(g.Catalog.Capabilities, func(c governance.Capability) governance.Place { return c.At }),
				Edges:        place(g.Catalog.Edges, func(e governance.Edge) governance.Place { return e.At }),
			}, problems
		},
	}
}
