package app

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"bizguard/decide"
	"bizguard/decide/announce"
	"bizguard/decide/approval"
	"bizguard/internal/identity"
	"bizguard/internal/journal"
	"bizguard/internal/problem"
	"bizguard/internal/team"
)

// TeamServer returns the server that keeps the workspace's approvals, waivers and evidence, or nil if they are kept here.
func (a *App) TeamServer() (*team.Client, error) {
	switch {
	case a.serving:
		return nil, nil
	case a.server != "":
		return team.Connect(a.server, true)
	}
	head, err := a.Workspace.At(nil)
	if err != nil {
		return nil, err
	}
	setting, err := team.SettingOf(a.Workspace, head)
	if err != nil || setting.URL == "" {
		return nil, err
	}
	return team.Connect(setting.URL, false)
}

// onServer has the team server answer, which knows the caller by its token. Without one, here does.
func onServer[T any](ctx context.Context, a *App, method, route string, body any, here func() (T, error)) (reply T, err error) {
	client, err := a.TeamServer()
	if err != nil {
		return reply, err
	}
	if client == nil {
		return here()
	}
	err = client.Call(ctx, method, route, body, &reply)
	return reply, err
}

// Page is a run of a list, newest first. Next, if set, is the cursor of the run after it.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
}

// RequestApproval asks a change's owners to approve it. Id is its change id or a fingerprint, or the start of one.
// Asking again alters nothing while the request is pending or approved.
func (a *App) RequestApproval(ctx context.Context, who identity.Identity, id, note string) (approval.Request, error) {
	return a.ActOnApproval(ctx, who, id, approval.Act{Action: approval.Ask, Note: note})
}

// ActOnApproval requests, approves, rejects, asks for evidence, delegates, escalates or expires.
func (a *App) ActOnApproval(ctx context.Context, who identity.Identity, id string, act approval.Act) (approval.Request, error) {
	return onServer(ctx, a, http.MethodPost, "/approvals/"+url.PathEscape(id), act, func() (none approval.Request, err error) {
		r, err := a.find(ctx, id)
		if err != nil {
			return none, err
		}
		current, _, err := a.weigh(ctx, r.Decision.Analysis(r.Grounds))
		if err != nil {
			return none, err
		}
		request, acted, err := a.appendAct(ctx, who, current, act)
		if err != nil || !acted {
			return request, err
		}
		_, err = a.followUp(ctx, who.Name, r, announce.News{Event: "approval." + string(act.Action), Approval: &request})
		return request, err
	})
}

func (a *App) appendAct(ctx context.Context, who identity.Identity, d decide.Decision, act approval.Act) (request approval.Request, acted bool, err error) {
	j, err := a.Journal()
	if err != nil {
		return request, false, err
	}
	written, err := j.Update(ctx, journal.Filter{Subject: d.ChangeID}, func(entries []journal.Entry) (drafts []journal.Draft, err error) {
		events, err := eventsOf(entries)
		if err != nil {
			return nil, err
		}
		added, err := approval.Step(events, d.Need(), who, act, a.now())
		for _, e := range added {
			drafts = append(drafts, journal.Draft{Kind: approvalKind, Subject: d.ChangeID, Actor: who.Name, Body: e})
		}
		request = approval.Fold(d.ChangeID, append(events, added...), a.now())
		return drafts, err
	})
	return request, len(written) > 0, err
}

// Approval returns the request for a change's approval.
func (a *App) Approval(ctx context.Context, id string) (approval.Request, error) {
	return onServer(ctx, a, http.MethodGet, "/approvals/"+url.PathEscape(id), nil, func() (none approval.Request, err error) {
		r, err := a.find(ctx, id)
		if err != nil {
			return none, err
		}
		request, err := a.requestOn(ctx, r.Decision.ChangeID)
		if err == nil && request.Status == "" {
			err = problem.Problem{Code: CodeNotFound, Message: "nobody has asked for approval of the change " + decide.Short(request.ChangeID)}
		}
		return request, err
	})
}

func (a *App) requestOn(ctx context.Context, changeID string) (approval.Request, error) {
	events, err := a.eventsOn(ctx, changeID)
	return approval.Fold(changeID, events, a.now()), err
}

// Approvals lists requests by their last act, newest first: those of one status, unless that is empty,
// and before a cursor, unless that is zero.
func (a *App) Approvals(ctx context.Context, status approval.Status, cursor int64, limit int) (Page[approval.Request], error) {
	if !slices.Contains([]approval.Status{"", approval.Pending, approval.NeedsEvidence, approval.Approved, approval.Rejected, approval.Expired}, status) || limit < 1 {
		return Page[approval.Request]{}, invalidRequest("the status must be pending, needs-evidence, approved, rejected or expired, and the limit above zero")
	}
	query := url.Values{"status": {string(status)}, "cursor": {strconv.FormatInt(cursor, 10)}, "limit": {strconv.Itoa(limit)}}
	return onServer(ctx, a, http.MethodGet, "/approvals?"+query.Encode(), nil, func() (Page[approval.Request], error) {
		page, open := Page[approval.Request]{Items: []approval.Request{}}, (&approval.Request{Status: status}).Open()
		err := a.walkBack(ctx, journal.Filter{Kinds: []string{approvalKind}, Before: cursor}, func(e journal.Entry) (bool, error) {
			if open && a.now().Sub(e.Time) > approval.Lifetime {
				return false, nil
			}
			entries, err := a.entries(ctx, journal.Filter{Subject: e.Subject})
			if err != nil || hasLater(entries, e) {
				return true, err
			}
			events, err := eventsOf(entries)
			if request := approval.Fold(e.Subject, events, a.now()); request.Status == cmp.Or(status, request.Status) {
				if len(page.Items) == limit {
					page.Next = strconv.FormatInt(e.Seq+1, 10)
					return false, err
				}
				page.Items = append(page.Items, request)
			}
			return true, err
		})
		return page, err
	})
}

func hasLater(entries []journal.Entry, e journal.Entry) bool {
	for _, other := range entries {
		if other.Kind == e.Kind && other.Seq > e.Seq {
			return true
		}
	}
	return false
}
