package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/internal/clip"
	"bizguard/policy"
	"bizguard/query"
)

// Mark starts every Markdown report, so that a pull request's comment can be found again.
const Mark = "<!-- bizguard -->"

const (
	// maxComment is below GitHub's limit of 65,536 characters, with room for the ending.
	maxComment  = 60_000
	maxPictured = 15
	maxSpan     = 500
)

// Fails reports whether a verdict is as grave as a threshold. Without one, all but ALLOW fail.
func Fails(verdict, threshold policy.Verdict) bool {
	return threshold != Never && verdict.Rank() >= max(threshold.Rank(), policy.AllowWithTests.Rank())
}

// Never is the threshold that no verdict reaches.
const Never policy.Verdict = "NEVER"

// code is the only way that text from source or from people enters a report: in a code span, where
// Markdown, HTML, mentions and links are all inert.
func code(text string) string {
	text = clip.Bytes(strings.TrimSpace(Printable(text)), maxSpan, "…")
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	switch {
	case text == "":
		return ""
	case fence != "`":
		text = " " + text + " "
	}
	return fence + text + fence
}

// Markdown returns a decision as a pull request's comment.
func Markdown(d decide.Decision) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n## BizGuard: %s\n\nIn short: %s\n", Mark, d.Decision, code(d.Summary))
	parts := []string{markdownNext(d), markdownTests(d)}
	for _, f := range d.Findings {
		parts = append(parts, markdownFinding(f))
	}
	for i, part := range append(parts, markdownImpact(d), markdownUnknowns(d)) {
		if out.Len()+len(part) > maxComment {
			fmt.Fprintf(&out, "\n%s left out. `bizguard check --json` lists all.\n", decide.Count(len(parts)+2-i, "part"))
			break
		}
		out.WriteString(part)
	}
	fmt.Fprintf(&out, "\n---\nChecked %s for %s. Change %s, decision %s.\n", decide.Count(len(d.Checked.Files), "file"),
		cmp.Or(code(strings.Join(d.Checked.Checks, ", ")), "nothing"), code(decide.Short(d.ChangeID)), code(decide.Short(d.Fingerprint)))
	return out.String()
}

func section(title string, items []string) string {
	const most = 30
	if len(items) == 0 {
		return ""
	} else if len(items) > most {
		items = append(items[:most], fmt.Sprint("and ", len(items)-most, " more"))
	}
	return "\n### " + title + "\n\n- " + strings.Join(items, "\n- ") + "\n"
}

func markdownNext(d decide.Decision) string {
	var items []string
	if d.Approval != nil {
		for _, s := range d.Approval.Signatures {
			items = append(items, "Approved for "+code(s.Owner)+" by "+code(s.By))
		}
	}
	for _, owner := range d.RequiredApprovers {
		items = append(items, "Waiting for "+code(owner)+": "+code("bizguard approval approve "+decide.Short(d.ChangeID)))
	}
	for _, w := range d.Waivers {
		if w.Status == approval.Stale {
			items = append(items, "Stale: "+code(staleness(w)))
		}
	}
	for _, action := range d.NextActions {
		if action.Kind != "fix" && action.Kind != "run_tests" && action.Kind != "await_approval" {
			items = append(items, "Next: "+code(action.Description)+" with "+code(Command("", action.Command)))
		}
	}
	return section("People", items)
}

func markdownTests(d decide.Decision) string {
	var items []string
	for _, t := range d.UnprovenTests() {
		items = append(items, "Required: "+code(t.Name)+", because "+code(t.Reason))
	}
	for _, r := range d.TestResults {
		items = append(items, strings.TrimSpace(fmt.Sprint("Run: ", code(r.Test), " ", r.Outcome, " ", code(aboutRun(r)))))
	}
	return section("Tests", items)
}

func markdownFinding(f policy.Finding) string {
	items := []string{"What: " + code(f.Message)}
	if f.File != "" {
		items = append(items, strings.TrimSpace("Where: "+code(query.Place(f.File, f.Line))+tense(f.Before)+" "+code(f.Source)))
	}
	for i, e := range f.Evidence[:min(len(f.Evidence), maxEvidence)] {
		items = append(items, fmt.Sprint("Step ", i+1, ": ", code(e.Note), " at ", code(query.Place(e.File, e.Line)), tense(e.Before)))
	}
	if len(f.Breaks) > 0 {
		items = append(items, "Breaks: "+code(strings.Join(f.Breaks, ", ")))
	}
	if f.Lifted != nil {
		items = append(items, "Lifted: "+code(lifting(*f.Lifted)))
	} else if f.Remedy != "" {
		items = append(items, "Help: "+code(f.Remedy))
	}
	return section(labelOf(f)+": "+code(f.Rule)+", finding "+code(f.ID), items)
}

// markdownImpact draws each service with the step by which the change enters it.
func markdownImpact(d decide.Decision) string {
	if len(d.Impact.Services) == 0 {
		return ""
	}
	diagram := &Diagram{}
	diagram.Box("", "this change")
	for _, s := range d.Impact.Services[:min(len(d.Impact.Services), maxPictured)] {
		from, label := "", "affects"
		if slices.ContainsFunc(d.Checked.Files, func(f decide.File) bool { return s.Dir == "" || s.Dir == "." || strings.HasPrefix(f.Path, s.Dir+"/") }) {
			label = "edits"
		}
		// A path's earlier services stand between the change and this one.
		for _, step := range s.Path {
			for _, other := range d.Impact.Services {
				if other.Name != s.Name && strings.HasPrefix(step.File, other.Dir+"/") {
					from = other.Name
				}
			}
			label = step.Name
		}
		if slices.ContainsFunc(d.Findings, func(f policy.Finding) bool { return slices.Contains(f.Breaks, s.Name) }) {
			label = "breaks"
		}
		diagram.Arrow(from, s.Name, label)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "\n### Reaches %s\n\n```mermaid\n", decide.Count(len(d.Impact.Services), "service"))
	diagram.Mermaid(&out)
	return out.String() + "```\n"
}

func markdownUnknowns(d decide.Decision) string {
	var items []string
	for _, u := range d.Unknowns {
		items = append(items, "Could not follow: "+code(u.Message)+" at "+code(query.Place(u.File, u.Line)))
	}
	if unread := unreadFiles(d); len(unread) > 0 {
		items = append(items, "Not analysed: "+code(List(unread, maxItems)))
	}
	for _, gap := range d.Checked.Gaps {
		items = append(items, "Gap: "+code(gap))
	}
	return section("Not checked", items)
}
