package report

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"bizguard/decide"
	"bizguard/internal/version"
	"bizguard/policy"
)

type object = map[string]any

// GitHub refuses a log with more results than this, or with more steps in one.
const maxSARIFResults, maxSARIFSteps = 25_000, 10_000

// SARIF returns a decision as a SARIF 2.1.0 log, ready to be written as JSON.
func SARIF(d decide.Decision) any {
	var ids []string
	rules, results, notices := []object{}, []object{}, []object{}
	for _, f := range d.Findings[:min(len(d.Findings), maxSARIFResults)] {
		if !slices.Contains(ids, f.Rule) {
			ids, rules = append(ids, f.Rule), append(rules, sarifRule(f.Rule))
		}
		result := sarifResult(f, d.Checked.Files)
		result["ruleIndex"], results = slices.Index(ids, f.Rule), append(results, result)
	}
	for _, u := range d.Unknowns {
		notice := object{"level": "note", "message": sarifText(u.Code + ": " + u.Message)}
		if notices = append(notices, notice); u.File != "" {
			notice["locations"] = []object{sarifLocation(u.File, u.Line, false)}
		}
	}
	return object{"version": "2.1.0", "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "BizGuard", "version": version.Engine(), "rules": rules}},
			"invocations": []object{{"executionSuccessful": d.Decision != policy.CheckIncomplete, "toolExecutionNotifications": notices}},
			"results":     results,
			"properties": object{"decision": d.Decision, "summary": d.Summary, "change_id": d.ChangeID, "fingerprint": d.Fingerprint,
				"required_tests": d.UnprovenTests(), "required_approvers": d.RequiredApprovers},
		}}}
}

// sarifRule has all that GitHub requires of a rule. That must not vary between runs, so it quotes no finding.
func sarifRule(id string) object {
	return object{"id": id, "shortDescription": sarifText(id),
		"fullDescription": sarifText("BizGuard's rule " + id + " found something that the change makes worse, or that could not be checked."),
		"help": sarifText("The result's message gives the remedy, and its path the evidence. " +
			"Run bizguard check for the whole decision. The rule's owner can waive a false alarm with bizguard waiver grant.")}
}

func sarifResult(f policy.Finding, files []decide.File) object {
	level := map[policy.Verdict]string{policy.Block: "error", policy.CheckIncomplete: "error", policy.RequireApproval: "warning"}[f.Decision]
	// GitHub refuses a log in which a result has no place.
	if f.File == "" && len(files) > 0 {
		f.File = files[0].Path
	}
	result := object{"ruleId": f.Rule, "level": cmp.Or(level, "note"), "message": sarifText(strings.TrimSpace(strings.TrimSuffix(f.Message, ".") + ". " + f.Remedy)),
		"locations":           []object{sarifLocation(cmp.Or(f.File, "."), f.Line, f.Before)},
		"partialFingerprints": object{"bizguardFinding/v1": f.ID},
		"properties":          object{"decision": f.Decision, "breaks": f.Breaks}}
	var steps []object
	for _, e := range f.Evidence[:min(len(f.Evidence), maxSARIFSteps)] {
		if e.File == "" {
			continue
		}
		step := sarifLocation(e.File, e.Line, e.Before)
		step["message"] = sarifText(cmp.Or(e.Note, e.File) + tense(e.Before))
		steps = append(steps, object{"location": step})
	}
	if len(steps) > 0 {
		result["codeFlows"] = []object{{"threadFlows": []object{{"locations": steps}}}}
	}
	if f.Lifted != nil {
		// GitHub does not read suppressions, and would fail its own check on an error.
		result["level"] = "note"
		result["suppressions"] = []object{{"kind": "external", "status": "accepted", "justification": lifting(*f.Lifted)}}
	}
	return result
}

func sarifLocation(file string, line int, before bool) object {
	physical := object{"artifactLocation": object{"uri": (&url.URL{Path: file}).String(), "uriBaseId": "%SRCROOT%"}, "region": object{"startLine": max(line, 1)}}
	if before {
		physical["properties"] = object{"before": true}
	}
	return object{"physicalLocation": physical}
}

// sarifText escapes what the standard reads as a link (3.11.6) or a placeholder (3.11.5).
func sarifText(text string) object {
	return object{"text": strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(Printable(text))}
}
