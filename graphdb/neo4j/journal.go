package neo4j

import (
	"context"
	"time"

	"bizguard/internal/journal"
)

// Journal is a journal.Backend on Neo4j.
type Journal struct{ *connection }

var _ journal.Backend = (*Journal)(nil)

// OpenJournal returns the journal of a namespace. Like Open, it does not touch the server.
func OpenJournal(options Options) (*Journal, error) {
	c, err := connect(options)
	if err != nil {
		return nil, err
	}
	return &Journal{c}, nil
}

// lockHead waits for an append that is being committed: its head can be visible before its entries are.
// The lock lasts as long as the transaction.
func (j *Journal) lockHead(ctx context.Context, t *transaction) (head journal.Head, exists bool, err error) {
	rows, err := t.run(ctx, `
		MATCH (w:Workspace {workspace: $workspace}), (j:Journal {workspace: $workspace})
		SET j.lock = true REMOVE j.lock RETURN j.seq, j.hash, w.format`, nil)
	if err != nil || len(rows) == 0 {
		return head, false, err
	}
	return journal.Head{Seq: int64(integer(rows[0][0])), Hash: unescape(rows[0][1])}, true, j.checkFormat(rows[0][2])
}

// Head implements journal.Backend.
func (j *Journal) Head(ctx context.Context) (head journal.Head, err error) {
	err = j.transact(ctx, func(t *transaction) (err error) {
		head, _, err = j.lockHead(ctx, t)
		return err
	})
	return head, err
}

// Append implements journal.Backend.
func (j *Journal) Append(ctx context.Context, after journal.Head, entries []journal.Entry) error {
	if after.Seq == 0 {
		if err := j.prepare(ctx); err != nil {
			return err
		}
	}
	rows, next := make([]any, len(entries)), after
	for i, e := range entries {
		rows[i] = params{
			"workspace": j.namespace, "seq": e.Seq, "time": e.Time.UTC().Format(journal.TimeFormat),
			"kind": escape(e.Kind), "kind_key": j.key(e.Kind), "subject": escape(e.Subject), "subject_key": j.key(e.Subject),
			"actor": escape(e.Actor), "body": escape(string(e.Body)), "prev": escape(e.Prev), "hash": escape(e.Hash),
		}
		next = journal.Head{Seq: e.Seq, Hash: e.Hash}
	}
	return j.transact(ctx, func(t *transaction) error {
		head, exists, err := j.lockHead(ctx, t)
		if err != nil {
			return err
		}
		if !exists || head != after {
			return journal.ErrConflict
		}
		_, err = t.run(ctx, `
			MATCH (j:Journal {workspace: $workspace}) SET j.seq = $seq, j.hash = $hash
			WITH j UNWIND $rows AS row CREATE (e:Entry) SET e = row`,
			params{"seq": next.Seq, "hash": escape(next.Hash), "rows": rows})
		return err
	})
}

// Read implements journal.Backend. It stops at the head, and so never sees a part of an append.
func (j *Journal) Read(ctx context.Context, filter journal.Filter) ([]journal.Entry, error) {
	head, err := j.Head(ctx)
	if err != nil || head.Seq == 0 {
		return nil, err
	}
	before := head.Seq + 1
	if filter.Before > 0 {
		before = min(before, filter.Before)
	}
	rows, err := j.query(ctx, entriesCypher(filter), params{
		"after": filter.After, "before": before, "subject": j.key(filter.Subject), "kinds": j.keys(filter.Kinds),
		"limit": orUnbounded(filter.Limit),
	})
	if err != nil {
		return nil, err
	}
	var entries []journal.Entry
	for _, r := range rows {
		p, _ := r[0].(map[string]any)
		e := journal.Entry{
			Seq: int64(integer(p["seq"])), Kind: unescape(p["kind"]), Subject: unescape(p["subject"]), Actor: unescape(p["actor"]),
			Body: []byte(unescape(p["body"])), Prev: unescape(p["prev"]), Hash: unescape(p["hash"]),
		}
		if e.Time, err = time.Parse(journal.TimeFormat, unescape(p["time"])); err != nil {
			return nil, journal.Broken{Seq: e.Seq, Reason: "has no valid time"}
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// entriesCypher picks the most selective index. Ordering by its first property too lets a page be read off it.
func entriesCypher(filter journal.Filter) string {
	property, test := "workspace", "= $workspace"
	switch {
	case filter.Subject != "":
		property, test = "subject_key", "= $subject AND ($kinds = [] OR e.kind_key IN $kinds)"
	case len(filter.Kinds) == 1:
		property, test = "kind_key", "= $kinds[0]"
	case len(filter.Kinds) > 1:
		property, test = "kind_key", "IN $kinds"
	}
	direction := ""
	if filter.NewestFirst {
		direction = " DESC"
	}
	order := "e.seq" + direction
	if test != "IN $kinds" {
		order = "e." + property + direction + ", " + order
	}
	return `MATCH (e:Entry) USING INDEX e:Entry(` + property + `, seq)
		WHERE e.` + property + ` ` + test + ` AND $after < e.seq < $before
		WITH e ORDER BY ` + order + ` LIMIT $limit RETURN properties(e)`
}
