package app

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"bizguard/graphdb"
	"bizguard/ingest/extract/organization"
	"bizguard/policy"
	"bizguard/policy/flow"
	"bizguard/policy/protection"
	"bizguard/policy/rules"
	"bizguard/query"
)

// Overview says what a workspace is, and whose.
type Overview struct {
	Name     string           `json:"name"`
	Files    int              `json:"files"`
	Modules  int              `json:"modules"`
	Services []ServiceProfile `json:"services"`
}

// ServiceProfile says who owns a service, and what it carries out.
type ServiceProfile struct {
	Name         string   `json:"name"`
	Owners       []string `json:"owners"`
	Capabilities []string `json:"capabilities"`
}

// Overview describes the workspace.
func (a *App) Overview(ctx context.Context) (Overview, error) {
	return WithState(ctx, a, nil, func(s *State) (Overview, error) {
		graph, project := s.Snapshot.Graph(), s.Snapshot.Project()
		carried := map[string][]string{}
		for _, capability := range graph.NodesOfType(graphdb.Capability) {
			for _, e := range graph.EdgesFrom(capability.ID) {
				for _, n := range graph.Nodes(e.To) {
					carried[n.Service] = append(carried[n.Service], strings.TrimPrefix(capability.ID, organization.CapabilityID("")))
				}
			}
		}
		o := Overview{filepath.Base(a.Workspace.Root), s.Snapshot.FilesRead(), len(project.Modules), []ServiceProfile{}}
		for _, service := range project.Services {
			o.Services = append(o.Services, ServiceProfile{service.Name, append([]string{}, organization.ServiceOwners(s.Program, service.Name)...),
				append([]string{}, slices.Compact(carried[service.Name])...)})
		}
		return o, nil
	})
}

// Direction is a way to search from a symbol.
type Direction string

// The directions.
const (
	Dependants   Direction = "dependants"
	Dependencies Direction = "dependencies"
	Lineage      Direction = "lineage"
)

// Reached is all the production code that a search finds, nearest first.
type Reached struct {
	Seeds []graphdb.Node
	Nodes []query.Affected
}

// Reach searches from a symbol, without bounds.
func (a *App) Reach(ctx context.Context, name string, direction Direction) (Reached, error) {
	return WithState(ctx, a, nil, func(s *State) (Reached, error) {
		seeds, err := query.Resolve(ctx, s.Program, name)
		if err != nil {
			return Reached{}, err
		}
		if direction == Lineage {
			origins, nodes := query.Lineage(s.Program, seeds)
			return Reached{origins, nodes}, nil
		}
		reach, err := s.Graph.Reach(ctx, graphdb.ReachQuery{Seeds: query.WithParts(s.Program, seeds), Upstream: direction == Dependencies})
		if !seeds[0].Test {
			reach.Hops = withoutTests(reach.Hops)
		}
		return Reached{seeds, query.AffectedBy(reach)}, err
	})
}

// withoutTests drops test code, and what is reached through it.
func withoutTests(hops []graphdb.Hop) (kept []graphdb.Hop) {
	dropped := map[string]bool{}
	for _, hop := range hops {
		if hop.Node.Test || dropped[hop.Previous] {
			dropped[hop.Node.ID] = true
		} else {
			kept = append(kept, hop)
		}
	}
	return kept
}

// Unprotected lists the effects that no rule names and that an entry point reaches with no protection on the way.
type Unprotected struct {
	Effects []protection.Bare
	// Intricate counts the entry points that have too many paths to be surveyed.
	Intricate int
}

// lastSurvey keeps one state's result, which takes seconds on a large system.
type lastSurvey struct {
	mutex  sync.Mutex
	state  string
	result Unprotected
}

// Unprotected surveys the workspace as it is now.
func (a *App) Unprotected(ctx context.Context) (Unprotected, error) {
	return WithState(ctx, a, nil, func(s *State) (u Unprotected, err error) {
		last := &a.surveyed
		last.mutex.Lock()
		defer last.mutex.Unlock()
		if last.state == s.Tree.ID() {
			return last.result, nil
		}
		program := flow.NewProgram(s.Snapshot.State)
		u.Effects, u.Intricate = protection.BareEffects(program)
		declared, _, err := s.Governance()
		for _, report := range rules.Audit(program, declared.Rules) {
			u.Effects = slices.DeleteFunc(u.Effects, func(bare protection.Bare) bool {
				return slices.ContainsFunc(report.Effects, func(e policy.Evidence) bool { return e.File == bare.File && e.Line == bare.Line })
			})
		}
		if err == nil {
			last.state, last.result = s.Tree.ID(), u
		}
		return u, err
	})
}
