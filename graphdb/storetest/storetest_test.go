package storetest

import (
	"context"
	"slices"
	"sync"
	"testing"

	"bizguard/graphdb"
)

// The suite's written-out answers test the reference itself.
func TestReference(t *testing.T) {
	Run(t, func(*testing.T) graphdb.Store { return &plainStore{held: map[string]Reference{}} })
}

type plainStore struct {
	mu    sync.Mutex
	held  map[string]Reference
	order []string
}

func (s *plainStore) Push(ctx context.Context, delta graphdb.Delta) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held[delta.ID] != nil || ctx.Err() != nil {
		return ctx.Err()
	}
	if delta.Base != "" && s.held[delta.Base] == nil {
		return graphdb.ErrNoSnapshot
	}
	s.held[delta.ID] = s.held[delta.Base].Apply(delta)
	s.order = append(s.order, delta.ID)
	return nil
}

func (s *plainStore) Open(_ context.Context, id string) (graphdb.Graph, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held[id] == nil {
		return nil, graphdb.ErrNoSnapshot
	}
	return s.held[id], nil
}

func (s *plainStore) Snapshots(context.Context) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.order), nil
}

func (s *plainStore) Prune(_ context.Context, keep []string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.order = slices.DeleteFunc(s.order, func(id string) bool {
		if !slices.Contains(keep, id) {
			delete(s.held, id)
		}
		return s.held[id] == nil
	})
	return nil
}

func (s *plainStore) Close() error { return nil }
