package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"bizguard/decide"
	"bizguard/decide/announce"
	"bizguard/decide/approval"
	"bizguard/decide/evidence"
	"bizguard/ingest/source"
	"bizguard/internal/identity"
	"bizguard/internal/journal"
	"bizguard/internal/problem"
	"bizguard/query"
)

// TestReport is evidence about the required tests of one decision.
type TestReport struct {
	Reports []string        `json:"reports,omitempty" jsonschema:"JUnit XML documents."`
	Cases   []evidence.Case `json:"cases,omitempty" jsonschema:"Cases that were read from such documents already."`
	// Vouch names a test in another repository, for which its owner answers in place of a report. Note says on what grounds.
	Vouch string `json:"vouch,omitempty" jsonschema:"A demanded test in another repository, for which the caller, its owner, answers."`
	Note  string `json:"note,omitempty"`
}

// TestRun is what some tests showed, and how the change then stands.
type TestRun struct {
	Results  []evidence.Result `json:"results"`
	Decision decide.Decision   `json:"decision"`
	// Unrecorded says why the results do not count, if they do not.
	Unrecorded string `json:"unrecorded,omitempty"`
}

func invalidRequest(format string, args ...any) error {
	return problem.Problem{Code: approval.CodeInvalid, Message: fmt.Sprintf(format, args...)}
}

// RecordTests records reports on the changed tree of the decision with a fingerprint. It takes the role ci.
func (a *App) RecordTests(ctx context.Context, who identity.Identity, fingerprint string, report TestReport) (TestRun, error) {
	return onServer(ctx, a, http.MethodPost, decisionRoute(fingerprint, "/tests"), report, func() (run TestRun, err error) {
		r, err := a.find(ctx, fingerprint)
		if err != nil {
			return run, err
		}
		if !strings.HasPrefix(strings.TrimPrefix(r.Decision.Fingerprint, "sha256:"), strings.TrimPrefix(fingerprint, "sha256:")) {
			return run, invalidRequest("evidence holds for one tree, so it takes the decision's fingerprint, not its change id")
		}
		if report.Vouch != "" {
			run.Results, err = a.vouched(ctx, who, r, report)
		} else {
			run.Results, err = reported(who, r, report)
		}
		if err == nil {
			run.Decision, err = a.recordResults(ctx, who.Name, r, run.Results)
		}
		return run, err
	})
}

func reported(who identity.Identity, r stored, report TestReport) ([]evidence.Result, error) {
	if !who.Has(identity.CI) && !who.AtTerminal || who.Has(identity.Agent) {
		return nil, problem.Problem{Code: approval.CodeForbidden, Message: "only the role " + identity.CI + " records test results"}
	}
	for i, document := range report.Reports {
		cases, err := evidence.ReadJUnit(fmt.Sprint("report ", i+1), []byte(document))
		if err != nil {
			return nil, err
		}
		report.Cases = append(report.Cases, cases...)
	}
	// A report cannot show that a test which does not exist has run.
	results := evidence.Judge(r.Decision.RequiredTests, report.Cases)
	var refused error
	for i, t := range r.Decision.RequiredTests {
		if len(t.Command) == 0 {
			results[i] = evidence.Result{Test: t.Name, Dir: t.Dir, Outcome: evidence.NotRun, Detail: "no such test exists"}
		} else if err := approval.MayActFor(who, r.repositoryOf(t)); err != nil && results[i].Outcome != evidence.NotRun {
			results[i], refused = evidence.Result{Test: t.Name, Dir: t.Dir, Outcome: evidence.NotRun, Detail: err.Error()}, err
		}
	}
	if slices.ContainsFunc(results, func(r evidence.Result) bool { return r.Outcome != evidence.NotRun }) {
		return results, nil
	}
	return results, refused
}

func (r stored) repositoryOf(t query.Test) string {
	if r.Inputs == nil {
		return ""
	}
	return r.Inputs.RepositoryOf(cmp.Or(t.File, t.Dir))
}

func (a *App) vouched(ctx context.Context, who identity.Identity, r stored, report TestReport) ([]evidence.Result, error) {
	at := slices.IndexFunc(r.Decision.RequiredTests, func(t query.Test) bool { return t.Name == report.Vouch })
	if at < 0 || r.Inputs == nil || strings.TrimSpace(report.Note) == "" {
		return nil, invalidRequest("vouching takes the name of a required test, and a note")
	}
	t := r.Decision.RequiredTests[at]
	home := r.repositoryOf(t)
	if home == "" || slices.ContainsFunc(r.Decision.Checked.Files, func(f decide.File) bool { return r.Inputs.RepositoryOf(f.Path) == home }) {
		return nil, invalidRequest("%s is in the changed repository, so it has to run", t.Name)
	}
	request, err := a.requestOn(ctx, r.Decision.ChangeID)
	if err == nil {
		err = request.MayAnswer(who, cmp.Or(t.Owner, approval.Maintainer))
	}
	return []evidence.Result{{Test: t.Name, Dir: t.Dir, Outcome: evidence.Passed, Detail: "its owner vouches: " + report.Note}}, err
}

func (a *App) recordResults(ctx context.Context, actor string, r stored, results []evidence.Result) (decide.Decision, error) {
	results = slices.DeleteFunc(slices.Clone(results), func(r evidence.Result) bool { return r.Outcome == evidence.NotRun })
	if len(results) == 0 {
		return a.reconsider(ctx, actor, r)
	}
	if _, err := a.append(ctx, journal.Draft{Kind: testsKind, Subject: r.Grounds.Result, Actor: actor, Body: results}); err != nil {
		return r.Decision, fmt.Errorf("the test results could not be recorded: %w", err)
	}
	return a.followUp(ctx, actor, r, announce.News{Event: "tests.record"})
}

// TestRequest says which tests to run, and how.
type TestRequest struct {
	Request
	// ID, if set, is the change id that the request's change must have. If it has another, the recorded change is run.
	ID string
	// Plan, if set, is a decision that was made elsewhere. Its tests are run, and nothing is judged or recorded.
	Plan   *decide.Decision
	Runner evidence.Runner
}

// RunTests runs the required tests that have no passing evidence, on a copy with the change applied, and records the results.
func (a *App) RunTests(ctx context.Context, r TestRequest) (run TestRun, err error) {
	change, d, err := a.changeToTest(ctx, r)
	if err != nil {
		return run, err
	}
	run = TestRun{Results: []evidence.Result{}, Decision: d}
	if len(d.UnprovenTests()) == 0 {
		return run, nil
	}
	ran, err := r.Runner.Run(ctx, change.After(), d.UnprovenTests())
	if run.Results = ran.Results; err != nil {
		return run, err
	}
	if r.Plan != nil {
		run.Unrecorded = "the decision was made elsewhere; submit the reports there"
		return run, nil
	}
	client, err := a.TeamServer()
	if client == nil && err == nil {
		record, err := a.find(ctx, d.Fingerprint)
		if err == nil {
			run.Decision, err = a.recordResults(ctx, r.Actor, record, ran.Results)
		}
		return run, err
	}
	if _, err = a.RecordTests(ctx, identity.Identity{}, d.Fingerprint, TestReport{Cases: ran.Cases}); err != nil {
		run.Unrecorded = err.Error()
		return run, nil
	}
	run.Decision, err = a.Check(ctx, Request{Change: &change, Actor: r.Actor, Origin: r.Origin})
	return run, err
}

func (a *App) changeToTest(ctx context.Context, r TestRequest) (change source.Change, d decide.Decision, err error) {
	named := func(id string) bool {
		return strings.HasPrefix(strings.TrimPrefix(id, "sha256:"), strings.TrimPrefix(r.ID, "sha256:"))
	}
	if change, err = a.Change(r.Request); err == nil && r.Plan != nil {
		return change, *r.Plan, nil
	} else if err == nil {
		if d, err = a.Check(ctx, Request{Change: &change, Base: r.Base, Actor: r.Actor, Origin: r.Origin}); err != nil || named(d.ChangeID) || named(d.Fingerprint) {
			return change, d, err
		}
	} else if r.ID == "" {
		return change, d, err
	}
	if change, err = a.recordedChange(ctx, r.ID); err != nil {
		return change, d, problem.Problem{Code: approval.CodeInvalid, Message: "the change " + r.ID + " is not the one at hand, and " + err.Error(),
			Remedy: "Give the --diff, --base or --staged that it was checked with."}
	}
	d, err = a.Check(ctx, Request{Change: &change, Actor: r.Actor})
	return change, d, err
}

// recordedChange returns a decision's change, if every byte of it can be had.
func (a *App) recordedChange(ctx context.Context, id string) (source.Change, error) {
	r, err := a.find(ctx, id)
	if err != nil {
		return source.Change{}, err
	}
	store, root, err := a.openInputs(ctx, r)
	if err != nil {
		return source.Change{}, err
	}
	change, exact, err := store.Change(ctx, r.Inputs, root)
	if err == nil && !exact {
		err = errors.New("it was not recorded byte for byte")
	}
	return change, err
}
