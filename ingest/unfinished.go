package ingest

import (
	"strings"
	"unicode"

	"bizguard/ingest/facts"
	"bizguard/ingest/source"
)

// Unfinished reports whether an edit starts to use a variable or an own method that its Java file does not declare,
// as the first half of a rename or an extraction does. It looks at that file alone, so an inherited name counts too.
func Unfinished(e source.Edit) bool {
	if e.OldPath == "" || !strings.HasSuffix(e.NewPath, ".java") {
		return false
	}
	before := undeclared(Read(e.OldPath, e.Old))
	for name := range undeclared(Read(e.NewPath, e.New)) {
		if !before[name] {
			return true
		}
	}
	return false
}

func undeclared(file *facts.File) map[string]bool {
	known, missing := map[string]bool{"this": true, "super": true}, map[string]bool{}
	if file == nil {
		return missing
	}
	for _, imported := range file.Imports {
		known[facts.Simple(imported.Name)] = true
	}
	var members []*facts.Member
	for _, t := range file.Types {
		for _, m := range t.Members {
			known[m.Name], members = true, append(members, m)
		}
	}
	for _, m := range members {
		body, local, used := m.Code.Tree(), map[string]bool{}, []string{}
		if body == nil {
			continue
		}
		for _, p := range m.Params {
			local[p.Name] = true
		}
		for n := range body.All() {
			switch {
			case n.Op == facts.Declare || n.Op == facts.Lambda:
				local[n.Text] = true
			case n.Op == facts.Name, n.Op == facts.Call && (n.Kids[0].Op == facts.Nothing || n.Kids[0].Op == facts.This):
				used = append(used, n.Text)
			}
		}
		for _, name := range used {
			// A capital starts the name of a type or a constant, which the package may hold.
			if !known[name] && !local[name] && strings.IndexFunc(name, unicode.IsLower) == 0 {
				missing[name] = true
			}
		}
	}
	return missing
}
