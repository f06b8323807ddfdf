package app

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"bizguard/graphdb"
	"bizguard/ingest/patch"
	"bizguard/ingest/source"
	"bizguard/internal/problem"
	"bizguard/internal/team"
	"bizguard/query"
)

// askServer has the team server answer a question about the graph, if the workspace has one. Where it
// cannot, as for a name that is not published yet, the answer comes from here, with an unknown that says so.
func askServer[T any](ctx context.Context, a *App, there func(context.Context, *team.Client, *T) error, here func() (T, error), unknowns func(*T) *[]graphdb.Unknown) (reply T, err error) {
	client, err := a.TeamServer()
	if client == nil && err == nil {
		return here()
	}
	if err == nil {
		limited, cancel := context.WithTimeout(ctx, settingPatience)
		defer cancel()
		err = there(limited, client, &reply)
	}
	cause, known := errors.AsType[problem.Problem](err)
	if !known || cause.Code == query.CodeAmbiguousName || a.server != "" {
		return reply, err
	}
	if reply, err = here(); err == nil {
		*unknowns(&reply) = append(*unknowns(&reply), graphdb.Unknown{
			Code: "SERVER_NOT_USED", File: team.SettingFile, Line: 1, Message: "other repositories are left out: " + cause.Message, Remedy: cause.Remedy,
		})
	}
	return reply, err
}

func getting[T any](route string) func(context.Context, *team.Client, *T) error {
	return func(ctx context.Context, client *team.Client, reply *T) error {
		return client.Call(ctx, http.MethodGet, route, nil, reply)
	}
}

// Explain describes the symbol of a name.
func (a *App) Explain(ctx context.Context, name string) (Explanation, error) {
	return askServer(ctx, a, getting[Explanation]("/explain?symbol="+url.QueryEscape(name)),
		func() (Explanation, error) { return a.explain(ctx, name) }, func(e *Explanation) *[]graphdb.Unknown { return &e.Unknowns })
}

// Services returns the map of services and their links.
func (a *App) Services(ctx context.Context) (query.ServiceMap, error) {
	return askServer(ctx, a, getting[query.ServiceMap]("/services"), func() (query.ServiceMap, error) {
		return WithState(ctx, a, nil, func(s *State) (query.ServiceMap, error) { return query.Services(s.Program), nil })
	}, func(m *query.ServiceMap) *[]graphdb.Unknown { return &m.Unknowns })
}

// Impact follows a symbol or a change to what depends on it.
func (a *App) Impact(ctx context.Context, r ImpactRequest) (ImpactReport, error) {
	here := func() (ImpactReport, error) { return a.impact(ctx, r) }
	if r.Revisions != nil {
		return here()
	}
	return askServer(ctx, a, func(ctx context.Context, client *team.Client, report *ImpactReport) error {
		if r.Symbol != "" {
			return wholeImpact(ctx, client, http.MethodGet, url.Values{"symbol": {r.Symbol}}, nil, report)
		}
		diff := r.Diff
		change, err := a.Change(Request{Diff: diff})
		if err == nil {
			if err = a.impactOfChange(ctx, client, change, report); !servesOneFolder(err) {
				return err
			}
			diff = []byte(patch.Unified(change.Edits))
		}
		// As for a check, the files that a diff needs may be the server's alone.
		if a.server == "" || diff == nil {
			return err
		}
		return wholeImpact(ctx, client, http.MethodPost, url.Values{}, diff, report)
	}, here, func(report *ImpactReport) *[]graphdb.Unknown { return &report.Unknowns })
}

// wholeImpact gathers the pages of an answer.
func wholeImpact(ctx context.Context, client *team.Client, method string, params url.Values, body any, report *ImpactReport) error {
	affected := []query.Affected{}
	for cursor := "0"; cursor != ""; {
		reply := struct {
			*ImpactReport
			Affected Page[query.Affected] `json:"affected"`
		}{ImpactReport: report}
		params.Set("limit", "1000")
		params.Set("cursor", cursor)
		if err := client.Call(ctx, method, "/impact?"+params.Encode(), body, &reply); err != nil {
			return err
		}
		affected, cursor = append(affected, reply.Affected.Items...), reply.Affected.Next
	}
	report.Affected = affected
	return nil
}

func (a *App) impactOfChange(ctx context.Context, client *team.Client, change source.Change, report *ImpactReport) error {
	setting, err := team.SettingOf(a.Workspace, change.Before)
	if err != nil {
		return err
	}
	clone, err := team.CloneOf(a.Workspace, setting)
	if err != nil {
		return err
	}
	return client.SendChange(ctx, team.ProposalImpactRoute, clone.Name, change, report)
}
