// Package files holds the checks that look at edited files as text: can they be read, and do they hold a secret.
package files

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest"
	"bizguard/ingest/extract/organization"
	"bizguard/ingest/governance"
	"bizguard/ingest/link"
	"bizguard/ingest/patch"
	"bizguard/ingest/source"
	"bizguard/internal/problem"
	"bizguard/policy"
)

// Readable reports new syntax errors, and edits to logic that cannot be read.
var Readable = policy.Check{Name: "syntax", Run: func(in *policy.Input) (findings []policy.Finding) {
	for _, edit := range in.Edits {
		before, after := in.Before.File(edit.OldPath), in.After.File(edit.NewPath)
		switch {
		case isTestData(edit.Path()):
		case edit.Opaque != "" && ingest.Wanted(edit.Path()) && (before != nil || ingest.IsSource(edit.Path())):
			findings = append(findings, incomplete("input/unreadable", edit.Path(), problem.Problem{Message: "its new content is binary, too large, or not in the diff"}))
		case edit.Opaque != "" && isConfiguration(edit.NewPath):
			findings = append(findings, unknown(graphdb.Unknown{Code: "UNREADABLE", File: edit.NewPath, Line: 1,
				Message: "the file's content is binary, too large, or not in the diff", Remedy: "Check the files on disk instead of a diff, or have the file's owner review it."}, false))
		case after != nil:
			findings = append(findings, newProblems(edit, before, after)...)
		case before == nil || edit.NewMode != "":
			if what := unreadLogic(in, edit); what != "" {
				findings = append(findings, unknown(graphdb.Unknown{Code: "UNREAD_LOGIC", File: edit.Path(), Line: 1,
					Message: "the change alters " + what + ", which BizGuard cannot read", Remedy: "Have the file's owner review it."}, edit.NewPath == ""))
			}
		}
	}
	return findings
}}

func isTestData(file string) bool {
	return link.IsTestPath(file) && (!ingest.IsSource(file) || strings.Contains(file, "/resources/"))
}

// isConfiguration holds for a file that would be read and that a build or the gate would use. Data sets are not.
func isConfiguration(file string) bool {
	return ingest.Wanted(file) && (path.Ext(file) != ".json" && strings.Contains("/"+file, "/src/") || governance.Wants(file))
}

func incomplete(rule, file string, p problem.Problem) policy.Finding {
	return policy.Finding{Rule: rule, Decision: policy.CheckIncomplete, Message: p.Message, File: file, Line: p.Line, Subject: file + " " + p.Message,
		Remedy: cmp.Or(p.Remedy, "Correct the file and check again.")}
}

func unknown(u graphdb.Unknown, before bool) policy.Finding {
	return policy.Finding{Rule: "unknown/" + strings.ToLower(strings.ReplaceAll(u.Code, "_", "-")), Decision: policy.RequireApproval,
		Message: u.Message, File: u.File, Line: u.Line, Before: before, Remedy: u.Remedy, Subject: u.File, Unknown: &u}
}

// hidesContent holds for the problems that cost a file some of its facts.
func hidesContent(p problem.Problem) bool {
	return slices.Contains([]string{"SYNTAX_ERROR", "UNREADABLE", "OVER_LIMIT", "LIMIT_EXCEEDED"}, p.Code)
}

func newProblems(edit source.Edit, before, after *link.File) []policy.Finding {
	faults := func(f *link.File) []problem.Problem {
		if f == nil {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(f.Facts.Problems), func(p problem.Problem) bool { return !hidesContent(p) })
	}
	was, is := faults(before), faults(after)
	if len(is) == 0 {
		return nil
	}
	hunks := patch.Hunks(edit.Old, edit.New)
	for _, hunk := range hunks {
		if len(was) > 0 && inUnreadRegion(before, was, hunk.Old) && !onlyComments(edit, hunk) {
			return []policy.Finding{unknown(graphdb.Unknown{Code: "UNPARSED_REGION", File: after.Path, Line: hunk.New.Start,
				Message: "the change edits a region that could not be read before it either: " + was[0].Message,
				Remedy:  "Correct the older fault, or have the file's owner review the edit."}, false)}
		}
	}
	if len(is) <= len(was) && !slices.ContainsFunc(is, func(p problem.Problem) bool { return touches(hunks, p.Line) }) {
		return nil
	}
	// Later errors mostly follow from the first that the change is near.
	first := is[max(0, slices.IndexFunc(is, func(p problem.Problem) bool {
		return !slices.ContainsFunc(was, func(old problem.Problem) bool { return old.Message == p.Message })
	}))]
	if first.Code != "SYNTAX_ERROR" {
		return []policy.Finding{incomplete("input/unreadable", after.Path, first)}
	}
	return []policy.Finding{incomplete("input/syntax-error", after.Path, first)}
}

func touches(hunks []patch.Hunk, line int) bool {
	return slices.ContainsFunc(hunks, func(h patch.Hunk) bool { return h.New.Start <= line && line < h.New.End })
}

// inUnreadRegion takes all of a file to be unread where its reader names no region.
func inUnreadRegion(f *link.File, faults []problem.Problem, lines patch.Range) bool {
	if len(f.Facts.Broken) == 0 {
		return f.Facts.Format != "sql" || slices.ContainsFunc(faults, func(p problem.Problem) bool { return lines.Start <= p.Line && p.Line < lines.End })
	}
	for _, region := range f.Facts.Broken {
		if lines.Start <= region.End && region.Start < lines.End {
			return true
		}
	}
	return false
}

// onlyComments holds where a hunk touches nothing but blank lines and whole-line comments.
func onlyComments(edit source.Edit, hunk patch.Hunk) bool {
	marks := map[string]string{".yaml": "#", ".yml": "#", ".properties": "#", ".py": "#", ".pyx": "#", ".sh": "#", ".rb": "#", ".sql": "--", ".lua": "--"}
	mark := []byte(cmp.Or(marks[path.Ext(edit.Path())], "//"))
	only := func(content []byte, lines patch.Range) bool {
		number := 0
		for line := range bytes.Lines(content) {
			if number++; lines.Start <= number && number < lines.End {
				if line = bytes.TrimSpace(line); len(line) > 0 && (!bytes.HasPrefix(line, mark) || bytes.Contains(line, []byte("*/"))) {
					return false
				}
			}
		}
		return true
	}
	return only(edit.Old, hunk.Old) && only(edit.New, hunk.New)
}

// serviceLogic names what runs inside a service. otherLogic counts only in a catalogued capability.
func serviceLogic(extension string) string {
	return map[string]string{".kt": "Kotlin code", ".groovy": "Groovy code", ".scala": "Scala code", ".clj": "Clojure code", ".aj": "an aspect",
		".jsp": "a server page", ".bpmn": "a process definition", ".bpmn2": "a process definition", ".dmn": "a decision table", ".drl": "a rule script",
		".lua": "a Lua script", ".jar": "a compiled library", ".class": "compiled code", ".java": "a link to source"}[extension]
}

func otherLogic(extension string) bool {
	return slices.Contains(strings.Fields(`.js .mjs .cjs .jsx .ts .mts .cts .tsx .go .rb .cs .fs .vb .php .rs .c .h .cc .cpp .cxx .hpp .swift .dart
		.ex .exs .erl .hs .ml .jl .r .pl .pm .py .pyw .pyx .pxd .pxi .ipynb .sh .bash .zsh .ps1 .bat .kts .cel .rego .so .dll .dylib .pyd .wasm`), extension)
}

// unreadLogic says what sort of logic an edit alters without BizGuard seeing how, or returns "".
func unreadLogic(in *policy.Input, edit source.Edit) string {
	file := edit.Path()
	if edit.NewMode == "160000" || edit.OldMode == "160000" {
		return "a submodule"
	}
	extension := path.Ext(strings.TrimSuffix(strings.Replace(file, ".bpmn20.xml", ".bpmn", 1), ".xml"))
	if serviceLogic(extension) == "" && !otherLogic(extension) || link.IsTestPath(file) || strings.Contains(file, "wrapper/") {
		return ""
	}
	if edit.Opaque == "" && edit.NewMode != "120000" &&
		!slices.ContainsFunc(patch.Hunks(edit.Old, edit.New), func(h patch.Hunk) bool { return !onlyComments(edit, h) }) {
		return ""
	}
	what := serviceLogic(extension)
	for _, capability := range in.Governance.Catalog.Capabilities {
		if organization.Covers(capability, file) {
			return cmp.Or(what, "code") + " of the capability " + capability.ID
		}
	}
	if extension == ".lua" && edit.OldPath == "" { // it runs only where code that is read calls it, and had nothing to lose
		return ""
	}
	for _, p := range []*link.Program{in.Before, in.After} {
		module := p.Project().ModuleOf(file)
		if built := strings.Contains("/"+file, "/src/") || extension == ".jar"; built && len(module.Services) > 0 {
			return what
		}
	}
	return ""
}
