package app

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/decide/evidence"
	"bizguard/internal/journal"
	"bizguard/policy"
)

// The kinds of entry that bear on later decisions. Each is found by its subject, so no decision reads the whole journal.
const (
	// These hold an approval.Event, under the change's id.
	changeKind, approvalKind = "change", "approval"
	// These hold an approval.Waiver, or the id of one, under the finding's id.
	waiverKind, revocationKind = "waiver", "waiver-revoked"
	// This holds a list of evidence.Result, under the digest of the changed tree.
	testsKind = "tests"
)

// bodyOf decodes an entry, unless it was edited.
func bodyOf[T any](e journal.Entry) (body T, err error) {
	if e.Hash != e.Sum() {
		return body, fmt.Errorf("%w; see `bizguard audit`", journal.Broken{Seq: e.Seq, Reason: "was changed after it was written"})
	}
	if err := json.Unmarshal(e.Body, &body); err != nil {
		return body, fmt.Errorf("entry %d of the journal: %w", e.Seq, err)
	}
	return body, nil
}

func (a *App) entries(ctx context.Context, filter journal.Filter) ([]journal.Entry, error) {
	j, err := a.Journal()
	if err != nil {
		return nil, err
	}
	return j.Read(ctx, filter)
}

func eventsOf(entries []journal.Entry) (events []approval.Event, err error) {
	for _, e := range entries {
		event, err := bodyOf[approval.Event](e)
		if err != nil {
			return nil, err
		}
		if e.Kind == changeKind || e.Kind == approvalKind {
			events = append(events, event)
		}
	}
	return events, nil
}

func (a *App) eventsOn(ctx context.Context, changeID string) ([]approval.Event, error) {
	entries, err := a.entries(ctx, journal.Filter{Subject: changeID})
	if err != nil {
		return nil, err
	}
	return eventsOf(entries)
}

// weigh decides on an analysis in the light of the journal. It also returns the change's events.
func (a *App) weigh(ctx context.Context, analysis decide.Analysis) (d decide.Decision, events []approval.Event, err error) {
	var r decide.Recorded
	if r.TestResults, err = a.testResults(ctx, analysis); err != nil {
		return d, nil, err
	}
	stopping := slices.DeleteFunc(slices.Concat(decide.FailedTests(analysis.RequiredTests, r.TestResults), analysis.Findings),
		func(f policy.Finding) bool { return f.Decision == policy.Allow })
	if len(stopping) > 0 {
		id := analysis.ChangeID()
		if events, err = a.eventsOn(ctx, id); err != nil {
			return d, nil, err
		}
		r.Approval = decide.ApprovalOf(approval.Fold(id, events, a.now()))
		if r.Waivers, err = a.waiversOn(ctx, id, stopping); err != nil {
			return d, nil, err
		}
	}
	return decide.DecideWith(analysis, r), events, nil
}

func (a *App) testResults(ctx context.Context, analysis decide.Analysis) (all []evidence.Result, err error) {
	if len(analysis.RequiredTests) == 0 {
		return nil, nil
	}
	entries, err := a.entries(ctx, journal.Filter{Subject: analysis.Result})
	for _, e := range entries {
		results, err := bodyOf[[]evidence.Result](e)
		if err != nil {
			return nil, err
		}
		for _, r := range results {
			if r.By, r.Time = e.Actor, e.Time; slices.ContainsFunc(analysis.RequiredTests, r.Of) {
				all = append(all, r)
			}
		}
	}
	return all, err
}

// sighting returns the entry that says whose change this is, where that matters and is news.
// Whoever first has a change judged counts as its author.
func (a *App) sighting(actor string, origin *approval.Origin, d decide.Decision, events []approval.Event) []journal.Draft {
	stopped := slices.ContainsFunc(d.Findings, func(f policy.Finding) bool { return f.Decision != policy.Allow })
	known := approval.Fold(d.ChangeID, events, a.now())
	if origin != nil && origin.Inferred && (!stopped || !slices.ContainsFunc(origin.Authors, func(name string) bool { return !slices.Contains(known.Authors, name) })) {
		return nil
	}
	if origin == nil && (!stopped || len(events) > 0 || actor == "") {
		return nil
	}
	if origin != nil && reflect.DeepEqual(known.Origin, origin) && known.Judged == d.Fingerprint {
		return nil
	}
	event := approval.Event{Act: approval.Act{Action: approval.Judged}, By: actor, Time: a.now(), Fingerprint: d.Fingerprint, Origin: origin}
	return []journal.Draft{{Kind: changeKind, Subject: d.ChangeID, Actor: actor, Body: event}}
}

// reconsider weighs a recorded decision again, without linking anything, and records the outcome if it is another.
func (a *App) reconsider(ctx context.Context, actor string, r stored) (decide.Decision, error) {
	d, _, err := a.weigh(ctx, r.Decision.Analysis(r.Grounds))
	if err != nil || d.Fingerprint == r.Decision.Fingerprint {
		return d, err
	}
	r.Decision = d
	return d, a.record(ctx, actor, r.decisionBody)
}

func (a *App) now() time.Time {
	if a.clock != nil {
		return a.clock().UTC().Truncate(time.Second)
	}
	return time.Now().UTC().Truncate(time.Second)
}
