// Package journal is the append-only, hash-chained log of decisions, approvals, test evidence
// and guard actions. State is a fold over it, so a Backend only appends and reads.
//
// The chain shows an entry that was changed, removed or inserted. It cannot show that the newest
// entries were cut off: to see that, keep a Head elsewhere and compare.
package journal

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// TimeFormat is how a time is hashed and stored. For UTC it sorts as text.
const TimeFormat = "2006-01-02T15:04:05.000000Z07:00"

// Entry is one sealed record.
type Entry struct {
	// Seq counts from 1, without gaps.
	Seq int64 `json:"seq"`
	// Time is in UTC, to the microsecond.
	Time time.Time `json:"time"`
	// Kind says what Body holds, such as "decision".
	Kind string `json:"kind"`
	// Subject is what the entry is about, such as a change id.
	Subject string          `json:"subject,omitempty"`
	Actor   string          `json:"actor,omitempty"`
	Body    json.RawMessage `json:"body"`
	// Prev is the Hash of the entry before, and empty for the first.
	Prev string `json:"prev,omitempty"`
	Hash string `json:"hash"`
}

// Sum returns what Hash must be. Stored journals depend on this layout.
func (e Entry) Sum() string {
	h := sha256.New()
	fmt.Fprintf(h, "bizguard-journal-1\n%d\n", e.Seq)
	for _, field := range []string{e.Time.UTC().Format(TimeFormat), e.Kind, e.Subject, e.Actor, string(e.Body), e.Prev} {
		fmt.Fprintf(h, "%d:%s\n", len(field), field)
	}
	return "sha256:" + hex.EncodeToString(h.Sum(nil))
}

// Head names the newest entry. It is zero for an empty journal.
type Head struct {
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
}

// Filter selects entries. The zero Filter selects all, oldest first.
type Filter struct {
	// Kinds, if any, are the kinds wanted.
	Kinds   []string
	Subject string
	// After and Before, if not zero, are exclusive bounds on Seq.
	After, Before int64
	// Limit, if not zero, keeps that many entries from the start of the chosen order.
	Limit       int
	NewestFirst bool
}

var (
	// ErrConflict means that another writer moved the head.
	ErrConflict = errors.New("the journal's head has moved")
	// ErrNoBlob means that no blob has the given id.
	ErrNoBlob = errors.New("the journal has no such blob")
)

// Backend stores entries byte for byte. It is safe for concurrent use, also by several
// processes. Package journaltest holds the contract.
type Backend interface {
	Head(ctx context.Context) (Head, error)
	// Append durably adds all of the entries if the head is still after, or else adds none and
	// returns ErrConflict.
	Append(ctx context.Context, after Head, entries []Entry) error
	Read(ctx context.Context, filter Filter) ([]Entry, error)
	Blobs
	Close() error
}

// Blobs stores data under ids that the caller derives from it.
type Blobs interface {
	// PutBlobs durably stores those of the blobs that are not there. After an error some may be stored.
	PutBlobs(ctx context.Context, blobs map[string][]byte) error
	// GetBlobs returns those of the blobs that are there. It does not check them against their ids.
	GetBlobs(ctx context.Context, ids []string) (map[string][]byte, error)
	// HasBlobs returns the set of the ids that are there.
	HasBlobs(ctx context.Context, ids []string) (map[string]bool, error)
	// ListBlobs returns every id, in any order.
	ListBlobs(ctx context.Context) ([]string, error)
	// DeleteBlobs removes those of the blobs that are there. After an error some may be gone.
	DeleteBlobs(ctx context.Context, ids []string) error
}
