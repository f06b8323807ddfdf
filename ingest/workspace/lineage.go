package workspace

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"bizguard/internal/problem"
)

// Lineage places a commit in its repository's history.
type Lineage struct {
	Commit string `json:"commit"`
	// Time is the committer's.
	Time time.Time `json:"time"`
	// Ancestors are the nearest ones, as far as the clone knows them.
	Ancestors []string `json:"ancestors,omitempty"`
}

// Lineage returns a revision's commit with up to n of its ancestors.
func (r *Repository) Lineage(rev string, n int) (Lineage, error) {
	resolved, err := r.resolve(rev)
	if err != nil {
		return Lineage{}, err
	}
	if resolved.commit == "" {
		return Lineage{}, problem.Problem{Code: CodeBadRevision, Message: "repository " + r.Name + " has no commit yet", Remedy: "Commit first."}
	}
	lineage := Lineage{Commit: resolved.commit}
	// The object itself names the parents, even those that a shallow clone lacks.
	object, err := r.git("", "cat-file", "commit", resolved.commit)
	if err != nil {
		return Lineage{}, err
	}
	header, _, _ := strings.Cut(object, "\n\n")
	for line := range strings.Lines(header) {
		if parent, ok := strings.CutPrefix(line, "parent "); ok {
			lineage.Ancestors = append(lineage.Ancestors, strings.TrimSpace(parent))
		} else if words := strings.Fields(line); strings.HasPrefix(line, "committer ") && len(words) > 2 {
			seconds, _ := strconv.ParseInt(words[len(words)-2], 10, 64)
			lineage.Time = time.Unix(seconds, 0).UTC()
		}
	}
	listed, err := r.git("", "rev-list", "--skip=1", "--max-count="+strconv.Itoa(n), resolved.commit, "--")
	for commit := range strings.FieldsSeq(listed) {
		if !slices.Contains(lineage.Ancestors, commit) {
			lineage.Ancestors = append(lineage.Ancestors, commit)
		}
	}
	lineage.Ancestors = lineage.Ancestors[:min(n, len(lineage.Ancestors))]
	return lineage, err
}

// Mainline returns HEAD, unless the clone is on another branch than its origin's default one: then it returns that.
func (r *Repository) Mainline() (string, error) {
	const origin = "refs/remotes/origin/"
	mainline, err := r.ask("symbolic-ref", "--quiet", origin+"HEAD")
	if err != nil || mainline == "" {
		return "HEAD", err
	}
	branch, err := r.ask("symbolic-ref", "--quiet", "HEAD")
	if branch == "" || branch == "refs/heads/"+strings.TrimPrefix(mainline, origin) {
		return "HEAD", err
	}
	return mainline, err
}

// OriginName returns the last part of the origin's address, which all clones share, or "" if there is no origin.
func (r *Repository) OriginName() (string, error) {
	address, err := r.ask("config", "--get", "remote.origin.url")
	if address == "" {
		return "", err
	}
	address = strings.NewReplacer(":", "/", `\`, "/").Replace(address)
	return path.Base(strings.TrimSuffix(path.Clean(address), ".git")), nil
}
