package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/decide/replay"
	"bizguard/ingest"
	"bizguard/ingest/source"
	"bizguard/internal/problem"
	"bizguard/internal/team"
	"bizguard/policy/unseen"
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
	var remote *decide.Decision
	var offline *problem.Problem
	change, err := a.Change(r)
	if err == nil {
		r.Origin, err = a.originOf(r, change)
	}
	if err == nil {
		remote, offline, err = a.judge(ctx, change, r.Origin)
	} else if r.Diff != nil && a.server != "" && !a.serving {
		// The files that the diff needs may be the server's alone.
		remote, err = a.postDiff(ctx, r.Diff, r.Origin)
	}
	if remote != nil {
		return *remote, nil
	}
	var analysis decide.Analysis
	setting := a.settingOf(change.Before)
	if setting.Offline = offline; err == nil {
		analysis, err = a.analyze(ctx, change, setting)
	}
	if err != nil {
		analysis = decide.Failed(r.Diff, err)
	}
	decision, err := a.conclude(ctx, r, change, setting, analysis)
	if errors.Is(err, ErrUnavailable) {
		// Others rely on a shared journal, so what it lacks was not decided.
		decision = decide.Decide(decide.Failed(r.Diff, err))
	} else if err == nil && r.Origin != nil {
		a.refreshPullRequest(ctx, r.Actor, decision.ChangeID)
	}
	return decision, err
}

// originOf adds the authors of the commits where they can matter: in CI, or on a team server.
func (a *App) originOf(r Request, change source.Change) (*approval.Origin, error) {
	if r.Base == "" {
		return r.Origin, nil
	}
	if r.Origin == nil && a.server == "" {
		if setting, _ := team.SettingOf(a.Workspace, change.Before); setting.URL == "" {
			return nil, nil
		}
	}
	addresses, err := a.Workspace.AuthorsSince(r.Base)
	return r.Origin.WithAuthors(addresses), err
}

// conclude weighs an analysis against the journal, and records the decision with its inputs.
func (a *App) conclude(ctx context.Context, r Request, change source.Change, setting replay.Setting, analysis decide.Analysis) (decide.Decision, error) {
	decision, events, err := a.weigh(ctx, analysis)
	if err != nil {
		// With nothing on record, no change that needs a record is allowed.
		return decide.Decide(analysis), fmt.Errorf("the decision could not be recorded, and no approval or test result was read: %w", err)
	}
	body := decisionBody{Decision: decision, Diff: readableDiff(change.Edits), Origin: r.Origin, Grounds: analysis.Grounds}
	if analysis.Base != "" {
		store, err := a.inputStore()
		if err == nil {
			body.Inputs, err = store.Keep(ctx, change, setting)
		}
		if err != nil {
			return decision, fmt.Errorf("the decision could not be recorded: %w", err)
		}
	}
	return decision, a.record(ctx, r.Actor, body, a.sighting(r.Actor, r.Origin, decision, events)...)
}

// Analyze runs the checks on a change, and records nothing.
func (a *App) Analyze(ctx context.Context, change source.Change) (decide.Analysis, error) {
	return a.analyze(ctx, change, a.settingOf(change.Before))
}

func (a *App) analyze(ctx context.Context, change source.Change, setting replay.Setting) (decide.Analysis, error) {
	analysis, err := WithSubject(ctx, a, change, func(s decide.Subject) (decide.Analysis, error) { return analyzeIn(ctx, s, setting) })
	if published, ok := change.Before.(*team.Tree); ok {
		analysis.Within(basesTouched(published, change.Edits))
	}
	return analysis, err
}

// analyzeIn depends on its arguments alone, so a replay can repeat it.
func analyzeIn(ctx context.Context, s decide.Subject, setting replay.Setting) (decide.Analysis, error) {
	all := slices.Clip(checks)
	if setting.Published {
		all = append(all, unseen.Repositories(setting.Repositories))
	} else if setting.Offline != nil {
		all = append(all, unseen.Offline(*setting.Offline))
	}
	s.RepositoryOf = setting.RepositoryOf
	analysis, err := decide.Analyze(ctx, s, all)
	if setting.Offline != nil {
		analysis.Checked.Gaps = append(analysis.Checked.Gaps, "other repositories and shared rules were not checked: "+setting.Offline.Message)
	}
	return analysis, err
}

// settingOf names the repositories that a tree is made of.
func (a *App) settingOf(tree source.Tree) (setting replay.Setting) {
	if published := teamOf(tree); published != nil {
		for _, m := range published.Mounts {
			setting.Repositories = append(setting.Repositories, m.Repository)
		}
		setting.Published = true
		return setting
	}
	for _, repository := range a.Workspace.Repositories {
		if repository.Dir != "" {
			setting.Repositories = append(setting.Repositories, repository.Dir)
		}
	}
	return setting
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
		s := decide.Subject{Change: change, RepositoryOf: a.settingOf(change.Before).RepositoryOf}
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
