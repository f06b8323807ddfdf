package app

import (
	"context"

	"bizguard/decide"
	"bizguard/ingest/source"
	"bizguard/policy"
)

// Preview decides on one step of a change, such as an edit that is about to be written. Only a step that would be
// blocked is weighed against the journal and recorded, so that it can be waived. An error says that it was not judged.
func (a *App) Preview(ctx context.Context, actor string, change source.Change) (decide.Decision, error) {
	remote, analysis, err := a.judge(ctx, change)
	if remote != nil {
		return *remote, nil
	}
	decision := decide.Decide(analysis)
	if err == nil && decision.Decision == policy.Block {
		decision, _ = a.conclude(ctx, Request{Actor: actor}, change, analysis) // it stands without its record
	}
	return decision, err
}
