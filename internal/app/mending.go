package app

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"bizguard/ingest"
	"bizguard/internal/layers"
)

var errInternal = errors.New("internal error")

// mending runs work that reads the index. If the index turns out damaged, it is rebuilt and the work runs again.
func mending[T any](a *App, work func(watch func(*ingest.Snapshot)) (T, error)) (T, error) {
	attempt := func() (T, error) {
		var used []*ingest.Snapshot
		result, err := withoutPanic(func() (T, error) { return work(func(s *ingest.Snapshot) { used = append(used, s) }) })
		for _, snapshot := range used {
			if damage := snapshot.Err(); damage != nil {
				err = damage
			}
		}
		return result, err
	}
	result, err := attempt()
	if errors.Is(err, layers.ErrDamaged) && a.index.Discard() == nil {
		a.recent.forget()
		return attempt()
	}
	return result, err
}

// withoutPanic turns a panic into an error, so that it can never read as a verdict.
func withoutPanic[T any](work func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if err = fmt.Errorf("%w: %v", errInternal, cause); os.Getenv("BIZGUARD_DEBUG") != "" {
				err = fmt.Errorf("%w\n%s", err, debug.Stack())
			}
		}
	}()
	return work()
}
