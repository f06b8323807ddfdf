package organization

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/format/backstage"
	"bizguard/ingest/format/codeowners"
	"bizguard/ingest/governance"
	"bizguard/ingest/link"
)

// Owners returns, sorted and without a leading @, the owners of a path, which need not exist:
// by its repository's CODEOWNERS, or else by Backstage. The catalog's fallback is left to the caller.
func Owners(p *link.Program, file string) []string { return names(fileOwners(p, file)) }

// ServiceOwners is Owners for a service: by the Backstage component of its name, or else as for its main class.
func ServiceOwners(p *link.Program, service string) []string {
	if s := p.Project().Service(service); s != nil {
		return names(serviceOwners(p, s))
	}
	return nil
}

func names(owners []owner) []string {
	var all []string
	for _, o := range owners {
		all = append(all, o.name)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func serviceOwners(p *link.Program, s *link.Service) []owner {
	if found := componentOwners(p, s); found != nil {
		return found
	}
	return fileOwners(p, s.File)
}

func fileOwners(p *link.Program, file string) []owner {
	if found := codeOwners(p, file); found != nil {
		return found
	}
	project := p.Project()
	if s := project.Service(project.ModuleOf(file).Service); s != nil {
		if found := componentOwners(p, s); found != nil {
			return found
		}
	}
	var found []owner
	for _, c := range components(p) {
		if found != nil && found[0].file != c.file {
			break
		}
		if dir := path.Dir(c.file); c.Owner.Name != "" && (dir == "." || governance.Within(dir, file)) {
			found = append(found, c.owner())
		}
	}
	return found
}

// codeOwners asks the nearest file that has a rule for the path.
func codeOwners(p *link.Program, file string) []owner {
	type key struct{}
	sources := link.Memo(p, key{}, func() []string {
		return slices.SortedFunc(slices.Values(p.Paths(codeowners.Reader.Format)), func(a, b string) int {
			rootA, rankA := codeowners.Root(a)
			rootB, rankB := codeowners.Root(b)
			return cmp.Or(len(rootB)-len(rootA), rankA-rankB, cmp.Compare(a, b))
		})
	})
	asked := map[string]bool{}
	for _, source := range sources {
		root, _ := codeowners.Root(source)
		if asked[root] || !governance.Within(root, file) {
			continue
		}
		asked[root] = true
		var found []owner
		for _, rule := range link.Document[codeowners.File](p, codeowners.Reader.Format, source).Match(strings.TrimPrefix(file[len(root):], "/")) {
			for _, name := range rule.Owners {
				found = append(found, owner{name, source, rule.Line})
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

type component struct {
	backstage.Component
	file string
}

func (c component) owner() owner { return owner{c.Owner.Name, c.file, c.Owner.Line} }

// components lists those of the deepest folders first.
func components(p *link.Program) []component {
	type key struct{}
	return link.Memo(p, key{}, func() []component {
		var all []component
		for file, document := range link.Documents[backstage.File](p, backstage.Reader.Format) {
			for _, c := range document.Components {
				all = append(all, component{c, file})
			}
		}
		slices.SortStableFunc(all, func(a, b component) int {
			return cmp.Or(strings.Count(b.file, "/")-strings.Count(a.file, "/"), cmp.Compare(a.file, b.file))
		})
		return all
	})
}

// service returns the service of the component's name, or else the one whose folder holds its file.
func (c component) service(p *link.Program) *link.Service {
	if s := p.Project().Service(c.Name); s != nil {
		return s
	}
	s := p.Project().Service(p.Project().ModuleOf(c.file).Service)
	if s == nil || s.Dir != path.Dir(c.file) {
		return nil
	}
	return s
}

func componentOwners(p *link.Program, s *link.Service) []owner {
	var found []owner
	for _, c := range components(p) {
		if c.Owner.Name != "" && c.service(p) == s {
			found = append(found, c.owner())
		}
	}
	return found
}

func ownership(u *link.Unit) {
	p, module := u.Program, u.File.Module
	if module.File == u.File.Path {
		for _, o := range fileOwners(p, u.File.Path) {
			o.owns(u, module.ID())
		}
	}
	s := p.Project().Service(module.Service)
	if s == nil || s.File != u.File.Path {
		return
	}
	for _, o := range serviceOwners(p, s) {
		o.owns(u, s.ID())
	}
	for _, c := range components(p) {
		for _, needed := range c.DependsOn {
			at := slices.IndexFunc(components(p), func(other component) bool { return other.Name == needed.Name })
			other := p.Project().Service(needed.Name)
			if at >= 0 {
				other = components(p)[at].service(p)
			}
			if other != nil && other != s && c.service(p) == s {
				u.Edge(graphdb.Edge{From: s.ID(), To: other.ID(), Type: graphdb.Declared, File: c.file, Line: needed.Line, Detail: "Backstage dependsOn"})
			}
		}
	}
}
