package app

import (
	"context"
	"fmt"

	"bizguard/decide"
	"bizguard/decide/approval"
)

// Announcement tells others of an act on a change.
type Announcement struct {
	// Event is approval.ACTION, waiver.grant, waiver.revoke or tests.record.
	Event    string            `json:"event"`
	Actor    string            `json:"actor"`
	Approval *approval.Request `json:"approval,omitempty"`
	Waiver   *approval.Waiver  `json:"waiver,omitempty"`
	// Origin is the pull request, where CI has named one.
	Origin *approval.Origin `json:"origin,omitempty"`
	// Decision is how the change stands after the act.
	Decision decide.Decision `json:"decision"`
}

// followUp brings a change's decision up to date after an act.
func (a *App) followUp(ctx context.Context, actor string, r stored, news Announcement) error {
	_, err := a.reconsider(ctx, actor, r)
	if err != nil {
		return fmt.Errorf("%s is recorded, but not the decision that follows: %w", news.Event, err)
	}
	return nil
}
