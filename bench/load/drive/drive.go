// Package drive loads team servers with diffs while commits are published, and checks every answer.
//
// Each commit moves all the code of merchant-service to one of a few places, which shows in the
// lines of a decision's evidence. The answer for each place is learnt while nothing else goes on.
// An answer that equals none of them mixes two snapshots.
package drive

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"bizguard/decide"
	"bizguard/fixtures"
	"bizguard/internal/problem"
	"bizguard/internal/team"
	"bizguard/policy"
)

const (
	moved  = "merchant-service"
	places = 3
)

// None of these may ever be allowed.
var diffNames = []string{"rename-status-field", "drop-idempotency-check", "change-ledger-memo"}

// Load is a company that is published on some replicas of one server.
type Load struct {
	company Company
	servers []*team.Client
	diffs   [][]byte
	commits int
	// right holds, for each diff, its answer at each place.
	right [][]string

	mutex sync.Mutex
	// acknowledged holds the fingerprints that were given out, and published the last commit that was.
	acknowledged map[string]bool
	published    string
}

// Result counts the answers of one run.
type Result struct {
	// Times are those of the right answers, sorted.
	Times []time.Duration
	// Unavailable counts answers of 503 or CHECK_INCOMPLETE, and Published the commits that were taken.
	Unavailable, Published int
	// Faults are all other errors, and the wrong answers.
	Faults []error
}

// Prepare publishes a new company in a folder, and learns the right answers.
func Prepare(ctx context.Context, dir string, servers []*team.Client) (*Load, error) {
	company, err := NewCompany(dir)
	if err != nil {
		return nil, err
	}
	l := &Load{company: company, servers: servers, right: make([][]string, len(diffNames)), acknowledged: map[string]bool{}}
	for _, name := range diffNames {
		diff, err := fixtures.Diff(name)
		if err != nil {
			return nil, err
		}
		l.diffs = append(l.diffs, diff)
	}
	if _, err := company.Publish(ctx, servers[0], ""); err != nil {
		return nil, err
	}
	for range places {
		if err := l.publish(ctx); err != nil {
			return nil, err
		}
		for i := range l.diffs {
			answer, err := l.ask(ctx, servers[0], i)
			if err != nil {
				return nil, err
			}
			l.right[i] = append(l.right[i], answer)
		}
	}
	if l.right[0][0] == l.right[0][1] {
		return nil, errors.New("the answers do not tell the snapshots apart")
	}
	return l, nil
}

// publish commits merchant-service at its next place. A count makes each commit a new snapshot.
func (l *Load) publish(ctx context.Context) error {
	l.commits++
	sources, err := filepath.Glob(l.company.Path(moved, "src/main/java/com/example/merchant/*.java"))
	for _, file := range sources {
		text, readErr := os.ReadFile(file)
		text = append(bytes.Repeat([]byte("\n"), l.commits%places), bytes.TrimLeft(text, "\n")...)
		err = errors.Join(err, readErr, os.WriteFile(file, text, 0o600))
	}
	counter := fmt.Appendf(nil, "package com.example.merchant; class Count%d {}", l.commits)
	err = errors.Join(err, os.WriteFile(l.company.Path(moved, "src/main/java/Count.java"), counter, 0o600), l.company.Commit(moved))
	if err != nil {
		return err
	}
	outcome, err := l.company.Publish(ctx, l.servers[l.commits%len(l.servers)], moved)
	if err != nil {
		return err
	}
	if outcome.Status != team.Published {
		return fmt.Errorf("a new commit was not taken: %s", outcome)
	}
	l.published = outcome.Commit
	return nil
}

var errIncomplete = errors.New(string(policy.CheckIncomplete))

// ask returns a decision without its fingerprint, which covers the count.
func (l *Load) ask(ctx context.Context, server *team.Client, diff int) (string, error) {
	decision, err := server.Decide(ctx, l.diffs[diff], nil)
	if err != nil {
		return "", err
	}
	switch decision.Decision {
	case policy.CheckIncomplete:
		return "", fmt.Errorf("%w: %s", errIncomplete, decision.Summary)
	case policy.Allow:
		return "", fmt.Errorf("%s was allowed", diffNames[diff])
	}
	l.mutex.Lock()
	l.acknowledged[decision.Fingerprint], decision.Fingerprint = true, ""
	l.mutex.Unlock()
	text, err := json.Marshal(decision)
	return string(text), err
}

// Run has clients post diffs, and one more publish commits, until stop is closed.
func (l *Load) Run(ctx context.Context, clients int, stop <-chan struct{}) (r Result) {
	var group sync.WaitGroup
	repeat := func(pause time.Duration, step func(round int) error, succeeded func(time.Duration)) {
		group.Go(func() {
			for round := 0; ; round++ {
				start := time.Now()
				err := step(round)
				cause, _ := errors.AsType[problem.Problem](err)
				wait := pause
				l.mutex.Lock()
				switch {
				case err == nil:
					succeeded(time.Since(start))
				case errors.Is(err, errIncomplete) || cause.Code == team.CodeUnreachable && strings.Contains(cause.Message, "neo4j"):
					r.Unavailable, wait = r.Unavailable+1, time.Second
				default:
					r.Faults, wait = append(r.Faults, err), time.Second
				}
				l.mutex.Unlock()
				select {
				case <-stop:
					return
				case <-time.After(wait):
				}
			}
		})
	}
	repeat(500*time.Millisecond, func(int) error { return l.publish(ctx) }, func(time.Duration) { r.Published++ })
	for client := range clients {
		repeat(0, func(round int) error {
			diff := (client + round) % len(l.diffs)
			answer, err := l.ask(ctx, l.servers[client%len(l.servers)], diff)
			if err == nil && !slices.Contains(l.right[diff], answer) {
				return fmt.Errorf("a mixed answer to %s: %s", diffNames[diff], answer)
			}
			return err
		}, func(took time.Duration) { r.Times = append(r.Times, took) })
	}
	group.Wait()
	slices.Sort(r.Times)
	return r
}

// Verify checks that every replica has each decision and the last commit that were acknowledged, and answers again.
func (l *Load) Verify(ctx context.Context) error {
	for _, server := range l.servers {
		for fingerprint := range l.acknowledged {
			if err := server.Call(ctx, "GET", "/decisions/"+fingerprint, nil, new(decide.Decision)); err != nil {
				return fmt.Errorf("the decision %s: %w", fingerprint, err)
			}
		}
		repositories, err := server.Repositories(ctx)
		if err != nil {
			return err
		}
		// A commit whose acknowledgement was cut off may have followed.
		if !slices.ContainsFunc(repositories, func(p team.Publication) bool {
			return p.Commit == l.published || slices.Contains(p.Ancestors, l.published)
		}) {
			return fmt.Errorf("%s lacks the commit %s", server.Address, l.published)
		}
		if answer, err := l.ask(ctx, server, 0); err != nil || !slices.Contains(l.right[0], answer) {
			return errors.Join(fmt.Errorf("%s does not give the right answer", server.Address), err)
		}
	}
	return nil
}
