package app

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"bizguard/decide"
	"bizguard/ingest/source"
	"bizguard/internal/problem"
	"bizguard/internal/team"
)

// published is a team server's share of an App.
type published struct {
	mutex    sync.Mutex
	registry *team.Registry
	timer    *time.Timer

	// linking is held while catching up, and guards closed.
	linking sync.Mutex
	closed  bool
}

// Registry returns the repositories that are published in the journal.
func (a *App) Registry() (*team.Registry, error) {
	j, err := a.Journal()
	if err != nil {
		return nil, err
	}
	a.published.mutex.Lock()
	defer a.published.mutex.Unlock()
	if a.published.registry == nil {
		a.published.registry = team.NewRegistry(j)
	}
	return a.published.registry, nil
}

// publishedTree returns the repositories that take the place of a server's own folder, or nil.
func (a *App) publishedTree(ctx context.Context) (*team.Tree, error) {
	if !a.serving {
		return nil, nil
	}
	registry, err := a.Registry()
	if err != nil {
		return nil, err
	}
	return registry.Latest(ctx)
}

// Repositories returns the latest publication of each repository, by name.
func (a *App) Repositories(ctx context.Context) ([]team.Publication, error) {
	registry, err := a.Registry()
	if err != nil {
		return nil, err
	}
	return registry.Repositories(ctx)
}

// Publish makes a commit the latest of its repository, unless that is newer.
func (a *App) Publish(ctx context.Context, actor string, p team.Publication) (team.Outcome, error) {
	registry, err := a.Registry()
	if err != nil {
		return team.Outcome{}, err
	}
	return a.following(registry.Publish(ctx, actor, p))
}

// Withdraw takes a repository out of the workspace.
func (a *App) Withdraw(ctx context.Context, actor, name string) (team.Outcome, error) {
	registry, err := a.Registry()
	if err != nil {
		return team.Outcome{}, err
	}
	return a.following(registry.Withdraw(ctx, actor, name))
}

func (a *App) following(outcome team.Outcome, err error) (team.Outcome, error) {
	if err == nil {
		a.catchUp()
	}
	return outcome, err
}

// CheckProposal is Check for a change to one repository among the published ones.
// A request that cannot be placed there is an error, and no decision.
func (a *App) CheckProposal(ctx context.Context, actor string, p team.Proposal) (decide.Decision, error) {
	change, err := a.place(ctx, p)
	if err != nil {
		return decide.Decision{}, err
	}
	return a.Check(ctx, Request{Change: &change, Actor: actor, Origin: p.Origin})
}

// ImpactOfProposal is Impact for a change to one repository among the published ones.
func (a *App) ImpactOfProposal(ctx context.Context, p team.Proposal) (ImpactReport, error) {
	change, err := a.place(ctx, p)
	if err != nil {
		return ImpactReport{}, err
	}
	return a.impactOf(ctx, change)
}

func (a *App) place(ctx context.Context, p team.Proposal) (source.Change, error) {
	registry, err := a.Registry()
	if err != nil {
		return source.Change{}, err
	}
	if repositories, err := registry.Repositories(ctx); err != nil || len(repositories) == 0 {
		return source.Change{}, cmp.Or(err, nothingPublished())
	}
	return registry.Change(ctx, p)
}

func nothingPublished() error {
	return problem.Problem{Code: team.CodeNotPublished, Message: "no repository is published on the server", Remedy: "Run `bizguard publish`."}
}

// quiet is how long catching up waits for more commits, as while a folder of clones is published.
const quiet = 3 * time.Second

// catchUp links the latest commits in the background and shows them in Neo4j, so that the next check
// does not wait for that. No answer depends on it.
func (a *App) catchUp() {
	if !a.serving {
		return
	}
	p := &a.published
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer != nil {
		p.timer.Reset(quiet)
		return
	}
	p.timer = time.AfterFunc(quiet, func() {
		p.linking.Lock()
		defer p.linking.Unlock()
		if p.closed {
			return
		}
		if err := a.linkLatest(context.Background()); err != nil {
			slog.Warn("the latest commits will be linked when they are next needed", "error", err)
		}
	})
}

func (p *published) close() {
	p.linking.Lock()
	defer p.linking.Unlock()
	p.closed = true
}

func (a *App) linkLatest(ctx context.Context) error {
	if tree, err := a.publishedTree(ctx); tree == nil {
		return err
	}
	_, err := WithState(ctx, a, nil, func(s *State) (any, error) {
		if a.shared == nil {
			return nil, nil
		}
		return nil, a.shared.show(ctx, s.Snapshot)
	})
	return err
}

// teamOf returns the published repositories that a tree is made from, or nil.
func teamOf(tree source.Tree) *team.Tree {
	if edited, ok := tree.(*source.Edited); ok {
		return teamOf(edited.Base)
	}
	published, _ := tree.(*team.Tree)
	return published
}

func (a *App) fromDiff(diff []byte) (source.Change, error) {
	tree, err := a.publishedTree(context.Background())
	if err != nil {
		return source.Change{}, err
	}
	if tree != nil {
		return tree.FromDiff(diff)
	}
	// A team server starts in an empty folder, where a diff that only adds files would meet no rule.
	if a.serving {
		if entries, _ := os.ReadDir(a.Workspace.Root); len(entries) == 0 {
			return source.Change{}, nothingPublished()
		}
	}
	return a.Workspace.FromDiff(diff)
}
