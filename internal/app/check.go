package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/ingest"
	"bizguard/ingest/source"
	"bizguard/internal/problem"
	"bizguard/internal/team"
	"bizguard/policy"
)

// Request names a change. The zero Request is all uncommitted work.
type Request struct {
	// Diff, if not nil, is the change.
	Diff   []byte
	Staged bool
	// Base is a revision: the change is all since its merge base with HEAD.
	Base string
	// Change, if set, is the change, read already.
	Change *source.Change
	// Actor is who asks, for the journal.
	Actor string
	// Origin is the pull request that CI checks.
	Origin *approval.Origin
}

// Change reads the change that a request names.
func (a *App) Change(r Request) (source.Change, error) {
	switch {
	case r.Diff != nil && (r.Staged || r.Base != "") || r.Staged && r.Base != "":
		return source.Change{}, problem.Problem{Code: "AMBIGUOUS_CHANGE", Message: "only one of a diff, the staged files and a base can be the change"}
	case r.Change != nil:
		return *r.Change, nil
	case r.Diff != nil:
		return a.fromDiff(r.Diff)
	case r.Staged:
		return a.Workspace.Staged()
	case r.Base != "":
		return a.Workspace.SinceBase(r.Base)
	}
	return a.Workspace.Uncommitted()
}

// Check decides on a change and records the decision. Whatever keeps it from being judged makes it
// CHECK_INCOMPLETE; an error says only that the decision could not be recorded.
func (a *App) Check(ctx context.Context, r Request) (decide.Decision, error) {
	var analysis decide.Analysis
	var remote *decide.Decision
	change, err := a.Change(r)
	if err == nil {
		remote, analysis, err = a.judge(ctx, change)
	} else if r.Diff != nil && a.server != "" && !a.serving {
		// The files that the diff needs may be the server's alone.
		remote, err = a.postDiff(ctx, r.Diff)
	}
	if remote != nil {
		return *remote, nil
	}
	if err != nil {
		analysis = decide.Failed(r.Diff, err)
	}
	decision, err := a.conclude(ctx, r, change, analysis)
	if errors.Is(err, ErrUnavailable) {
		// Others rely on a shared journal, so what it lacks was not decided.
		decision = decide.Decide(decide.Failed(r.Diff, err))
	}
	return decision, err
}

// conclude weighs an analysis against the journal, and records the decision.
func (a *App) conclude(ctx context.Context, r Request, change source.Change, analysis decide.Analysis) (decide.Decision, error) {
	decision, events, err := a.weigh(ctx, analysis)
	if err != nil {
		// With nothing on record, no change that needs a record is allowed.
		return decide.Decide(analysis), fmt.Errorf("the decision could not be recorded, and no approval or test result was read: %w", err)
	}
	body := decisionBody{Decision: decision, Diff: readableDiff(change.Edits), Origin: r.Origin, Grounds: analysis.Grounds}
	return decision, a.record(ctx, r.Actor, body, a.sighting(r.Actor, r.Origin, decision, events)...)
}

// Analyze runs the checks on a change, and records nothing.
func (a *App) Analyze(ctx context.Context, change source.Change) (decide.Analysis, error) {
	return a.analyze(ctx, change, checksOn(change.Before))
}

func (a *App) analyze(ctx context.Context, change source.Change, checks []policy.Check) (decide.Analysis, error) {
	analysis, err := WithSubject(ctx, a, change, func(s decide.Subject) (decide.Analysis, error) { return decide.Analyze(ctx, s, checks) })
	if published := teamOf(change.Before); published != nil && published == change.Before {
		analysis.Within(basesTouched(published, change.Edits))
	}
	return analysis, err
}

func basesTouched(published *team.Tree, edits []source.Edit) (manifests []string) {
	for _, m := range published.Mounts {
		if slices.ContainsFunc(edits, func(e source.Edit) bool { return strings.HasPrefix(e.Path(), m.Repository+"/") }) {
			manifests = append(manifests, m.Manifest)
		}
	}
	return manifests
}

// WithSubject links both states of a change and gives them to use, which may run twice.
func WithSubject[T any](ctx context.Context, a *App, change source.Change, use func(decide.Subject) (T, error)) (T, error) {
	return mending(a, func(watch func(*ingest.Snapshot)) (none T, err error) {
		s := decide.Subject{Change: change, RepositoryOf: a.repositoriesIn(change.Before)}
		if s.Old, err = a.snapshot(ctx, change.Before); err != nil {
			return none, err
		}
		watch(s.Old)
		if s.New, err = a.index.Overlay(ctx, s.Old, source.Known(change.Edits)); err != nil {
			return none, err
		}
		if s.Graph, err = a.graphOf(ctx, s.Old); err != nil {
			return none, err
		}
		return use(s)
	})
}
