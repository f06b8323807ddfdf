package mcp

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bizguard/decide/contextpack"
	"bizguard/ingest/governance"
	"bizguard/internal/app"
	"bizguard/internal/problem"
	"bizguard/policy/rules"
)

// sourceLines is how many lines are shown on each side of a line of evidence.
const sourceLines = 20

func (s service) addResources() {
	s.server.AddResource(&sdk.Resource{URI: "bizguard://rules", Name: "rules", MIMEType: jsonType, Description: "The declared rules, and how each stands."}, reader(s.rules))
	template := func(uri, name, description string, read func(context.Context, *url.URL, string) (any, error)) {
		s.server.AddResourceTemplate(&sdk.ResourceTemplate{URITemplate: uri, Name: name, MIMEType: jsonType, Description: description}, reader(read))
	}
	template("bizguard://rules/{id}", "rule", "One rule, with the places that it protects and those that violate it.", s.rule)
	template("bizguard://decisions/{+id}", "decision", "A recorded decision with all its evidence and its diff, by fingerprint or change id.",
		func(ctx context.Context, _ *url.URL, id string) (any, error) { return s.app.Record(ctx, id) })
	template("bizguard://packs/{id}", "pack", "A pack from prepare_change. Its member stale says what has changed since.",
		func(ctx context.Context, _ *url.URL, id string) (any, error) {
			return s.app.Pack(id, s.caller(ctx).Roles)
		})
	template("bizguard://source/{+file}{?line}", "source", "The source around a line of evidence, with credentials hidden.",
		func(ctx context.Context, uri *url.URL, file string) (any, error) {
			line, _ := strconv.ParseUint(uri.Query().Get("line"), 10, 30)
			return s.app.Source(ctx, file, max(1, int(line)-sourceLines), int(line)+sourceLines)
		})
}

const jsonType = "application/json"

// reader serves what read returns for a URI and its path.
func reader(read func(context.Context, *url.URL, string) (any, error)) sdk.ResourceHandler {
	return func(ctx context.Context, request *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		uri, err := url.Parse(request.Params.URI)
		if err != nil {
			return nil, err
		}
		value, err := read(ctx, uri, strings.TrimPrefix(uri.Path, "/"))
		if cause, _ := errors.AsType[problem.Problem](err); cause.Code == app.CodeNotFound || cause.Code == contextpack.CodeUnknownPack {
			return nil, sdk.ResourceNotFoundError(request.Params.URI)
		}
		if err != nil {
			return nil, err
		}
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: request.Params.URI, MIMEType: jsonType, Text: compact(value)}}}, nil
	}
}

func (s service) rules(ctx context.Context, _ *url.URL, _ string) (any, error) {
	type entry struct {
		governance.Rule
		Status rules.Status `json:"status"`
	}
	all, err := s.app.Rules(ctx)
	entries := []entry{}
	for _, r := range all {
		entries = append(entries, entry{r.Rule, r.Status})
	}
	return entries, err
}

func (s service) rule(ctx context.Context, _ *url.URL, id string) (any, error) {
	all, err := s.app.Rules(ctx)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(all, func(r app.RuleStatus) bool { return r.Rule.ID == id })
	if at < 0 {
		return nil, problem.Problem{Code: app.CodeNotFound}
	}
	return all[at].Report, nil
}
