package journal

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"
)

// Draft is an entry before it is sealed.
type Draft struct {
	Kind, Subject, Actor string
	// Body is marshalled as JSON.
	Body any
}

// Journal seals, appends and checks entries on a Backend. It is safe for concurrent use.
type Journal struct {
	backend Backend
	// Now stamps new entries. Replace it only before the first use.
	Now func() time.Time

	// turn lets one goroutine write at a time, since the others would only conflict with it.
	turn  chan struct{}
	mutex sync.Mutex
	// waiting are the appends that whoever has the next turn writes together.
	waiting []*pending
}

// A pending append is changed only by the goroutine that has the turn.
type pending struct {
	drafts []Draft
	done   bool
	entry  Entry
	err    error
}

// New returns the journal kept in backend.
func New(backend Backend) *Journal {
	return &Journal{backend: backend, Now: time.Now, turn: make(chan struct{}, 1)}
}

// Close releases the back end.
func (j *Journal) Close() error { return j.backend.Close() }

// Head names the newest entry.
func (j *Journal) Head(ctx context.Context) (Head, error) { return j.backend.Head(ctx) }

// Read returns the entries that filter selects.
func (j *Journal) Read(ctx context.Context, filter Filter) ([]Entry, error) {
	return j.backend.Read(ctx, filter)
}

// Append adds entries, all or none, after whatever the head is, and returns the last.
// Appends that wait at the same time share one write.
func (j *Journal) Append(ctx context.Context, draft Draft, more ...Draft) (Entry, error) {
	mine := &pending{drafts: append([]Draft{draft}, more...)}
	// A draft that cannot be sealed must not fail others' appends.
	trial, err := seal(Head{}, time.Time{}, mine.drafts)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return Entry{}, err
	}
	for i, e := range trial {
		mine.drafts[i].Body = e.Body
	}
	j.mutex.Lock()
	j.waiting = append(j.waiting, mine)
	j.mutex.Unlock()

	j.turn <- struct{}{}
	defer func() { <-j.turn }()
	if !mine.done {
		j.writeWaiting(context.WithoutCancel(ctx))
	}
	return mine.entry, mine.err
}

func (j *Journal) writeWaiting(ctx context.Context) {
	j.mutex.Lock()
	batch := j.waiting
	j.waiting = nil
	j.mutex.Unlock()
	var drafts []Draft
	for _, p := range batch {
		drafts = append(drafts, p.drafts...)
	}
	entries, err := j.extend(ctx, func() ([]Draft, error) { return drafts, nil })
	for _, p := range batch {
		if p.done, p.err = true, err; err == nil {
			p.entry, entries = entries[len(p.drafts)-1], entries[len(p.drafts):]
		}
	}
}

// Update gives fold the entries that filter selects and appends the drafts that it returns, as
// one step: if anything was appended in between, fold runs again. It must have no other effects,
// and must not write to the journal.
func (j *Journal) Update(ctx context.Context, filter Filter, fold func([]Entry) ([]Draft, error)) ([]Entry, error) {
	select {
	case j.turn <- struct{}{}:
		defer func() { <-j.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return j.extend(ctx, func() ([]Draft, error) {
		seen, err := j.backend.Read(ctx, filter)
		if err != nil {
			return nil, err
		}
		return fold(seen)
	})
}

// extend retries without bound: each conflict means that another writer has finished.
func (j *Journal) extend(ctx context.Context, draft func() ([]Draft, error)) ([]Entry, error) {
	for attempt := 0; ; attempt++ {
		head, err := j.backend.Head(ctx)
		if err != nil {
			return nil, err
		}
		drafts, err := draft()
		if err != nil || len(drafts) == 0 {
			return nil, err
		}
		entries, err := seal(head, j.Now(), drafts)
		if err != nil {
			return nil, err
		}
		if err = j.backend.Append(ctx, head, entries); err == nil {
			return entries, nil
		} else if !errors.Is(err, ErrConflict) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(rand.N(time.Millisecond << min(attempt, 5))):
		}
	}
}

func seal(head Head, now time.Time, drafts []Draft) ([]Entry, error) {
	// Some back ends hold only valid text, and what is hashed must be what is stored.
	text := func(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
	entries := make([]Entry, len(drafts))
	for i, d := range drafts {
		if d.Kind == "" {
			return nil, errors.New("a journal entry needs a kind")
		}
		body, err := json.Marshal(d.Body)
		if err != nil {
			return nil, fmt.Errorf("journal entry of kind %s: %w", d.Kind, err)
		}
		e := Entry{
			Seq: head.Seq + 1, Prev: head.Hash, Time: now.UTC().Truncate(time.Microsecond),
			Kind: text(d.Kind), Subject: text(d.Subject), Actor: text(d.Actor), Body: []byte(text(string(body))),
		}
		e.Hash = e.Sum()
		entries[i], head = e, Head{e.Seq, e.Hash}
	}
	return entries, nil
}

// Broken is the first place where the chain does not hold.
type Broken struct {
	Seq    int64
	Reason string
}

func (b Broken) Error() string { return fmt.Sprintf("journal entry %d %s", b.Seq, b.Reason) }

// Verify walks the whole chain. It returns the last sound entry, and a Broken if one follows.
func (j *Journal) Verify(ctx context.Context) (Head, error) {
	var head Head
	for {
		page, err := j.backend.Read(ctx, Filter{After: head.Seq, Limit: 1000})
		if err != nil || len(page) == 0 {
			return head, err
		}
		for _, e := range page {
			switch {
			case e.Seq != head.Seq+1:
				return head, Broken{head.Seq + 1, "is missing"}
			case e.Hash != e.Sum():
				return head, Broken{e.Seq, "was changed after it was written"}
			case e.Prev != head.Hash:
				return head, Broken{e.Seq, "does not follow from the entry before it"}
			}
			head = Head{e.Seq, e.Hash}
		}
	}
}

// BlobID returns the id under which data is stored.
func BlobID(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// PutBlob stores data, such as the inputs of a decision, once, and returns its id.
func (j *Journal) PutBlob(ctx context.Context, data []byte) (string, error) {
	id := BlobID(data)
	return id, j.backend.PutBlobs(ctx, map[string][]byte{id: data})
}

// Blobs gives access in batches, and under ids of other forms than BlobID's.
func (j *Journal) Blobs() Blobs { return j.backend }

// GetBlob returns the data stored under id, having checked it against the id.
func (j *Journal) GetBlob(ctx context.Context, id string) ([]byte, error) {
	blobs, err := j.backend.GetBlobs(ctx, []string{id})
	if err != nil {
		return nil, err
	}
	data, found := blobs[id]
	if !found {
		return nil, fmt.Errorf("%w: %s", ErrNoBlob, id)
	}
	if BlobID(data) != id {
		return nil, fmt.Errorf("journal blob %s was changed after it was written", id)
	}
	return data, nil
}
