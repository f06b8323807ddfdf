package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"bizguard/internal/problem"
	"bizguard/internal/team"
)

// PublishRequest says what to send to the team server. The zero request is each clone's main line.
type PublishRequest struct {
	Revision string
	// Shared makes the repository the one whose governance holds for all.
	Shared bool
	// Withdraw names a repository to take off the server instead.
	Withdraw string
}

// SendCommits publishes the workspace's repositories. One that fails does not stop the others.
func (a *App) SendCommits(ctx context.Context, r PublishRequest) ([]team.Outcome, error) {
	outcomes := []team.Outcome{}
	clones, err := team.Clones(a.Workspace)
	if r.Withdraw != "" {
		// Any folder will do where the server is named.
		clones, err = append(clones, team.Clone{})[:1], nil
		clones[0].Name = r.Withdraw
	}
	if r.Shared && len(clones) > 1 {
		return outcomes, errors.New("only one repository can be shared: name its clone with -C")
	}
	failures := []error{err}
	for _, clone := range clones {
		outcome, err := a.sendCommit(ctx, clone, r)
		if err == nil {
			outcomes = append(outcomes, outcome)
			continue
		}
		failures = append(failures, fmt.Errorf("%s: %w", clone.Name, err))
		if cause, _ := errors.AsType[problem.Problem](err); cause.Code == team.CodeUnreachable {
			break
		}
	}
	return outcomes, errors.Join(failures...)
}

func (a *App) sendCommit(ctx context.Context, clone team.Clone, r PublishRequest) (team.Outcome, error) {
	if a.server == "" && clone.Server == "" {
		return team.Outcome{}, errors.New("no server is named: give --server, or set url in " + team.SettingFile)
	}
	client, err := team.Connect(cmp.Or(a.server, clone.Server), a.server != "")
	if err != nil {
		return team.Outcome{}, err
	}
	if r.Withdraw != "" {
		return client.Withdraw(ctx, r.Withdraw)
	}
	return client.Publish(ctx, clone, r.Revision, r.Shared)
}
