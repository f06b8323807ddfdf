// Package embedded is the Store that needs no server: parts in memory-mapped layers.
// The index keeps its own records in the same layers, so the graph is stored once.
package embedded

import (
	"context"
	"fmt"
	"slices"

	"bizguard/graphdb"
	"bizguard/internal/layers"
	"bizguard/internal/lists"
)

type store struct{ folder layers.Folder }

// Open returns the store in a folder, which is made on the first push.
func Open(dir string) graphdb.Store { return store{layers.Folder(dir)} }

func (s store) load(id string) (layers.View, error) {
	view, ok := s.folder.Load(id)
	if !ok {
		return view, fmt.Errorf("%w: %s", graphdb.ErrNoSnapshot, id)
	}
	return view, nil
}

func (s store) Push(ctx context.Context, delta graphdb.Delta) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if _, held := s.folder.Load(delta.ID); held {
		return nil
	}
	var base layers.View
	if delta.Base != "" {
		if base, err = s.load(delta.Base); err != nil {
			return err
		}
	}
	var removed, put []layers.Record
	for _, owner := range lists.Distinct(delta.Removed) {
		removed = append(removed, Remove(owner))
	}
	for _, part := range delta.Parts {
		put = append(put, Put(part))
	}
	return s.folder.Save(delta.ID, base.With(removed).With(put))
}

func (s store) Open(_ context.Context, id string) (graphdb.Graph, error) {
	view, err := s.load(id)
	if err != nil {
		return nil, err
	}
	return NewReader(view, nil).Graph(), nil
}

func (s store) Snapshots(context.Context) ([]string, error) { return s.folder.IDs(), nil }

func (s store) Prune(_ context.Context, keep []string) error {
	return s.folder.Drop(slices.DeleteFunc(s.folder.IDs(), func(id string) bool { return slices.Contains(keep, id) })...)
}

func (store) Close() error { return nil }
