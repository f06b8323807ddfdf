// Package codeowners reads CODEOWNERS files as GitHub and GitLab do.
package codeowners

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"bizguard/ingest/facts"
	"bizguard/internal/problem"
)

// Reader makes a *File.
var Reader = facts.Reader{
	Format: "codeowners",
	Wants:  func(file string) bool { return path.Base(file) == "CODEOWNERS" },
	Read:   read,
}

// File is one CODEOWNERS file. GitHub's has a single section.
type File struct {
	Sections []Section
}

// Section is a run of rules of which the last that matches counts.
type Section struct {
	Name string `json:",omitempty"`
	// Optional marks a section whose approval GitLab does not require.
	Optional bool `json:",omitempty"`
	Rules    []Rule
}

// Rule gives files to owners, or with none takes them away.
type Rule struct {
	Line  int
	Globs []string
	// Owners are written without a leading @.
	Owners []string `json:",omitempty"`
	// Excludes marks GitLab's "!", which no later rule of the section undoes.
	Excludes bool `json:",omitempty"`
}

// folders lists where a repository keeps the file, in the order in which the hosts look.
var folders = []string{".github", "", "docs", ".gitlab"}

// Root returns the repository's folder that a CODEOWNERS file speaks of, empty for the workspace
// itself. Of several files with one root, only that of the least rank is read.
func Root(file string) (root string, rank int) {
	root = path.Dir(file)
	if rank = slices.Index(folders, path.Base(root)); rank >= 0 {
		root = path.Dir(root)
	} else {
		rank = slices.Index(folders, "")
	}
	if root == "." {
		root = ""
	}
	return root, rank
}

// Match returns the rules that own a path inside the root, one for each section. Optional sections
// count only where no other does.
func (f *File) Match(file string) []Rule {
	found := map[bool][]Rule{}
	for _, section := range f.Sections {
		var last Rule
		for _, rule := range section.Rules {
			if !last.Excludes && slices.ContainsFunc(rule.Globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) }) {
				last = rule
			}
		}
		if len(last.Owners) > 0 {
			found[section.Optional] = append(found[section.Optional], last)
		}
	}
	if found[false] != nil {
		return found[false]
	}
	return found[true]
}

var (
	heading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ \t]*(\^?)\[([^\]\n]+)\](?:\[\d+\])?(\s.*|$)`) })
	entry   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(!?)((?:\\.|\S)+)(.*)`) })
)

func read(file string, text []byte) (any, []problem.Problem) {
	gitlab := path.Base(path.Dir(file)) == ".gitlab" || heading().Match(text)
	document := &File{Sections: []Section{{}}}
	var problems []problem.Problem
	var defaults []string
	current := 0
	for i, line := range strings.Split(string(text), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if m := heading().FindStringSubmatch(line); m != nil {
			defaults = owners(m[3])
			current = slices.IndexFunc(document.Sections, func(s Section) bool { return strings.EqualFold(s.Name, m[2]) })
			if current < 0 {
				current = len(document.Sections)
				document.Sections = append(document.Sections, Section{Name: m[2], Optional: true})
			}
			document.Sections[current].Optional = document.Sections[current].Optional && m[1] != ""
			continue
		}
		m := entry().FindStringSubmatch(line)
		if m == nil {
			continue
		}
		rule := Rule{Line: i + 1, Globs: globs(m[2], gitlab), Owners: owners(m[3]), Excludes: m[1] != ""}
		named, _, _ := strings.Cut(m[3], "#")
		switch {
		case !doublestar.ValidatePattern(rule.Globs[0]), rule.Owners == nil && strings.TrimSpace(named) != "":
			problems = append(problems, problem.Problem{Code: "INVALID_CODEOWNERS", File: file, Line: i + 1,
				Message: "the line is not a pattern followed by owners, so it is skipped", Remedy: "Write each owner as @user, @org/team or an email address."})
			continue
		case rule.Excludes:
			rule.Owners = nil
		case rule.Owners == nil:
			rule.Owners = defaults
		}
		document.Sections[current].Rules = append(document.Sections[current].Rules, rule)
	}
	return document, problems
}

func owners(text string) []string {
	var names []string
	for word := range strings.FieldsSeq(text) {
		if word[0] == '#' {
			break
		}
		if strings.Contains(word, "@") {
			names = append(names, strings.Trim(word, "@,"))
		}
	}
	return names
}

// globs translates a pattern. GitHub ties one with an inner slash to the root, and GitLab does not.
func globs(pattern string, gitlab bool) []string {
	glob, isFolder := strings.CutSuffix(pattern, "/")
	glob, rooted := strings.CutPrefix(glob, "/")
	if !rooted && (gitlab || !strings.Contains(glob, "/")) {
		glob = "**/" + glob
	}
	switch {
	case isFolder:
		return []string{path.Join(glob, "**/*")}
	case strings.HasSuffix(pattern, "/*"):
		return []string{glob}
	}
	return []string{glob, glob + "/**"}
}
