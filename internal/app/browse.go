package app

import (
	"context"
	"fmt"
	"slices"

	"bizguard/decide"
	"bizguard/graphdb"
	"bizguard/ingest/link"
	"bizguard/ingest/source"
	"bizguard/internal/problem"
	"bizguard/policy/flow"
	"bizguard/policy/rules"
	"bizguard/query"
)

// CodeNotFound is the code of the problem that what was asked for does not exist.
const CodeNotFound = "NOT_FOUND"

// SearchSymbols returns the nodes whose name holds a text. It is made for typing, and so may miss the last seconds' edits.
func (a *App) SearchSymbols(ctx context.Context, text string, limit int) ([]graphdb.Node, error) {
	if graph := a.recent.graph(); graph != nil {
		if nodes, err := graph.Search(ctx, text, limit); err == nil {
			return nodes, nil
		}
	}
	return WithState(ctx, a, nil, func(s *State) ([]graphdb.Node, error) {
		return a.recent.searching(s.Snapshot, s.Graph).Search(ctx, text, limit)
	})
}

// Neighbourhood is the nodes near a symbol, each with the step that leads to it.
type Neighbourhood struct {
	Seeds []graphdb.Node   `json:"seeds"`
	Nodes []query.Affected `json:"nodes"`
	// Truncated says that there is more, further away or past the limit.
	Truncated bool `json:"truncated"`
}

// Neighbourhood searches from a symbol, within the bounds of a query that has no seeds yet.
func (a *App) Neighbourhood(ctx context.Context, name string, bounds graphdb.ReachQuery) (Neighbourhood, error) {
	return WithState(ctx, a, nil, func(s *State) (Neighbourhood, error) {
		seeds, err := query.Resolve(ctx, s.Program, name)
		if err != nil {
			return Neighbourhood{}, err
		}
		bounds.Seeds = query.WithParts(s.Program, seeds)
		reach, err := s.Graph.Reach(ctx, bounds)
		return Neighbourhood{seeds, query.AffectedBy(reach), reach.Truncated}, err
	})
}

// Excerpt is a run of a file's lines.
type Excerpt struct {
	File  string   `json:"file"`
	From  int      `json:"from"`
	Lines []string `json:"lines"`
}

// Source returns lines, with credentials hidden, of a file that the graph was read from. No other file can be had.
func (a *App) Source(ctx context.Context, file string, from, to int) (Excerpt, error) {
	return WithState(ctx, a, nil, func(s *State) (Excerpt, error) {
		if s.Program.File(file) == nil {
			return Excerpt{}, problem.Problem{Code: CodeNotFound, Message: fmt.Sprintf("%q is not an indexed file", file)}
		}
		contents, err := source.ReadAll(s.Tree, file)
		lines := decide.SafeLines(file, contents[file])
		return Excerpt{file, from, append([]string{}, lines[min(from-1, len(lines)):min(to, len(lines))]...)}, err
	})
}

// Unknowns lists what could not be followed, outside tests.
func (a *App) Unknowns(ctx context.Context) ([]graphdb.Unknown, error) {
	return WithState(ctx, a, nil, func(s *State) ([]graphdb.Unknown, error) {
		unknowns, err := s.Graph.Unknowns(ctx)
		return slices.DeleteFunc(unknowns, func(u graphdb.Unknown) bool { return link.IsTestPath(u.File) }), err
	})
}

// SnapshotSummary names a snapshot that the index holds.
type SnapshotSummary struct {
	ID string `json:"id"`
	// Current marks the state of the workspace now.
	Current bool `json:"current"`
}

// Snapshots lists the snapshots that are held, oldest first.
func (a *App) Snapshots(ctx context.Context) ([]SnapshotSummary, error) {
	return WithState(ctx, a, nil, func(s *State) (list []SnapshotSummary, err error) {
		current := s.Tree.ID()
		for _, id := range a.index.Kept() {
			if id != current {
				list = append(list, SnapshotSummary{ID: id})
			}
		}
		return append(list, SnapshotSummary{current, true}), nil
	})
}

// RuleStatus is a declared rule and how it stands.
type RuleStatus struct {
	rules.Report
	// Hits are the recent decisions in which it had a finding.
	Hits []RecordSummary `json:"hits"`
}

// recentDecisions is how far back a rule's hits are sought.
const recentDecisions = 200

// Rules proves each declared rule on the workspace as it is now.
func (a *App) Rules(ctx context.Context) ([]RuleStatus, error) {
	recent, err := a.Records(ctx, 0, recentDecisions)
	if err != nil {
		return nil, err
	}
	return WithState(ctx, a, nil, func(s *State) (list []RuleStatus, err error) {
		declared, _, err := s.Governance()
		for _, report := range rules.Audit(flow.NewProgram(s.Snapshot.State), declared.Rules) {
			hits := slices.DeleteFunc(slices.Clone(recent), func(r RecordSummary) bool { return !slices.Contains(r.Rules, report.Rule.ID) })
			list = append(list, RuleStatus{report, hits})
		}
		return list, err
	})
}
