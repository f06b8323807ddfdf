package guard

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bizguard/guard/internal/paths"
	"bizguard/guard/quarantine"
	"bizguard/internal/journal"
)

// DeleteRequest is an explicit move into the quarantine.
type DeleteRequest struct {
	Paths []string
	// Key, if set, names the request: a retry with the same key gets the first answer and deletes nothing new.
	Key string
	// Confirmed means that a person has agreed at a terminal, which lifts the limits on one action's size.
	Confirmed bool
}

// Deletion reports an explicit delete.
type Deletion struct {
	Verdict
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
	// Replayed means that an earlier request had done it.
	Replayed bool `json:"replayed,omitempty"`
	// Left is what changed while it was being kept, or could not be removed, and so stays.
	Left []string `json:"left,omitempty"`
}

// Delete moves paths into the quarantine, build output and temporary files too. It removes only what it has kept.
// A refusal is a Deletion whose decision is BLOCK.
func (g *Guard) Delete(request DeleteRequest) (Deletion, error) {
	if len(request.Paths) == 0 || slices.Contains(request.Paths, "") {
		return Deletion{}, errors.New("name the paths to delete; none may be empty")
	}
	store, err := g.Quarantine()
	if err != nil {
		return Deletion{}, err
	}
	var targets []string
	for _, path := range request.Paths {
		if trimmed := strings.TrimRight(path, "/"); trimmed != "" { // "link/" is the link, as a person means it
			path = trimmed
		}
		targets = append(targets, g.Abs(path))
	}
	targets = paths.Outermost(targets)
	log := g.log()
	defer log.close()
	command := summary("guard delete " + strings.Join(request.Paths, " "))
	plan, earlier, err := g.planDelete(store, targets, request, command)
	kept := earlier
	if err == nil && earlier == nil {
		if err = log.add(plan.ID, Record{Event: EventIntent, Command: command, Targets: targets}); err == nil {
			kept, err = store.Keep(plan, time.Time{})
		}
	}
	if errors.Is(err, errBadRequest) {
		return Deletion{}, err
	} else if err != nil {
		verdict := advise(Verdict{Decision: Block, Code: failureCode(err), Reason: failureReason(err), Targets: targets}, false)
		_ = log.add("", Record{Event: EventDecided, Decision: Block, Code: verdict.Code, Action: Deny, Command: command, Targets: targets})
		return Deletion{Verdict: verdict}, nil
	}
	deletion := Deletion{Files: kept.Files, Bytes: kept.Bytes, Replayed: earlier != nil, Verdict: Verdict{
		Decision: Relocate, Code: "DELETE", Reason: "moved into the quarantine", Targets: targets, Action: Proceed, Transaction: kept.ID,
		Note: "To undo: `bizguard guard restore " + kept.ID + "`.",
	}}
	if earlier != nil && g.finished(kept.ID) {
		return deletion, nil
	}
	if deletion.Left, err = store.Remove(kept); err != nil {
		return deletion, err
	}
	return deletion, log.add(kept.ID, Record{Event: EventDeleted, Command: command, Targets: targets})
}

var errBadRequest = errors.New("cannot delete")

// planDelete returns either what to keep, or the transaction of the same request made earlier.
func (g *Guard) planDelete(store *quarantine.Store, targets []string, request DeleteRequest, command string) (*quarantine.Plan, *quarantine.Transaction, error) {
	headers, err := store.List()
	if err != nil {
		return nil, nil, err
	}
	allGone := !slices.ContainsFunc(targets, paths.Exists)
	for _, h := range headers {
		sameKey := request.Key != "" && h.Key == request.Key
		samePaths := h.Action == quarantine.Deleted && len(h.Targets) > 0 && slices.Equal(h.Targets, targets[:min(len(targets), len(h.Targets))])
		if sameKey && !samePaths {
			return nil, nil, fmt.Errorf("%w: the request id %q was used for other paths", errBadRequest, request.Key)
		}
		if sameKey || samePaths && allGone && time.Since(h.Time) < time.Hour {
			earlier, err := store.Get(h.ID)
			return nil, earlier, err
		}
	}
	config, _ := g.config()
	j := &judgement{Guard: g, verdict: harmless(), patterns: g.protectedPatterns(config)}
	for _, e := range g.deletes(targets) {
		if j.permitted(e); j.verdict.Decision != Allow {
			return nil, nil, &refusal{j.verdict.Code, strings.TrimPrefix(j.verdict.Reason, e.Program+": ")}
		}
		if !paths.Exists(e.Path) {
			return nil, nil, fmt.Errorf("%w %s: there is no such file or folder", errBadRequest, e.Path)
		}
	}
	if request.Confirmed {
		store.Limits.Bytes, store.Limits.Files = store.Limits.Total, 1<<30
	}
	plan, err := store.Survey(quarantine.Request{Action: quarantine.Deleted, Command: command, Key: request.Key, Paths: targets, Admit: j.admit})
	return plan, nil, err
}

// finished reports whether the journal has seen a delete through.
func (g *Guard) finished(transaction string) bool {
	records, _ := g.Records(journal.Filter{Subject: transaction})
	return slices.ContainsFunc(records, func(r Recorded) bool { return r.Event == EventDeleted })
}

// RestoreRequest names a transaction by its ID, as the Last one, or as the newest that holds the
// first of Paths. Paths also narrows what is restored.
type RestoreRequest struct {
	ID             string
	Last           bool
	Paths          []string
	Force, Preview bool
}

// Restore puts things back. With quarantine.ErrOccupied, the report lists what is in the way.
func (g *Guard) Restore(request RestoreRequest) (quarantine.Restoration, error) {
	options := quarantine.RestoreOptions{Force: request.Force, Preview: request.Preview}
	for _, path := range request.Paths {
		options.Only = append(options.Only, g.Abs(path))
	}
	store, t, err := g.transaction(request, options.Only)
	if err != nil {
		return quarantine.Restoration{Steps: []quarantine.Step{}}, err
	}
	if request.Preview {
		return store.Restore(t, options)
	}
	log := g.log()
	defer log.close()
	// A journal that fails must not stand between a user and their files.
	_ = log.add(t.ID, Record{Event: EventRestoring, Targets: options.Only})
	report, err := store.Restore(t, options)
	if report.Applied {
		_ = log.add(t.ID, Record{Event: EventRestored, Targets: options.Only})
	}
	return report, err
}

func (g *Guard) transaction(request RestoreRequest, only []string) (store *quarantine.Store, t *quarantine.Transaction, err error) {
	store, _ = g.Quarantine() // nor must broken settings
	switch {
	case request.Last && request.ID != "":
		err = errors.New("give an id or --last, not both")
	case request.Last:
		t, err = store.Last()
	case request.ID != "":
		// An agent may have moved on to another folder since it was told the id.
		if t, err = store.Get(request.ID); errors.Is(err, quarantine.ErrNotFound) && quarantine.IsID(request.ID) {
			stores, _ := filepath.Glob(filepath.Join(quoteGlob(filepath.Dir(store.Dir)), "*", "transactions", request.ID+".json"))
			if len(stores) > 0 {
				store = quarantine.New(filepath.Dir(filepath.Dir(stores[0])), store.Limits)
				t, err = store.Get(request.ID)
			}
		}
	case len(only) > 0:
		t, err = store.Holding(only[0])
	default:
		err = errors.New("say what to restore: an id, a path, or --last")
	}
	return store, t, err
}

// Collect expires what is past the limits of age and size, or without apply says what would go.
func (g *Guard) Collect(apply bool) (quarantine.Collection, error) {
	store, err := g.Quarantine()
	if err != nil {
		return quarantine.Collection{}, err
	}
	collection, err := store.Collect(apply)
	log := g.log()
	defer log.close()
	for i := 0; apply && err == nil && i < len(collection.Expired); i++ {
		err = log.add(collection.Expired[i].ID, Record{Event: EventExpired, Code: strings.ToUpper(collection.Expired[i].Reason)})
	}
	return collection, err
}

// Drop gives up one restore point for good, to free its space. Only a person may ask for it.
func (g *Guard) Drop(id string) (quarantine.Collection, error) {
	store, err := g.Quarantine()
	if err != nil {
		return quarantine.Collection{}, err
	}
	log := g.log()
	defer log.close()
	if err := store.Drop(id); err != nil {
		return quarantine.Collection{}, err
	}
	if err := log.add(id, Record{Event: EventExpired, Code: "DROPPED"}); err != nil {
		return quarantine.Collection{}, err
	}
	return g.Collect(true)
}
