package link

import (
	"slices"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
)

// maxRunnerSearch bounds the methods that Runners visits. Past it, all services of the library count.
const maxRunnerSearch = 200

// Runners returns the services that run a member. Of a shared library's, these are the services
// whose code reaches it, or all that package it where a framework may be what calls it.
// It follows calls, so it is for the stages after Link.
func (m *Member) Runners() []*Service {
	p, all := m.Class.program, m.Class.File.Services()
	if len(all) <= 1 {
		return all
	}
	running := map[*Service]bool{}
	reached := []*Member{m}
	for i := 0; i < len(reached); i++ {
		current := reached[i]
		services := current.Class.File.Services()
		if i == maxRunnerSearch {
			return all
		}
		if len(services) == 1 || current.calledByFramework() {
			for _, s := range services {
				running[s] = true
			}
			continue
		}
		for _, callee := range append([]*Member{current}, current.Overrides()...) {
			for _, e := range p.Sources(callee.ID()) {
				if e.Type == graphdb.Calls && !IsTestPath(e.File) {
					if caller := p.Member(e.From); caller != nil && !slices.Contains(reached, caller) {
						reached = append(reached, caller)
					}
				}
			}
		}
	}
	return slices.DeleteFunc(all, func(s *Service) bool { return !running[s] })
}

// calledByFramework holds for what initialises, overrides an outside type's method, or has an annotation that may mark a callback.
func (m *Member) calledByFramework() bool {
	if m.Decl.Kind != facts.Method {
		return true
	}
	overridesOwn := slices.ContainsFunc(m.Overrides(), (*Member).InWorkspace)
	return slices.ContainsFunc(m.Annotations(), func(a *Annotation) bool {
		if a.Class.Is("Override") {
			return !overridesOwn
		}
		return !a.Class.Is("Deprecated", "SuppressWarnings", "SneakyThrows", "Nullable", "NonNull", "Nonnull", "Transactional", "Async", "Cacheable")
	})
}
