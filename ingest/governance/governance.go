// Package governance reads what a team declares in .bizguard/: rules, a catalog and contracts.
//
// The types are the format. Their tags drive both the strict loader and the JSON Schemas:
// json is the key, doc its description, enum its values, and form lists "required", "one"
// (exactly one key so marked must be present) and "true" (`true` stands for an empty mapping).
package governance

import (
	"cmp"
	"slices"
)

// Governance is all that one state of a workspace declares. Paths in it are relative to the workspace.
type Governance struct {
	Rules     []Rule     `json:"rules,omitempty"`
	Catalog   Catalog    `json:"catalog"`
	Contracts []Contract `json:"contracts,omitempty"`
}

// Place is where something is declared.
type Place struct {
	// Root is the folder that holds the .bizguard folder, empty for the workspace itself.
	Root   string
	File   string
	Line   int
	Column int
}

// Catalog names capabilities, their owners and tests, and the edges that analysis cannot see.
type Catalog struct {
	FallbackOwner string       `json:"fallback_owner,omitempty" doc:"Approves what has no other owner."`
	Repositories  []string     `json:"repositories,omitempty" doc:"The repositories expected on a team server."`
	Capabilities  []Capability `json:"capabilities,omitempty" doc:"What the business does, and the code that does it."`
	Edges         []Edge       `json:"edges,omitempty" doc:"Dependencies that analysis cannot see."`
	// RootOwners holds the fallback owner of each repository that names one, by its folder.
	RootOwners map[string]string `json:"root_owners,omitempty" form:"derived"`
	At         Place             `json:"-"`
}

// Capability is one thing that the business does.
type Capability struct {
	ID      string   `json:"id" form:"required" doc:"A stable name."`
	Title   string   `json:"title,omitempty" doc:"What it does, in a line."`
	Owner   string   `json:"owner,omitempty" doc:"The team that approves changes to it."`
	Symbols []string `json:"symbols,omitempty" doc:"Names (Type.member) or ids of its code."`
	Paths   []string `json:"paths,omitempty" doc:"Globs of its files, relative to the folder that holds .bizguard."`
	Tests   []Test   `json:"tests,omitempty" doc:"Tests that must pass when it changes."`
	At      Place    `json:"-"`
}

// Test is a test that a capability demands.
type Test struct {
	Name    string   `json:"name" form:"required" doc:"A class, Class#method, or a pytest id."`
	Dir     string   `json:"dir,omitempty" doc:"Where it runs, relative to the folder that holds .bizguard."`
	Command []string `json:"command,omitempty" form:"list" doc:"The program that runs it, and its arguments."`
	At      Place    `json:"-"`
}

// Edge says that From depends on To. It settles the unknowns in From.
type Edge struct {
	From   string `json:"from" form:"required" doc:"The name or id of what depends."`
	To     string `json:"to" form:"required" doc:"The name or id of what it depends on."`
	Reason string `json:"reason,omitempty" doc:"Why analysis cannot see it."`
	// Proposed marks an edge that only the change declares: it carries impact, but settles no unknown.
	Proposed bool  `json:"proposed,omitempty" form:"derived"`
	At       Place `json:"-"`
}

// Contract is an interface that others rely on.
type Contract struct {
	ID         string     `json:"id" form:"required" doc:"A stable name."`
	Title      string     `json:"title,omitempty" doc:"What it is, in a line."`
	Owner      string     `json:"owner,omitempty" doc:"The team that approves changes to it."`
	Critical   bool       `json:"critical,omitempty" doc:"Whether breaking it blocks."`
	Service    string     `json:"service,omitempty" doc:"The service that provides it."`
	Operations []string   `json:"operations,omitempty" doc:"Endpoints or RPCs, such as POST /coupons/{id}/redeem."`
	Topics     []string   `json:"topics,omitempty" doc:"Topics or queues."`
	Files      []string   `json:"files,omitempty" doc:"OpenAPI, proto or Avro files, relative to the folder that holds .bizguard."`
	Consumers  []Consumer `json:"consumers,omitempty" doc:"Its users outside the workspace."`
	At         Place      `json:"-"`
}

// Consumer is a user of a contract outside the workspace.
type Consumer struct {
	Name  string `json:"name" form:"required" doc:"The consumer's name."`
	Owner string `json:"owner,omitempty" doc:"The team that runs it."`
}

// FallbackFor returns who approves a change to the file where nothing else names an owner.
func (c Catalog) FallbackFor(path string) string {
	best := ""
	for root := range c.RootOwners {
		if len(root) > len(best) && Within(root, path) {
			best = root
		}
	}
	return cmp.Or(c.RootOwners[best], c.FallbackOwner)
}

// Within reports whether the path lies under the folder; the empty folder is the workspace.
func Within(folder, path string) bool {
	return folder == "" || len(path) > len(folder) && path[len(folder)] == '/' && path[:len(folder)] == folder
}

// Renamed returns the governance with each name of code passed through rename.
func (g Governance) Renamed(rename func(name string) string) Governance {
	g.Rules = mapped(g.Rules, func(r Rule) Rule { return r.Renamed(rename) })
	g.Catalog.Capabilities = mapped(g.Catalog.Capabilities, func(c Capability) Capability {
		c.Symbols = mapped(c.Symbols, rename)
		return c
	})
	g.Catalog.Edges = mapped(g.Catalog.Edges, func(e Edge) Edge {
		e.From, e.To = rename(e.From), rename(e.To)
		return e
	})
	return g
}

func mapped[T any](items []T, f func(T) T) []T {
	items = slices.Clone(items)
	for i := range items {
		items[i] = f(items[i])
	}
	return items
}
