package embedding

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"bizguard/query/knowledge/bert"
)

type local struct {
	dir, id string
	once    sync.Once
	model   *bert.Model
	err     error
}

// Local returns the sentence-transformers model in a folder. Its weights are read at the first use.
func Local(dir string) (Model, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(filepath.Join(dir, "model.safetensors"))
	if err != nil {
		return nil, fmt.Errorf("no model in %s: %w", dir, err)
	}
	return &local{dir: dir, id: fmt.Sprint(dir, " ", info.Size(), info.ModTime().UnixNano())}, nil
}

func (l *local) Name() string { return filepath.Base(l.dir) }
func (l *local) ID() string   { return l.id }

func (l *local) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if l.once.Do(func() { l.model, l.err = bert.Load(l.dir) }); l.err != nil {
		return nil, l.err
	}
	vectors := make([][]float32, len(texts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, text := range texts {
		group.Go(func() (err error) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if vectors[i], err = l.model.Embed(text); err != nil {
				return err
			}
			return normalise(vectors[i])
		})
	}
	return vectors, group.Wait()
}

func (l *local) Close() error {
	if l.once.Do(func() { l.err = os.ErrClosed }); l.model == nil {
		return nil
	}
	return l.model.Close()
}
