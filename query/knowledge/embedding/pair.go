package embedding

import (
	"context"
	"errors"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
)

// secondShare is how much the second model of a pair counts.
const secondShare = 0.2

// pair joins the vectors of two models end to end, scaled so that a cosine is the weighted mean of theirs. Models
// that were trained differently seldom make the same mistake.
type pair struct{ first, second Model }

func (p pair) Name() string { return p.first.Name() + " + " + p.second.Name() }
func (p pair) ID() string   { return p.first.ID() + " + " + p.second.ID() }
func (p pair) Close() error { return errors.Join(p.first.Close(), p.second.Close()) }

func (p pair) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	var first, second [][]float32
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { first, err = p.first.Embed(ctx, texts); return err })
	group.Go(func() (err error) { second, err = p.second.Embed(ctx, texts); return err })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i := range first {
		first[i] = slices.Concat(weighted(first[i], 1-secondShare), weighted(second[i], secondShare))
	}
	return first, nil
}

func weighted(vector []float32, share float64) []float32 {
	for i := range vector {
		vector[i] *= float32(math.Sqrt(share))
	}
	return vector
}
