package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"bizguard/decide"
	"bizguard/decide/report"
	"bizguard/internal/app"
	"bizguard/internal/host"
	"bizguard/policy"
)

// maxReturns is how often in a row an agent is sent back, provided that it changes something each time.
const maxReturns = 3

const returnFile = "return-"

// stop judges all that the session has changed, in each workspace that it has met.
func (c *call) stop(ctx context.Context) host.Reply {
	_, entering := c.enter(c.guard)
	beginnings, err := c.session.beginnings()
	var faults, news, changes []string
	tell := func(text string, identity ...string) {
		if text != "" && c.session.first(append(identity, "stop")...) {
			news = append(news, text)
		}
	}
	if err = errors.Join(entering, err); err != nil {
		tell(unchecked("this session's work", err), err.Error())
	}
	deadline := time.Now().Add(stopPatience)
	for _, b := range beginnings {
		if b.Plain {
			tell(unchecked("the work in "+b.Root+" as a whole", errors.New("it is in no git repository")), b.Root)
			continue
		}
		d, err := withApp(ctx, c, b.Root, time.Until(deadline), func(ctx context.Context, a *app.App) (decide.Decision, error) { return c.decide(ctx, a, b) })
		if err != nil {
			// This is never left out as old news: silence means a clean check.
			if c.Host.ShowsUser || !c.continued() {
				news = append(news, unchecked("this session's work", err))
			}
			continue
		}
		place := ""
		if len(beginnings) > 1 {
			place = " in " + b.Root
		}
		if own := ownFaults(d); len(own) > 0 {
			changes = append(changes, d.ChangeID)
			faults = append(faults, paragraphs(fmt.Sprintf("BizGuard %s: the work of this session%s, committed or not, cannot go ahead (change %s).",
				d.Decision, place, decide.Short(d.ChangeID)), rendered(own)))
		} else {
			tell(openPoints(d, place, len(b.Mark.Edits) > 0), identityOf(d)...)
		}
	}
	if len(faults) > 0 && c.mayReturn(digest(strings.Join(changes, " "))) {
		return host.Reply{Refuse: true, Model: paragraphs(append(append(faults, "Fix this before you finish. "+
			"Do not weaken the rules in .bizguard/. If the task cannot be done without it, undo that part and tell the user why."), news...)...)}
	}
	if !c.Host.ShowsUser && len(news) > 0 {
		c.mayReturn("report")
		return host.Reply{Refuse: true, Model: paragraphs(append(news, "Tell the user this in a sentence or two, and then stop.")...)}
	}
	c.forgetReturns()
	return host.Reply{User: paragraphs(append(faults, news...)...)}
}

func (c *call) decide(ctx context.Context, a *app.App, b beginning) (decide.Decision, error) {
	change, err := a.Workspace.Since(b.Mark)
	if b.Failure != "" {
		change, err = a.Workspace.Uncommitted()
	}
	if err != nil || len(change.Edits) == 0 {
		return decide.Decision{Decision: policy.Allow}, err
	}
	// A decision stands even if it could not be recorded.
	d, _ := a.Check(ctx, app.Request{Change: &change, Actor: c.Host.Name})
	if d.Decision == policy.CheckIncomplete && len(ownFaults(d)) == 0 {
		return d, errors.New(d.Summary)
	}
	return d, nil
}

// ownFaults returns the findings that the agent has to mend: what blocks, and errors in the files that it changed.
func ownFaults(d decide.Decision) []policy.Finding {
	return those(d.Findings, func(f policy.Finding) bool {
		return f.Decision == policy.Block ||
			f.Decision == policy.CheckIncomplete && slices.ContainsFunc(d.Checked.Files, func(file decide.File) bool { return file.Path == f.File })
	})
}

func awaitingApproval(d decide.Decision) []policy.Finding {
	return those(d.Findings, func(f policy.Finding) bool { return f.Decision == policy.RequireApproval })
}

// openPoints says what only a person or CI can settle.
func openPoints(d decide.Decision, place string, besideEarlierWork bool) string {
	if d.Decision == policy.Allow {
		return ""
	}
	const shown = 5
	var text strings.Builder
	page := report.Page{Writer: &text}
	page.Line("BizGuard %s for the work of this session%s (change %s).", string(d.Decision), place, decide.Short(d.ChangeID))
	if findings := awaitingApproval(d); d.Decision == policy.RequireApproval {
		for _, f := range findings[:min(shown, len(findings))] {
			page.Line("- %s (%s, %s:%d)", f.Message, f.Rule, f.File, f.Line)
		}
		if len(findings) > shown {
			page.Line("- and %d more", len(findings)-shown)
		}
	}
	if tests := testNames(d); len(tests) > 0 {
		page.Line("Tests that must pass: %s.", report.List(tests, shown))
	}
	if besideEarlierWork {
		// An approval of the session's part would not hold for the change that gets committed.
		page.Line("`bizguard check` judges it together with the earlier uncommitted work, and says what to do next.")
	}
	for _, action := range d.NextActions {
		if action.Kind != "fix" && !besideEarlierWork {
			page.Line("%s (`%s`)", action.Description, report.Command("", action.Command))
		}
	}
	return strings.TrimSpace(text.String())
}

func testNames(d decide.Decision) (names []string) {
	for _, test := range d.RequiredTests {
		names = append(names, test.Name)
	}
	return names
}

// identityOf is the same for decisions that leave the same points open, however the change has grown.
func identityOf(d decide.Decision) []string {
	identity := testNames(d)
	for _, f := range awaitingApproval(d) {
		identity = append(identity, f.Rule, f.Subject)
	}
	return append(identity, string(d.Decision))
}

// continued reports whether this turn was kept from stopping before.
func (c *call) continued() bool {
	return c.Continued || c.Host.HidesContinuation && len(c.session.list(returnFile)) > 0
}

// mayReturn reports whether the agent is to be sent back for some state of its work, and counts that. No host may loop.
func (c *call) mayReturn(state string) bool {
	if !c.continued() {
		c.forgetReturns()
	}
	if len(c.session.list(returnFile)) >= maxReturns {
		return false
	}
	return c.session.create(returnFile+state, nil) == nil || !c.continued() && !c.Host.HidesContinuation
}

func (c *call) forgetReturns() {
	for _, file := range c.session.list(returnFile) {
		_ = os.Remove(file)
	}
}
