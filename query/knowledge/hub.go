package knowledge

import (
	"context"
	"errors"
	"fmt"
	"math"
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

// closeness says of each visible passage how far its cosine with the query lies above those of unrelated texts, in
// their standard deviations. Cosines themselves mean something else with every model.
func (h *Hub) closeness(ctx context.Context, corpus *Corpus, visible []*Passage, request Request) ([]float64, error) {
	if h.Model == nil {
		return nil, h.Missing
	}
	started := time.Now()
	err := h.update(ctx, corpus, visible, func(done, total int) error {
		if h.Patience > 0 && done > 0 && time.Since(started) > h.Patience {
			return fmt.Errorf("%d passages are not embedded yet: run `bizguard knowledge index`", total-done)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	embedded, err := h.Model.Embed(ctx, []string{request.Text[:boundary(request.Text, maxPassage)]})
	if err != nil {
		return nil, err
	}
	query := request.access()
	query.Vector = embedded[0]
	all := slices.Concat(background(), visible)
	for _, p := range all {
		query.IDs = append(query.IDs, p.id)
	}
	found, err := h.Store.Similarities(ctx, h.Model.ID(), query)
	if err != nil {
		return nil, err
	}
	cosines := make([]float64, len(all))
	for i, p := range all {
		cosine, ok := found[p.id]
		if !ok {
			return nil, errors.New("another process changed the vectors meanwhile: search again")
		}
		cosines[i] = float64(cosine)
	}
	return standardise(cosines[len(background()):], cosines[:len(background())]), nil
}

func standardise(values, sample []float64) []float64 {
	var mean, variance float64
	for _, v := range sample {
		mean += v / float64(len(sample))
	}
	for _, v := range sample {
		variance += (v - mean) * (v - mean) / float64(len(sample))
	}
	for i, v := range values {
		values[i] = (v - mean) / max(math.Sqrt(variance), 1e-3)
	}
	return values
}
