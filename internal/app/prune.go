package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"bizguard/internal/journal"
)

// KeptDays is how long a decision's inputs are kept unless the operator says otherwise.
const KeptDays = 400

// Pruning counts the stored files that are still needed, and those that are not.
type Pruning struct {
	Before  time.Time `json:"before"`
	Kept    int       `json:"kept"`
	Unused  int       `json:"unused"`
	Applied bool      `json:"applied"`
}

// Prune finds the sources and inputs that neither a latest commit nor a decision of the last days needs,
// and removes them if told to. Entries stay. No server may be using the journal, since it remembers what is stored.
func (a *App) Prune(ctx context.Context, actor string, days int, apply bool) (p Pruning, err error) {
	j, err := a.Journal()
	if err != nil {
		return p, err
	}
	// What a damaged journal needs cannot be told.
	head, err := j.Verify(ctx)
	if err != nil {
		return p, err
	}
	ids, err := j.Blobs().ListBlobs(ctx)
	if err != nil {
		return p, err
	}
	p.Before = a.now().AddDate(0, 0, -days)
	needed, err := a.neededSince(ctx, p.Before)
	if err != nil {
		return p, err
	}
	var lists, files []string
	for _, id := range ids {
		switch {
		case needed[id]:
			p.Kept++
		case strings.HasPrefix(id, "sha256:"):
			lists = append(lists, id)
		default:
			files = append(files, id)
		}
	}
	if p.Unused = len(lists) + len(files); !apply || p.Unused == 0 {
		return p, nil
	}
	p.Applied = true
	_, err = j.Update(ctx, journal.Filter{After: head.Seq}, func(since []journal.Entry) ([]journal.Draft, error) {
		if len(since) > 0 {
			return nil, errors.New("the journal is in use, so nothing was removed: stop every server on it first")
		}
		return []journal.Draft{{Kind: "prune", Actor: actor, Body: p}}, nil
	})
	// A list vouches for its files, so it goes first.
	for _, batch := range [][]string{lists, files} {
		if err == nil {
			err = j.Blobs().DeleteBlobs(ctx, batch)
		}
	}
	return p, err
}

func (a *App) neededSince(ctx context.Context, since time.Time) (map[string]bool, error) {
	store, err := a.inputStore()
	if err != nil {
		return nil, err
	}
	registry, err := a.Registry()
	if err != nil {
		return nil, err
	}
	needed, trees := map[string]bool{}, map[string]bool{}
	// Replicas' clocks differ, so an old entry does not end the walk.
	err = a.walkBack(ctx, journal.Filter{Kinds: []string{DecisionKind}}, func(e journal.Entry) (bool, error) {
		if e.Time.Before(since) {
			return true, nil
		}
		body, err := bodyOf[decisionBody](e)
		if err != nil || body.Inputs == nil {
			return true, err
		}
		if body.Inputs.Tree != "" {
			trees[body.Inputs.Tree] = true
		}
		return true, store.Mark(ctx, body.Inputs, needed)
	})
	if err != nil {
		return nil, err
	}
	return needed, registry.Mark(ctx, slices.Collect(maps.Keys(trees)), needed)
}
