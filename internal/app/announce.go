package app

import (
	"context"
	"fmt"
	"hash/crc32"
	"log/slog"
	"sync"
	"time"

	"bizguard/decide"
	"bizguard/decide/announce"
	"bizguard/decide/approval"
)

// announcePatience bounds how long a caller waits for others to be told.
const announcePatience = 20 * time.Second

// listeners are those outside who hear of acts on changes.
type listeners struct {
	announce.Listeners
	// turns keep two refreshes of one pull request apart.
	turns [16]sync.Mutex
}

// followUp brings a change's decision up to date after an act, and tells the listeners. The act
// stands even if they cannot be told.
func (a *App) followUp(ctx context.Context, actor string, r stored, news announce.News) (decide.Decision, error) {
	d, err := a.reconsider(ctx, actor, r)
	if err != nil {
		return d, fmt.Errorf("%s is recorded, but not the decision that follows: %w", news.Event, err)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), announcePatience)
	defer cancel()
	a.refreshPullRequest(ctx, actor, d.ChangeID)
	if hook := a.listeners.Webhook; hook != nil {
		news.Actor, news.Origin = actor, r.Origin
		if err := hook.Send(ctx, news, d); err != nil {
			slog.Warn("the webhook was not told", "event", news.Event, "error", err)
		}
	}
	return d, nil
}

// refreshPullRequest shows how a change stands on the pull request that CI last named for it.
func (a *App) refreshPullRequest(ctx context.Context, actor, changeID string) {
	if a.listeners.GitHub == nil {
		return
	}
	request, err := a.requestOn(ctx, changeID)
	if err == nil && request.Origin != nil && request.Origin.Commit != "" {
		err = a.show(ctx, actor, request)
	}
	if err != nil {
		slog.Warn("the pull request was not refreshed", "change", changeID, "error", err)
	}
}

// show repeats until what it has shown is current, since another replica may have acted meanwhile.
func (a *App) show(ctx context.Context, actor string, request approval.Request) error {
	origin := *request.Origin
	turn := &a.listeners.turns[crc32.ChecksumIEEE(fmt.Append(nil, origin.Repository, origin.PullRequest))%uint32(len(a.listeners.turns))]
	turn.Lock()
	defer turn.Unlock()
	r, err := a.find(ctx, request.Judged)
	for shown := ""; err == nil; shown = r.Decision.Fingerprint {
		if r.Decision, err = a.reconsider(ctx, actor, r); err != nil || r.Decision.Fingerprint == shown {
			break
		}
		err = a.listeners.GitHub.Show(ctx, origin, r.Decision)
	}
	return err
}
