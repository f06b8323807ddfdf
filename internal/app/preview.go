package app

import (
	"context"

	"bizguard/ingest/source"
	"bizguard/policy"
)

// Preview returns the findings of a step that is not yet a change to decide on, such as one edit of many.
// It records nothing here; a team server, if there is one, is asked.
func (a *App) Preview(ctx context.Context, change source.Change) ([]policy.Finding, error) {
	remote, analysis, err := a.judge(ctx, change)
	if remote != nil {
		return remote.Findings, nil
	}
	return analysis.Findings, err
}
