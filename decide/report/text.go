package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/decide/evidence"
	"bizguard/graphdb"
	"bizguard/policy"
	"bizguard/query"
)

// How much of a long list the text shows. JSON has all.
const (
	maxFindings = 20
	maxEvidence = 14
	maxItems    = 6
)

// Decision writes a decision as a compiler would: the verdict, each finding with its source, and what to do.
func (p Page) Decision(d decide.Decision) {
	p.Line("%s  %s", p.Paint(StyleOf(d.Decision), string(d.Decision)), headline(d))
	for _, f := range d.Findings[:min(len(d.Findings), maxFindings)] {
		p.Line("")
		p.Finding(f)
	}
	p.more(len(d.Findings)-maxFindings, "")
	p.Services(d.Impact.Services, false)
	p.Unknowns(d.Unknowns)
	if d.Decision.Rank() <= policy.RequireApproval.Rank() {
		p.Tests("Required tests", d.UnprovenTests())
	}
	p.Results(d.TestResults)
	for _, w := range d.Waivers {
		if w.Status == approval.Stale {
			p.Line("\n%s", staleness(w))
		}
	}
	p.next(d.NextActions)
	p.checked(d)
}

// headline counts the findings that the text goes on to show.
func headline(d decide.Decision) string {
	stopping := 0
	for _, f := range d.Findings {
		if f.Decision != policy.Allow {
			stopping++
		}
	}
	if stopping == 0 || d.Decision.Rank() <= policy.AllowWithTests.Rank() {
		return d.Summary
	}
	return decide.Count(stopping, "finding")
}

func (p Page) heading(title string) { p.Line("\n%s", p.Paint(Bold, title)) }

func (p Page) more(count int, indent string) {
	if count > 0 {
		p.Line("%s... and %d more (--json lists all)", indent, count)
	}
}

func labelOf(f policy.Finding) string {
	if f.Lifted != nil {
		return f.Lifted.How
	}
	return cmp.Or(map[policy.Verdict]string{policy.Block: "blocked", policy.CheckIncomplete: "error", policy.RequireApproval: "approval"}[f.Decision], "note")
}

// Finding writes one finding with its evidence and remedy.
func (p Page) Finding(f policy.Finding) {
	p.Line("%s: %s", p.Paint(StyleOf(f.Decision), labelOf(f)+"["+f.Rule+"]"), p.Paint(Bold, f.Message))
	if f.File != "" {
		p.Line("  --> %s%s", p.Paint(Place, query.Place(f.File, f.Line)), tense(f.Before))
		p.source(f.Line, f.Source)
	}
	shown := map[string]bool{f.File: true}
	for i, e := range f.Evidence[:min(len(f.Evidence), maxEvidence)] {
		file := e.File
		if shown[file] {
			file = path.Base(file)
		}
		shown[e.File] = true
		p.Line("  %2d. %s  %s%s", i+1, e.Note, p.Paint(Place, query.Place(file, e.Line)), tense(e.Before))
		if e.File != f.File || e.Line != f.Line || e.Before != f.Before {
			p.source(e.Line, e.Source)
		}
	}
	p.more(len(f.Evidence)-maxEvidence, "      ")
	if len(f.Breaks) > 0 {
		p.Line("  %s %s", p.Paint(Bold, "breaks:"), strings.Join(f.Breaks, ", "))
	}
	if f.Lifted != nil {
		p.Line("  %s", p.Paint(Bold, lifting(*f.Lifted)))
	} else if f.Remedy != "" {
		p.Line("  %s %s", p.Paint(Bold, "help:"), f.Remedy)
	}
}

func lifting(l policy.Lifted) string {
	return strings.TrimSuffix(fmt.Sprintf("%s by %s until %s: %s", l.How, strings.Join(l.By, ", "), l.Until.Format(time.DateOnly), l.Reason), ": ")
}

func staleness(w approval.Waiver) string {
	return fmt.Sprintf("Waiver %d of %s, by %s, expired on %s.", w.ID, w.Rule, w.By, w.Expires.Format(time.DateOnly))
}

// Results writes runs of tests, in order.
func (p Page) Results(results []evidence.Result) {
	if len(results) > 0 {
		p.heading("Test runs")
	}
	for _, r := range results {
		p.Line("  %-7s  %s  %s", string(r.Outcome), r.Test, p.Paint(Faint, aboutRun(r)))
	}
}

func aboutRun(r evidence.Result) string {
	var parts []string
	if r.Cases > 0 {
		parts = append(parts, decide.Count(r.Cases, "case"))
	}
	return strings.Join(slices.DeleteFunc(append(parts, r.Detail, r.By), func(part string) bool { return part == "" }), "; ")
}

func tense(before bool) string {
	if before {
		return " (before the change)"
	}
	return ""
}

func (p Page) source(line int, text string) {
	if text != "" {
		p.Line("  %8d %s %s", line, p.Paint(Faint, "|"), text)
	}
}

// Services writes the services that impact reaches: each with its whole path, or with just the step that enters it.
func (p Page) Services(services []query.ServiceImpact, whole bool) {
	if len(services) == 0 {
		return
	}
	p.heading("Reaches " + decide.Count(len(services), "service"))
	for i, s := range services {
		switch {
		case !whole && i == maxItems:
			p.more(len(services)-i, "  ")
			return
		case len(s.Path) == 0:
			p.Line("  %s  %s", s.Name, p.Paint(Faint, "(here)"))
		case whole:
			p.Line("  %s", p.Paint(Bold, s.Name))
			for _, step := range s.Path {
				p.Line("    -> %s  %s  %s", step.Name, p.Paint(Faint, string(step.Type)), p.Paint(Place, query.Place(step.File, step.Line)))
			}
		default:
			last := s.Path[len(s.Path)-1]
			p.Line("  %s  at %s  %s", s.Name, last.Name, p.Paint(Place, query.Place(path.Base(last.File), last.Line)))
		}
	}
}

// Unknowns writes the places that could not be followed.
func (p Page) Unknowns(unknowns []graphdb.Unknown) {
	if len(unknowns) > 0 {
		p.heading("Could not follow")
	}
	for _, u := range unknowns[:min(len(unknowns), maxItems)] {
		p.Line("  %s  %s  %s", u.Code, u.Message, p.Paint(Place, query.Place(u.File, u.Line)))
	}
	p.more(len(unknowns)-maxItems, "  ")
}

// Tests is AllTests for the first few.
func (p Page) Tests(title string, tests []query.Test) {
	p.AllTests(title, tests[:min(len(tests), maxItems)])
	p.more(len(tests)-maxItems, "  ")
}

// AllTests writes tests with the commands that run them.
func (p Page) AllTests(title string, tests []query.Test) {
	if len(tests) > 0 {
		p.heading(title)
	}
	for _, t := range tests {
		p.Line("  %s  %s", t.Name, p.Paint(Faint, "("+t.Reason+")"))
		if len(t.Command) == 0 {
			p.Line("      no such test exists; one that this change adds counts")
		} else {
			p.Line("      %s", Command(t.Dir, t.Command))
		}
	}
}

// next leaves out the fixes, which stand beside their findings.
func (p Page) next(actions []decide.Action) {
	first := true
	for _, action := range actions {
		if action.Kind == "fix" {
			continue
		}
		if first {
			p.heading("Next")
			first = false
		}
		p.Line("  %s", action.Description)
		if action.Command != nil {
			p.Line("      %s", Command("", action.Command))
		}
	}
}

func unreadFiles(d decide.Decision) (unread []string) {
	for _, file := range d.Checked.Files {
		if file.Format == "" {
			unread = append(unread, file.Path)
		}
	}
	return unread
}

func (p Page) checked(d decide.Decision) {
	unread := unreadFiles(d)
	p.Line("")
	if len(d.Checked.Files) > 0 {
		line := "Checked " + decide.Count(len(d.Checked.Files), "file") + " for " + strings.Join(d.Checked.Checks, ", ") + "."
		if len(d.Checked.Rules) > 0 {
			line += " Rules: " + List(d.Checked.Rules, maxItems) + "."
		}
		p.Line("%s", p.Paint(Faint, line))
	}
	if len(unread) > 0 {
		p.Line("%s", p.Paint(Faint, "Not analysed: "+List(unread, maxItems)+"."))
	}
	for _, gap := range d.Checked.Gaps {
		p.Line("%s", p.Paint(Faint, "Gap: "+gap+"."))
	}
	p.Line("%s", p.Paint(Faint, "Change "+decide.Short(d.ChangeID)+", decision "+decide.Short(d.Fingerprint)+"."))
}
