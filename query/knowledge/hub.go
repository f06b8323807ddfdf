package knowledge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"bizguard/query/knowledge/embedding"
	"bizguard/query/knowledge/vectors"
)

// batchSize is how many passages are embedded and stored at a time. Hosted endpoints take 64 at most.
const batchSize = 32

// Hub searches corpora with one model and one store. It is safe for concurrent use.
type Hub struct {
	// Model may be nil, and then Missing says why.
	Model   embedding.Model
	Missing error
	Store   vectors.Store
	// Patience is how long a search goes on embedding new passages before it answers without. Zero is no limit.
	Patience time.Duration
}

// Close releases the model and the store.
func (h *Hub) Close() error {
	if h.Model == nil {
		return h.Store.Close()
	}
	return errors.Join(h.Model.Close(), h.Store.Close())
}

// Index embeds every passage that the store lacks, whoever may read it, and removes those that are gone.
func (h *Hub) Index(ctx context.Context, corpus *Corpus, progress func(done, total int)) error {
	if h.Model == nil {
		return h.Missing
	}
	return h.update(ctx, corpus, corpus.Passages, func(done, total int) error {
		if progress != nil {
			progress(done, total)
		}
		return nil
	})
}

// Probe tries the store and the model, and counts the passages that Index would embed.
func (h *Hub) Probe(ctx context.Context, corpus *Corpus) (pending int, err error) {
	id, modelErr := "", h.Missing
	if h.Model != nil {
		id = h.Model.ID()
		_, modelErr = h.Model.Embed(ctx, []string{"probe"})
	}
	held, err := h.Store.IDs(ctx, id)
	return len(lacking(corpus.Passages, held)), errors.Join(modelErr, err)
}

func lacking(passages []*Passage, held []string) (missing []*Passage) {
	seen := map[string]bool{}
	for _, p := range passages {
		if _, ok := slices.BinarySearch(held, p.id); !ok && !seen[p.id] {
			missing, seen[p.id] = append(missing, p), true
		}
	}
	return missing
}

// update brings the store up to date for the wanted passages of a corpus. Before each batch it asks whether to go on.
func (h *Hub) update(ctx context.Context, corpus *Corpus, wanted []*Passage, before func(done, total int) error) error {
	model := h.Model.ID()
	held, err := h.Store.IDs(ctx, model)
	if err != nil {
		return err
	}
	missing, current := lacking(slices.Concat(background(), wanted), held), map[string]bool{}
	for _, p := range slices.Concat(background(), corpus.Passages) {
		current[p.id] = true
	}
	if err := h.Store.Remove(ctx, model, slices.DeleteFunc(held, func(id string) bool { return current[id] })); err != nil {
		return err
	}
	for done := 0; done < len(missing); done += batchSize {
		if err := before(done, len(missing)); err != nil {
			return err
		}
		if err := h.add(ctx, missing[done:min(done+batchSize, len(missing))]); err != nil {
			return err
		}
	}
	return nil
}

func (h *Hub) add(ctx context.Context, passages []*Passage) error {
	texts := make([]string, len(passages))
	for i, p := range passages {
		texts[i] = p.embeddable()
	}
	embedded, err := h.Model.Embed(ctx, texts)
	if err != nil {
		return err
	}
	points := make([]vectors.Point, len(passages))
	for i, p := range passages {
		points[i] = vectors.Point{ID: p.id, Vector: embedded[i], Roles: p.Roles, Scopes: p.Scopes}
	}
	return h.Store.Add(ctx, h.Model.ID(), points)
}

// catchUp embeds the visible passages that are new, for as long as patience lasts. Others wait for a caller who may
// read them, so they cannot delay or degrade this one's answer.
func (h *Hub) catchUp(ctx context.Context, corpus *Corpus, visible []*Passage) error {
	started := time.Now()
	return h.update(ctx, corpus, visible, func(done, total int) error {
		if h.Patience > 0 && done > 0 && time.Since(started) > h.Patience {
			return fmt.Errorf("%d passages are not embedded yet: run `bizguard knowledge index`", total-done)
		}
		return nil
	})
}
