// Package journaltest is the conformance suite that every journal.Backend passes.
package journaltest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/internal/journal"
	"bizguard/internal/testkit"
)

// Connect opens one more connection to the same store. The suite closes it.
type Connect func() (journal.Backend, error)

// Run tests a back end. fresh makes an empty store each time that it is called.
func Run(t *testing.T, fresh func(t *testing.T) Connect) {
	for _, c := range []struct {
		name string
		test func(*testing.T, Connect)
	}{
		{"entries last byte for byte", roundTrip},
		{"a stale head adds nothing", staleHead},
		{"filters", filters},
		{"blobs", blobs},
		{"concurrent updates lose nothing", concurrentUpdates},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(t, fresh(t)) })
	}
}

func open(t *testing.T, connect Connect) (*journal.Journal, journal.Backend) {
	t.Helper()
	backend, err := connect()
	testkit.Check(t, err)
	t.Cleanup(func() { _ = backend.Close() })
	return journal.New(backend), backend
}

func roundTrip(t *testing.T, connect Connect) {
	writer, _ := open(t, connect)
	if head, err := writer.Verify(t.Context()); err != nil || head != (journal.Head{}) {
		t.Fatalf("empty journal: head %v, error %v", head, err)
	}
	var want []journal.Entry
	for _, draft := range []journal.Draft{
		{Kind: "bare"},
		{Kind: "text", Subject: "'; DROP -- \"}) é 订单\n", Actor: "bad\xffbyte", Body: map[string]any{"<a>": "\x00", "n": 1 << 60}},
	} {
		entry, err := writer.Append(t.Context(), draft)
		testkit.Check(t, err)
		want = append(want, entry)
	}
	reader, _ := open(t, connect)
	got, err := reader.Read(t.Context(), journal.Filter{})
	testkit.Check(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if head, err := reader.Verify(t.Context()); err != nil || head != (journal.Head{Seq: 2, Hash: want[1].Hash}) {
		t.Errorf("Verify: head %v, error %v", head, err)
	}
}

func staleHead(t *testing.T, connect Connect) {
	j, backend := open(t, connect)
	first, err := j.Append(t.Context(), journal.Draft{Kind: "a"})
	testkit.Check(t, err)
	for _, stale := range []journal.Head{{}, {Seq: 1, Hash: "other"}, {Seq: 2, Hash: first.Hash}} {
		next := first
		next.Seq, next.Prev = stale.Seq+1, stale.Hash
		if err := backend.Append(t.Context(), stale, []journal.Entry{next}); !errors.Is(err, journal.ErrConflict) {
			t.Errorf("append after %v: %v, want a conflict", stale, err)
		}
	}
	if head, err := j.Head(t.Context()); err != nil || head != (journal.Head{Seq: 1, Hash: first.Hash}) {
		t.Errorf("head %v, error %v", head, err)
	}
}

func filters(t *testing.T, connect Connect) {
	j, _ := open(t, connect)
	_, err := j.Update(t.Context(), journal.Filter{}, func([]journal.Entry) (drafts []journal.Draft, _ error) {
		for _, pair := range []string{"ax", "bx", "ay", "cy", "ax", "by"} {
			drafts = append(drafts, journal.Draft{Kind: pair[:1], Subject: pair[1:]})
		}
		return drafts, nil
	})
	testkit.Check(t, err)
	for _, c := range []struct {
		filter journal.Filter
		want   []int64
	}{
		{journal.Filter{}, []int64{1, 2, 3, 4, 5, 6}},
		{journal.Filter{Kinds: []string{"c", "b"}}, []int64{2, 4, 6}},
		{journal.Filter{Subject: "y"}, []int64{3, 4, 6}},
		{journal.Filter{Kinds: []string{"a"}, Subject: "x", NewestFirst: true}, []int64{5, 1}},
		{journal.Filter{After: 2, Limit: 2}, []int64{3, 4}},
		{journal.Filter{Before: 6, Limit: 2, NewestFirst: true}, []int64{5, 4}},
		{journal.Filter{Kinds: []string{"none"}}, nil},
	} {
		entries, err := j.Read(t.Context(), c.filter)
		testkit.Check(t, err)
		var got []int64
		for _, e := range entries {
			got = append(got, e.Seq)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v, want %v", c.filter, got, c.want)
		}
	}
}

func blobs(t *testing.T, connect Connect) {
	writer, _ := open(t, connect)
	reader, _ := open(t, connect)
	text := []byte("a\x00\xff")
	for _, data := range [][]byte{nil, text, text, bytes.Repeat(text, 300_000)} {
		id, err := writer.PutBlob(t.Context(), data)
		testkit.Check(t, err)
		if got, err := reader.GetBlob(t.Context(), id); err != nil || !bytes.Equal(got, data) {
			t.Errorf("blob of %d bytes: got %d, error %v", len(data), len(got), err)
		}
	}
	if _, err := reader.GetBlob(t.Context(), journal.BlobID([]byte("absent"))); !errors.Is(err, journal.ErrNoBlob) {
		t.Errorf("absent blob: %v", err)
	}
	testkit.Check(t, writer.Blobs().PutBlobs(t.Context(), map[string][]byte{"a": text, "b": nil}))
	testkit.Check(t, writer.Blobs().PutBlobs(t.Context(), map[string][]byte{"a": []byte("later")}))
	ids := []string{"a", "b", "c"}
	if has, err := reader.Blobs().HasBlobs(t.Context(), ids); err != nil || len(has) != 2 || !has["a"] || !has["b"] {
		t.Errorf("HasBlobs = %v, %v", has, err)
	}
	if got, err := reader.Blobs().GetBlobs(t.Context(), ids); err != nil || len(got) != 2 || !bytes.Equal(got["a"], text) {
		t.Errorf("GetBlobs = %q, %v", got, err)
	}
	testkit.Check(t, writer.Blobs().DeleteBlobs(t.Context(), []string{"a", "c"}))
	if left, err := reader.Blobs().ListBlobs(t.Context()); err != nil || slices.Contains(left, "a") || !slices.Contains(left, "b") {
		t.Errorf("ListBlobs = %q, %v", left, err)
	}
}

// Each writer appends the number of entries that it saw, so a lost update shows as a repeat.
func concurrentUpdates(t *testing.T, connect Connect) {
	const connections, writers, each = 3, 2, 4
	var group sync.WaitGroup
	for range connections {
		j, _ := open(t, connect)
		for range writers {
			group.Go(func() {
				for range each {
					if _, err := j.Update(t.Context(), journal.Filter{}, func(seen []journal.Entry) ([]journal.Draft, error) {
						return []journal.Draft{{Kind: "count", Body: len(seen)}}, nil
					}); err != nil {
						t.Error(err)
					}
				}
			})
		}
	}
	group.Wait()
	j, _ := open(t, connect)
	if head, err := j.Verify(t.Context()); err != nil || head.Seq != connections*writers*each {
		t.Fatalf("head %v, error %v", head, err)
	}
	entries, err := j.Read(t.Context(), journal.Filter{})
	testkit.Check(t, err)
	for i, e := range entries {
		if string(e.Body) != fmt.Sprint(i) {
			t.Errorf("entry %d saw %s entries", e.Seq, e.Body)
		}
	}
}
