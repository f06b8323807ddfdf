package app

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/decide/replay"
	"bizguard/ingest/patch"
	"bizguard/ingest/source"
	"bizguard/internal/journal"
	"bizguard/internal/problem"
	"bizguard/internal/version"
	"bizguard/policy"
)

// DecisionKind is the kind of the journal's entries that hold a decision. Their subject is its fingerprint.
const DecisionKind = "decision"

// decisionBody is the body of such an entry.
type decisionBody struct {
	Decision decide.Decision `json:"decision"`
	// Diff is the change for people to read: without credentials, and cut short if it is long.
	Diff   string           `json:"diff"`
	Origin *approval.Origin `json:"origin,omitempty"`
	// Engine is the version that decided.
	Engine  string         `json:"engine,omitempty"`
	Grounds decide.Grounds `json:"grounds"`
	// Inputs is nil where the change could not be read.
	Inputs *replay.Inputs `json:"inputs,omitempty"`
}

// Record is a decision as the journal holds it, without the inputs.
type Record struct {
	Seq      int64           `json:"seq"`
	Time     time.Time       `json:"time"`
	Actor    string          `json:"actor"`
	Decision decide.Decision `json:"decision"`
	// Diff is the change for people to read: without credentials, and cut short if it is long.
	Diff   string           `json:"diff"`
	Origin *approval.Origin `json:"origin,omitempty"`
}

// stored is the whole of a decision's entry.
type stored struct {
	entry journal.Entry
	decisionBody
}

const maxRecordedDiff = 256 << 10

// record writes a decision and the entries that go with it, all or none.
func (a *App) record(ctx context.Context, actor string, body decisionBody, with ...journal.Draft) error {
	body.Engine = version.Engine()
	if _, err := a.append(ctx, append(with, journal.Draft{Kind: DecisionKind, Subject: body.Decision.Fingerprint, Actor: actor, Body: body})...); err != nil {
		return fmt.Errorf("the decision could not be recorded: %w", err)
	}
	return nil
}

// append returns the last of the entries.
func (a *App) append(ctx context.Context, drafts ...journal.Draft) (journal.Entry, error) {
	j, err := a.Journal()
	if err != nil {
		return journal.Entry{}, err
	}
	return j.Append(ctx, drafts[0], drafts[1:]...)
}

func readableDiff(edits []source.Edit) string {
	safe := func(path string, content []byte) []byte {
		return []byte(strings.Join(decide.SafeLines(path, content), "\n"))
	}
	var diff strings.Builder
	for _, e := range edits {
		e.Old, e.New = safe(e.OldPath, e.Old), safe(e.NewPath, e.New)
		text := patch.Unified([]source.Edit{e})
		if diff.Len()+len(text) > maxRecordedDiff {
			break
		}
		diff.WriteString(text)
	}
	return diff.String()
}

// walkBack visits the entries that a filter selects, newest first, until visit returns false.
func (a *App) walkBack(ctx context.Context, filter journal.Filter, visit func(journal.Entry) (bool, error)) error {
	// What is sought is mostly among the last few.
	for filter.NewestFirst, filter.Limit = true, 4; ; filter.Limit = min(4*filter.Limit, 256) {
		entries, err := a.entries(ctx, filter)
		for _, e := range entries {
			filter.Before = e.Seq
			if more, err := visit(e); err != nil || !more {
				return err
			}
		}
		if len(entries) < filter.Limit {
			return err
		}
	}
}

// Finding a decision by anything but its whole fingerprint means reading them, so it looks only this far back.
const (
	recordsSought = 5000
	shortestID    = 8
)

// Record returns the newest decision whose fingerprint or change id is id, or starts with it.
func (a *App) Record(ctx context.Context, id string) (Record, error) {
	r, err := a.find(ctx, id)
	return Record{r.entry.Seq, r.entry.Time, r.entry.Actor, r.Decision, r.Diff, r.Origin}, err
}

func (a *App) find(ctx context.Context, id string) (r stored, err error) {
	const scheme = "sha256:"
	id = scheme + strings.TrimPrefix(id, scheme)
	if r.entry, err = a.seek(ctx, id, len(id) >= len(scheme)+shortestID); err != nil {
		return r, err
	}
	if r.entry.Seq == 0 {
		return r, problem.Problem{Code: CodeNotFound, Message: "no decision is recorded for " + id,
			Remedy: fmt.Sprintf("Give a fingerprint or a change id, or at least its first %d digits.", shortestID)}
	}
	r.decisionBody, err = bodyOf[decisionBody](r.entry)
	return r, err
}

func (a *App) seek(ctx context.Context, id string, long bool) (found journal.Entry, err error) {
	named, err := a.entries(ctx, journal.Filter{Subject: id, Limit: 1, NewestFirst: true})
	if err != nil || !long {
		return found, err
	}
	if len(named) > 0 && named[0].Kind == DecisionKind {
		return named[0], nil
	}
	read, marker := 0, []byte(`"change_id":"`+id)
	err = a.walkBack(ctx, journal.Filter{Kinds: []string{DecisionKind}}, func(e journal.Entry) (bool, error) {
		// The decision's own change id is the first in the body.
		at := bytes.Index(e.Body, []byte(`"change_id":"`))
		if read++; strings.HasPrefix(e.Subject, id) || at >= 0 && bytes.HasPrefix(e.Body[at:], marker) {
			found = e
		}
		return found.Seq == 0 && read < recordsSought, nil
	})
	if err != nil || found.Seq != 0 {
		return found, err
	}
	// A request can outlast those decisions, and names one of its own.
	var fingerprint string
	err = a.walkBack(ctx, journal.Filter{Kinds: []string{approvalKind}}, func(e journal.Entry) (bool, error) {
		if read++; !strings.HasPrefix(e.Subject, id) {
			return read < 2*recordsSought, nil
		}
		event, err := bodyOf[approval.Event](e)
		fingerprint = event.Fingerprint
		return false, err
	})
	if err != nil || fingerprint == "" {
		return found, err
	}
	return a.seek(ctx, fingerprint, true)
}

// RecordSummary is a recorded decision in a line.
type RecordSummary struct {
	Seq         int64          `json:"seq"`
	Time        time.Time      `json:"time"`
	Actor       string         `json:"actor"`
	Decision    policy.Verdict `json:"decision"`
	Summary     string         `json:"summary"`
	ChangeID    string         `json:"change_id"`
	Fingerprint string         `json:"fingerprint"`
	// Rules are those that have a finding.
	Rules []string `json:"rules"`
	Files int      `json:"files"`
}

// Records lists decisions, newest first: those before a sequence number, unless that is zero.
func (a *App) Records(ctx context.Context, before int64, limit int) ([]RecordSummary, error) {
	entries, err := a.entries(ctx, journal.Filter{Kinds: []string{DecisionKind}, NewestFirst: true, Before: before, Limit: limit})
	summaries := make([]RecordSummary, len(entries))
	for i, e := range entries {
		r, err := bodyOf[decisionBody](e)
		if err != nil {
			return nil, err
		}
		d, rules := r.Decision, []string{}
		for _, f := range d.Findings {
			if !slices.Contains(rules, f.Rule) {
				rules = append(rules, f.Rule)
			}
		}
		summaries[i] = RecordSummary{e.Seq, e.Time, e.Actor, d.Decision, d.Summary, d.ChangeID, d.Fingerprint, rules, len(d.Checked.Files)}
	}
	return summaries, err
}
