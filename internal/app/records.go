package app

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"bizguard/decide"
	"bizguard/ingest/patch"
	"bizguard/ingest/source"
	"bizguard/internal/journal"
	"bizguard/internal/problem"
	"bizguard/policy"
)

// DecisionKind is the kind of the journal's entries that hold a decision. Their subject is its fingerprint.
const DecisionKind = "decision"

// decisionBody is the body of such an entry.
type decisionBody struct {
	Decision decide.Decision `json:"decision"`
	// Diff is the change for people to read: without credentials, and cut short if it is long.
	Diff string `json:"diff"`
}

// Record is a decision as the journal holds it.
type Record struct {
	Seq   int64     `json:"seq"`
	Time  time.Time `json:"time"`
	Actor string    `json:"actor"`
	decisionBody
}

const maxRecordedDiff = 256 << 10

func (a *App) record(ctx context.Context, actor string, decision decide.Decision, edits []source.Edit) error {
	j, err := a.Journal()
	if err == nil {
		_, err = j.Append(ctx, journal.Draft{Kind: DecisionKind, Subject: decision.Fingerprint, Actor: actor, Body: decisionBody{decision, readableDiff(edits)}})
	}
	if err != nil {
		return fmt.Errorf("the decision could not be recorded: %w", err)
	}
	return nil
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

func (a *App) readRecords(ctx context.Context, filter journal.Filter) ([]Record, error) {
	j, err := a.Journal()
	if err != nil {
		return nil, err
	}
	filter.Kinds, filter.NewestFirst = []string{DecisionKind}, true
	entries, err := j.Read(ctx, filter)
	records := make([]Record, len(entries))
	for i, e := range entries {
		records[i] = Record{Seq: e.Seq, Time: e.Time, Actor: e.Actor}
		if err := json.Unmarshal(e.Body, &records[i].decisionBody); err != nil {
			return nil, fmt.Errorf("entry %d of the journal: %w", e.Seq, err)
		}
	}
	return records, err
}

// Finding a decision by anything but its whole fingerprint means reading them, so it looks only this far back.
const (
	recordsSought = 5000
	shortestID    = 8
)

// Record returns the newest decision whose fingerprint or change id is id, or starts with it.
func (a *App) Record(ctx context.Context, id string) (Record, error) {
	const scheme, run = "sha256:", 100
	id = scheme + strings.TrimPrefix(id, scheme)
	records, err := a.readRecords(ctx, journal.Filter{Subject: id, Limit: 1})
	if len(records) > 0 {
		return records[0], nil
	}
	for before, read := int64(0), 0; err == nil && read < recordsSought && len(id) >= len(scheme)+shortestID; read += run {
		records, err = a.readRecords(ctx, journal.Filter{Before: before, Limit: run})
		for _, r := range records {
			if before = r.Seq; strings.HasPrefix(r.Decision.Fingerprint, id) || strings.HasPrefix(r.Decision.ChangeID, id) {
				return r, nil
			}
		}
		if len(records) < run {
			break
		}
	}
	if err == nil {
		err = problem.Problem{Code: CodeNotFound, Message: "no decision is recorded for " + id,
			Remedy: fmt.Sprintf("Give a fingerprint or a change id, or at least its first %d digits.", shortestID)}
	}
	return Record{}, err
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
	records, err := a.readRecords(ctx, journal.Filter{Before: before, Limit: limit})
	summaries := make([]RecordSummary, len(records))
	for i, r := range records {
		d, rules := r.Decision, []string{}
		for _, f := range d.Findings {
			if !slices.Contains(rules, f.Rule) {
				rules = append(rules, f.Rule)
			}
		}
		summaries[i] = RecordSummary{r.Seq, r.Time, r.Actor, d.Decision, d.Summary, d.ChangeID, d.Fingerprint, rules, len(d.Checked.Files)}
	}
	return summaries, err
}
