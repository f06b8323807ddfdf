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
	remote, offline, err := a.judge(ctx, change, nil)
	if remote != nil {
		return *remote, nil
	}
	var analysis decide.Analysis
	setting := a.settingOf(change.Before)
	if setting.Offline = offline; err == nil {
		analysis, err = a.analyze(ctx, change, setting)
	}
	decision := decide.Decide(analysis)
	if err == nil && decision.Decision == policy.Block {
		decision, _ = a.conclude(ctx, Request{Actor: actor}, change, setting, analysis) // it stands without its record
	}
	return decision, err
}
