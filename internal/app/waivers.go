package app

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"bizguard/decide/announce"
	"bizguard/decide/approval"
	"bizguard/internal/identity"
	"bizguard/internal/journal"
	"bizguard/internal/problem"
	"bizguard/policy"
)

// WaiverRequest asks for a finding of the decision with an id to be waived.
type WaiverRequest struct {
	Decision string `json:"decision" jsonschema:"A change id or a fingerprint, or the start of one."`
	approval.Plea
}

// Waive sets one finding aside until an expiry.
func (a *App) Waive(ctx context.Context, who identity.Identity, request WaiverRequest) (approval.Waiver, error) {
	return onServer(ctx, a, http.MethodPost, "/waivers", request, func() (w approval.Waiver, err error) {
		r, err := a.find(ctx, request.Decision)
		if err != nil {
			return w, err
		}
		current, events, err := a.weigh(ctx, r.Decision.Analysis(r.Grounds))
		if err != nil {
			return w, err
		}
		if w, err = approval.Grant(who, approval.Fold(current.ChangeID, events, a.now()), current.Findings, request.Plea, a.now()); err != nil {
			return w, err
		}
		w.Fingerprint = r.Decision.Fingerprint
		entry, err := a.append(ctx, journal.Draft{Kind: waiverKind, Subject: w.Finding, Actor: who.Name, Body: w})
		if err != nil {
			return w, err
		}
		w.ID, w.Status = entry.Seq, approval.Active
		_, err = a.followUp(ctx, who.Name, r, announce.News{Event: "waiver.grant", Waiver: &w})
		return w, err
	})
}

// RevokeWaiver ends a waiver, or clears a stale one from the reports.
func (a *App) RevokeWaiver(ctx context.Context, who identity.Identity, id int64) (approval.Waiver, error) {
	return onServer(ctx, a, http.MethodDelete, fmt.Sprint("/waivers/", id), nil, func() (w approval.Waiver, err error) {
		waivers, err := a.allWaivers(ctx)
		if err != nil {
			return w, err
		}
		at := slices.IndexFunc(waivers, func(w approval.Waiver) bool { return w.ID == id })
		if at < 0 {
			return w, problem.Problem{Code: CodeNotFound, Message: fmt.Sprint("there is no waiver ", id), Remedy: "See `bizguard waiver list`."}
		}
		if w = waivers[at]; w.Status == approval.Revoked {
			return w, nil
		}
		if err := w.MayRevoke(who); err != nil {
			return w, err
		}
		r, err := a.find(ctx, w.Fingerprint)
		if err != nil {
			return w, err
		}
		if _, err := a.append(ctx, journal.Draft{Kind: revocationKind, Subject: w.Finding, Actor: who.Name, Body: id}); err != nil {
			return w, err
		}
		w.Status = approval.Revoked
		_, err = a.followUp(ctx, who.Name, r, announce.News{Event: "waiver.revoke", Waiver: &w})
		return w, err
	})
}

// Waivers lists every waiver, newest first.
func (a *App) Waivers(ctx context.Context) (Page[approval.Waiver], error) {
	return onServer(ctx, a, http.MethodGet, "/waivers", nil, func() (Page[approval.Waiver], error) {
		waivers, err := a.allWaivers(ctx)
		slices.Reverse(waivers)
		return Page[approval.Waiver]{Items: waivers}, err
	})
}

func (a *App) allWaivers(ctx context.Context) ([]approval.Waiver, error) {
	return a.readWaivers(ctx, journal.Filter{Kinds: []string{waiverKind, revocationKind}})
}

func (a *App) readWaivers(ctx context.Context, filter journal.Filter) ([]approval.Waiver, error) {
	entries, err := a.entries(ctx, filter)
	waivers, revoked := []approval.Waiver{}, map[int64]bool{}
	for _, e := range slices.Backward(entries) {
		if e.Kind == revocationKind {
			id, err := bodyOf[int64](e)
			if revoked[id] = true; err != nil {
				return nil, err
			}
			continue
		}
		w, err := bodyOf[approval.Waiver](e)
		if err != nil {
			return nil, err
		}
		if w.ID, w.Status = e.Seq, approval.Active; revoked[w.ID] {
			w.Status = approval.Revoked
		} else if !a.now().Before(w.Expires) {
			w.Status = approval.Stale
		}
		waivers = append(waivers, w)
	}
	slices.Reverse(waivers)
	return waivers, err
}

// waiversOn returns the waivers, active or stale, that cover some findings of a change.
func (a *App) waiversOn(ctx context.Context, changeID string, findings []policy.Finding) (waivers []approval.Waiver, err error) {
	if len(findings) == 1 {
		waivers, err = a.readWaivers(ctx, journal.Filter{Subject: findings[0].ID})
	} else {
		// People grant few, so one read of them all beats a read for each finding.
		waivers, err = a.allWaivers(ctx)
	}
	return slices.DeleteFunc(waivers, func(w approval.Waiver) bool {
		return w.Status == approval.Revoked || !slices.ContainsFunc(findings, func(f policy.Finding) bool { return w.Covers(changeID, f) })
	}), err
}
