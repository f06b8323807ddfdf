package secrets

import (
	"path"
	"slices"
	"strings"
)

// Exemption lets findings pass. Every field that is set must match.
type Exemption struct {
	Rule string `json:"rule,omitempty"`
	// Path is a pattern relative to the workspace; ** stands for any number of folders.
	Path   string `json:"path,omitempty"`
	Hash   string `json:"hash,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Without returns the findings of one file that no exemption covers.
func Without(findings []Finding, file string, exemptions []Exemption) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		return slices.ContainsFunc(exemptions, func(e Exemption) bool {
			return e.Rule+e.Path+e.Hash != "" && (e.Rule == "" || e.Rule == f.Rule) && (e.Hash == "" || e.Hash == f.Hash) &&
				(e.Path == "" || file != "" && MatchPath(e.Path, file))
		})
	})
}

// MatchPath reports whether a slash-separated path, or a folder above it, matches a pattern.
func MatchPath(pattern, file string) bool {
	return matchSegments(strings.Split(path.Clean(pattern), "/"), strings.Split(file, "/"))
}

func matchSegments(pattern, file []string) bool {
	switch {
	case len(pattern) == 0:
		return true
	case pattern[0] == "**":
		return matchSegments(pattern[1:], file) || len(file) > 0 && matchSegments(pattern, file[1:])
	case len(file) == 0:
		return false
	}
	matched, _ := path.Match(pattern[0], file[0])
	return matched && matchSegments(pattern[1:], file[1:])
}
