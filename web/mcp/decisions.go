package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/internal/app"
	"bizguard/policy"
	"bizguard/query"
)

// changeInput names a change: by default, the uncommitted work.
type changeInput struct {
	Diff string `json:"diff_text,omitempty" jsonschema:"A unified diff, with paths from the workspace's root. Without it, the change is the uncommitted work."`
	Base string `json:"base,omitempty" jsonschema:"A git revision: the change is then all since the merge base with it, commits too."`
}

type pagedChange struct {
	changeInput
	paging
}

type patchInput struct {
	Diff string `json:"diff_text" jsonschema:"A unified diff, with paths from the workspace's root. It may be applied already, or not."`
	paging
}

type approvalInput struct {
	changeInput
	ChangeID string `json:"change_id,omitempty" jsonschema:"The change_id of a decision, in place of the change itself."`
	Note     string `json:"note,omitempty" jsonschema:"Why the change is intended, for those who approve."`
}

// whole is embedded under this name, since its own would hide its member Decision from the schema.
type whole = decide.Decision

type decisionOutput struct {
	whole
	More *more `json:"more,omitempty"`
}

type testsOutput struct {
	Summary     string          `json:"summary"`
	Decision    policy.Verdict  `json:"decision"`
	ChangeID    string          `json:"change_id"`
	Required    []query.Test    `json:"required_tests"`
	Advised     []query.Test    `json:"advised_tests"`
	NextActions []decide.Action `json:"next_actions"`
	More        *more           `json:"more,omitempty"`
}

type approvalOutput struct {
	Summary string `json:"summary"`
	// Filed is false if the change needs no approval, or none would help.
	Filed       bool              `json:"filed"`
	Request     *approval.Request `json:"request,omitempty"`
	NextActions []nextCall        `json:"next_actions"`
}

func (s service) addDecisionTools() {
	const verdicts = " The decision is ALLOW, ALLOW_WITH_TESTS, REQUIRE_APPROVAL, BLOCK or CHECK_INCOMPLETE, with evidence and what to do next."
	add(s, "validate_patch", true, "Judge a diff without applying it."+verdicts, func(ctx context.Context, in patchInput) (decisionOutput, error) {
		return s.decision(ctx, app.Request{Diff: []byte(in.Diff)}, in.paging)
	})
	add(s, "get_change_decision", true, "Judge your work before you finish or commit."+verdicts, func(ctx context.Context, in pagedChange) (decisionOutput, error) {
		return s.decision(ctx, in.request(), in.paging)
	})
	add(s, "get_required_tests", true, "List the tests that must pass for a change, and others that reach it, each with its command.", s.requiredTests)
	add(s, "request_approval", false, "File a request that the owners approve an intended change whose decision is REQUIRE_APPROVAL. "+
		"It binds to the change's content, so finish your edits first. Only a person can approve.", s.requestApproval)
}

func (c changeInput) request() (r app.Request) {
	if r.Base = c.Base; c.Diff != "" {
		r.Diff = []byte(c.Diff)
	}
	return r
}

// check gives the decision that `bizguard check` does, which also stands when it could not be recorded.
func (s service) check(ctx context.Context, r app.Request) decide.Decision {
	r.Actor = s.caller(ctx).Name
	d, _ := s.app.Check(ctx, r)
	return d
}

func (s service) decision(ctx context.Context, r app.Request, p paging) (out decisionOutput, err error) {
	out.whole = s.check(ctx, r)
	out.More, err = p.cut(&out, listOf("findings", &out.Findings), listOf("required_tests", &out.RequiredTests),
		listOf("unknowns", &out.Unknowns), listOf("impact.services", &out.Impact.Services), listOf("impact.changed", &out.Impact.Changed),
		fixesOf(&out.NextActions), listOf("checked.files", &out.Checked.Files), listOf("advised_tests", &out.AdvisedTests))
	return out, err
}

// fixesOf pages only the fixes, which repeat the findings' remedies. The actions after them are on every page.
func fixesOf(actions *[]decide.Action) list {
	others := slices.DeleteFunc(slices.Clone(*actions), func(a decide.Action) bool { return a.Kind == "fix" })
	*actions = slices.DeleteFunc(*actions, func(a decide.Action) bool { return a.Kind != "fix" })
	fixes := listOf("next_actions", actions)
	keep := fixes.keep
	fixes.keep = func(from, to int) {
		keep(from, to)
		*actions = append(*actions, others...)
	}
	return fixes
}

func (s service) requiredTests(ctx context.Context, in pagedChange) (out testsOutput, err error) {
	d := s.check(ctx, in.request())
	if d.Decision == policy.CheckIncomplete {
		return out, fmt.Errorf("the tests are not known, since the change could not be judged: %s", d.Summary)
	}
	out = testsOutput{Decision: d.Decision, ChangeID: d.ChangeID, Required: d.RequiredTests, Advised: d.AdvisedTests, NextActions: d.NextActions,
		Summary: fmt.Sprintf("%s required, %d advised. %s: %s.", decide.Count(len(d.RequiredTests), "test"), len(d.AdvisedTests), d.Decision, d.Summary)}
	out.More, err = in.cut(&out, listOf("required_tests", &out.Required), fixesOf(&out.NextActions), listOf("advised_tests", &out.Advised))
	return out, err
}

func (s service) requestApproval(ctx context.Context, in approvalInput) (out approvalOutput, err error) {
	out.NextActions = []nextCall{}
	if in.ChangeID == "" {
		d := s.check(ctx, in.request())
		if d.Decision != policy.RequireApproval {
			why := "needs no approval"
			if d.Decision.Rank() > policy.RequireApproval.Rank() {
				why = "no approval lifts"
			}
			out.Summary = fmt.Sprintf("Nothing was filed: the decision is %s, which %s (%s).", d.Decision, why, d.Summary)
			return out, nil
		}
		in.ChangeID = d.ChangeID
	}
	request, err := s.app.RequestApproval(ctx, s.caller(ctx), in.ChangeID, in.Note)
	out.Summary = fmt.Sprintf("The request for change %s is %s.", decide.Short(request.ChangeID), request.Status)
	if len(request.Waiting) > 0 {
		out.Summary += " Tell the user that it waits for a person from " + strings.Join(request.Waiting, " and ") + ". An edit makes it another change."
	}
	out.Filed, out.Request = true, &request
	out.NextActions = append(out.NextActions, nextCall{"Once they have answered, ask again about the same change.", "get_change_decision", map[string]string{}})
	return out, err
}
