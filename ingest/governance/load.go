package governance

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"bizguard/ingest/format/yamlnode"
	"bizguard/ingest/source"
	"bizguard/internal/problem"
)

// Folder is the name of the folder that holds governance.
const Folder = ".bizguard"

// ServerFile, in Folder, names a repository's team server.
const ServerFile = "server.yaml"

type policyFile struct {
	Rules []Rule `json:"rules" doc:"Business rules: each names an effect and what must hold on every path to it."`
}

type contractsFile struct {
	Contracts []Contract `json:"contracts" doc:"Interfaces that others rely on."`
}

// Split returns the folder that holds a path's .bizguard folder, and the path inside that.
func Split(file string) (root, inside string, ok bool) {
	root, inside, ok = strings.Cut("/"+file, "/"+Folder+"/")
	return strings.TrimPrefix(root, "/"), inside, ok
}

// Wants reports whether the file is one that Load reads.
func Wants(file string) bool {
	if !yamlnode.Named(file) {
		return false
	}
	_, inside, ok := Split(file)
	return ok && (!strings.Contains(inside, "/") || strings.HasPrefix(inside, "policies/"))
}

// Parse reads the files of .bizguard folders, by path, and skips those that Wants does not. Mistakes come back
// together with all the declarations that have none.
func Parse(files map[string][]byte) (Governance, problem.List) {
	var g Governance
	var problems problem.List
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if !Wants(file) {
			continue
		}
		root, inside, _ := Split(file)
		documents, faults := yamlnode.Parse(file, source.Text(files[file]))
		d := decoder{root: root, file: file, problems: faults}
		for _, document := range documents {
			d.document(document, strings.TrimSuffix(inside, path.Ext(inside)), &g)
		}
		problems = append(problems, d.problems...)
	}
	problems = slices.Concat(problems,
		repeats(g.Rules, func(r Rule) (string, Place) { return r.ID, r.At }),
		repeats(g.Catalog.Capabilities, func(c Capability) (string, Place) { return c.ID, c.At }),
		repeats(g.Contracts, func(c Contract) (string, Place) { return c.ID, c.At }))
	slices.SortStableFunc(problems, func(a, b problem.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return g, problems
}

func (d *decoder) document(n *yamlnode.Node, name string, g *Governance) {
	decode := func(into any) { d.value(n, key{name: "the file"}, reflect.ValueOf(into).Elem()) }
	switch {
	case strings.HasPrefix(name, "policies/"):
		var file policyFile
		decode(&file)
		g.Rules = append(g.Rules, sound(d, file.Rules, func(r Rule) Place { return r.At }, d.rule)...)
	case name == "contracts":
		var file contractsFile
		decode(&file)
		g.Contracts = append(g.Contracts, sound(d, file.Contracts, func(c Contract) Place { return c.At }, d.contract)...)
	case name == "catalog":
		var catalog Catalog
		decode(&catalog)
		d.addCatalog(catalog, &g.Catalog)
	case n.Get("rules") != nil:
		d.fail(n.Line, n.Column, "rules are read only from %s/policies/; move this file there", Folder)
	case problem.Nearest(name, []string{"catalog", "contracts"}) != "":
		d.fail(n.Line, n.Column, "no file of this name is read; %s", suggestion(name+".yaml", []string{"catalog.yaml", "contracts.yaml"}))
	}
}

// sound completes each item, and returns those within whose lines no mistake lies.
func sound[T any](d *decoder, items []T, at func(T) Place, complete func(*T)) []T {
	var kept []T
	for i, item := range items {
		faulty := func(p problem.Problem) bool {
			return p.Line >= at(item).Line && (i+1 == len(items) || p.Line < at(items[i+1]).Line || p.Line == at(item).Line)
		}
		if complete(&item); !slices.ContainsFunc(d.problems, faulty) {
			kept = append(kept, item)
		}
	}
	return kept
}

func (d *decoder) rule(r *Rule) {
	r.Severity, r.Mode = cmp.Or(r.Severity, High), cmp.Or(r.Mode, Blocking)
	needsEffect := slices.ContainsFunc(r.Requires, func(q Requirement) bool { return q.Transitions == nil })
	explained := slices.ContainsFunc(d.problems, func(p problem.Problem) bool {
		return p.Line >= r.At.Line && len(r.Requires) > 0 && p.Line <= r.Requires[len(r.Requires)-1].At.Line
	})
	if needsEffect && r.Effect == (Effect{}) && !explained {
		d.fail(r.At.Line, r.At.Column, `rule %s lacks "effect"`, r.ID)
	}
	for _, q := range r.Requires {
		for i, name := range q.Annotated {
			q.Annotated[i] = strings.TrimPrefix(name, "@")
		}
	}
}

func (d *decoder) contract(c *Contract) {
	c.Files = mapped(c.Files, func(file string) string { return d.rooted(file, c.At) })
}

func (d *decoder) addCatalog(c Catalog, all *Catalog) {
	if d.root == "" || all.At.File == "" {
		all.At = c.At
	}
	if d.root == "" {
		all.FallbackOwner = cmp.Or(c.FallbackOwner, all.FallbackOwner)
	} else if c.FallbackOwner != "" {
		if all.RootOwners == nil {
			all.RootOwners = map[string]string{}
		}
		all.RootOwners[d.root] = c.FallbackOwner
	}
	for _, name := range c.Repositories {
		if !slices.Contains(all.Repositories, name) {
			all.Repositories = append(all.Repositories, name)
		}
	}
	for _, capability := range c.Capabilities {
		capability.Paths = mapped(capability.Paths, func(glob string) string { return d.rooted(glob, capability.At) })
		for i, test := range capability.Tests {
			if test.Dir != "" || test.Command != nil && d.root != "" {
				capability.Tests[i].Dir = d.rooted(test.Dir, test.At)
			}
		}
		all.Capabilities = append(all.Capabilities, capability)
	}
	all.Edges = append(all.Edges, c.Edges...)
}

// rooted makes a declared path relative to the workspace.
func (d *decoder) rooted(declared string, at Place) string {
	joined := path.Join(d.root, declared)
	if strings.HasPrefix(joined+"/", "../") {
		d.fail(at.Line, at.Column, "the path %s leaves the workspace", declared)
	}
	return strings.TrimPrefix(joined, "/")
}

// repeats reports ids that are declared twice in one .bizguard folder.
func repeats[T any](items []T, identify func(T) (string, Place)) problem.List {
	var problems problem.List
	first := map[[2]string]Place{}
	for _, item := range items {
		id, at := identify(item)
		if earlier, seen := first[[2]string{at.Root, id}]; seen && id != "" {
			problems = append(problems, invalid(at, "the id %s is already used at %s:%d", id, earlier.File, earlier.Line))
		} else {
			first[[2]string{at.Root, id}] = at
		}
	}
	return problems
}
