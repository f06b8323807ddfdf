package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"bizguard/ingest/source"
	"bizguard/internal/problem"
)

// Revisions maps the names of repositories to git revisions. The empty name stands for every
// repository that is not named. Without it those are at HEAD; a submodule follows its parent.
type Revisions map[string]string

// NoCommit is the revision before a repository's first commit.
const NoCommit = emptyTree

// Revision returns the same revision for every repository.
func Revision(rev string) Revisions { return Revisions{"": rev} }

// ReadRevisions reads a revisions file: a YAML or JSON map from repository to revision.
func ReadRevisions(file string) (Revisions, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, unreadable(file, err)
	}
	return ParseRevisions(file, text)
}

// ParseRevisions is ReadRevisions for text at hand.
func ParseRevisions(file string, text []byte) (Revisions, error) {
	fault := problem.Problem{Code: CodeBadRevisions, File: file, Remedy: "Write one line for each repository, such as `coupon-core: v1.2.0`."}
	// Values are taken as written: as a number, the commit 1234e56 or the tag 1.10 would change.
	var nodes map[string]ast.Node
	err := yaml.Unmarshal(source.Text(text), &nodes)
	if located, ok := errors.AsType[yaml.Error](err); ok {
		fault.Message, fault.Line = located.GetMessage(), located.GetToken().Position.Line
		return nil, fault
	} else if err != nil || len(nodes) == 0 {
		fault.Message = cmp.Or(err, errors.New("it names no repository")).Error()
		return nil, fault
	}
	revisions := Revisions{}
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		switch node := nodes[name].(type) {
		case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
			revisions[name] = node.GetToken().Value
		case nil:
		default:
			fault.Line = node.GetToken().Position.Line
		}
		if revisions[name] == "" {
			fault.Message = fmt.Sprintf("%q needs one revision", name)
			return nil, fault
		}
	}
	return revisions, nil
}

// At returns the workspace's tree at some revisions. Files in no repository are as they are now.
func (w *Workspace) At(revisions Revisions) (source.Tree, error) {
	if len(revisions) > 0 {
		if err := w.needGit("revisions"); err != nil {
			return nil, err
		}
	}
	t, err := w.treeAt(revisions)
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Commits returns the commit that some revisions mean in each repository. It is empty where one names a bare tree.
func (w *Workspace) Commits(revisions Revisions) (Revisions, error) {
	t, err := w.treeAt(revisions)
	if err != nil {
		return nil, err
	}
	commits := Revisions{}
	for repo, revision := range t.revisions {
		commits[repo.Name] = revision.commit
	}
	return commits, nil
}

// Heads returns the commit that each repository has checked out, or NoCommit.
func (w *Workspace) Heads() (Revisions, error) {
	heads := Revisions{}
	for _, repo := range w.Repositories {
		head, err := repo.resolve("HEAD")
		if err != nil {
			return nil, err
		}
		heads[repo.Name] = cmp.Or(head.commit, NoCommit)
	}
	return heads, nil
}

func (w *Workspace) treeAt(wanted Revisions) (*tree, error) {
	named, err := w.byRepository(wanted)
	if err != nil {
		return nil, err
	}
	revisions := map[*Repository]revision{}
	for _, repo := range w.Repositories {
		rev, isNamed := named[repo]
		if !isNamed && repo.Parent != nil {
			rev, err = repo.recordedIn(revisions[repo.Parent].tree + ":")
		}
		if err == nil {
			revisions[repo], err = repo.resolve(cmp.Or(rev, wanted[""], "HEAD"))
		}
		if err != nil {
			return nil, err
		}
	}
	loose, err := w.looseFiles()
	return w.newTree(revisions, loose), err
}

// byRepository finds each named repository by its Name, or else by its folder's name alone.
func (w *Workspace) byRepository(wanted Revisions) (map[*Repository]string, error) {
	named := map[*Repository]string{}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if name == "" {
			continue
		}
		var exact, byFolder []*Repository
		var names []string
		for _, repo := range w.Repositories {
			if names = append(names, repo.Name); repo.Name == name {
				exact = append(exact, repo)
			} else if filepath.Base(repo.path) == name {
				byFolder = append(byFolder, repo)
			}
		}
		if len(exact) == 0 && len(byFolder) != 1 {
			return nil, problem.Problem{
				Code: CodeBadRevisions, Message: fmt.Sprintf("the workspace has no repository named %q", name),
				Remedy: "Use one of: " + strings.Join(names, ", ") + ".",
			}
		}
		for _, repo := range append(exact, byFolder...)[:max(len(exact), 1)] {
			named[repo] = wanted[name]
		}
	}
	return named, nil
}

// recordedIn returns the commit that a submodule's parent records for it, or NoCommit. The place
// is a tree's id and a colon, or ":./" for the index.
func (r *Repository) recordedIn(place string) (string, error) {
	commit, err := r.Parent.ask("rev-parse", "--quiet", "--verify", place+strings.TrimPrefix(r.Dir, join(r.Parent.Dir, "")))
	return cmp.Or(commit, NoCommit), err
}

// resolve finds a revision and the tree of the workspace's part of it. Git is not asked twice about one HEAD.
func (r *Repository) resolve(rev string) (revision, error) {
	if rev == NoCommit {
		return revision{tree: emptyTree}, nil
	} else if rev != "HEAD" {
		return r.lookUp(rev)
	}
	file, plain := cacheFile(r.path, "head"), r.plainHead()
	if commit, tree, cached := strings.Cut(readCache(file), " "+r.Subfolder+" "); cached && commit == plain {
		return revision{commit, tree}, nil
	}
	head, err := r.lookUp(rev)
	if err == nil && plain != "" && head.commit == plain {
		writeCache(file, []byte(head.commit+" "+r.Subfolder+" "+head.tree))
	}
	return head, err
}

// plainHead returns HEAD's commit where a file holds it, as is usual. Otherwise it returns something that is no commit.
func (r *Repository) plainHead() string {
	dir := gitDir(r.top)
	head, _ := os.ReadFile(filepath.Join(dir, "HEAD"))
	if branch, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/"); ok {
		head, _ = os.ReadFile(filepath.Join(dir, "refs", "heads", branch))
	}
	return strings.TrimSpace(string(head))
}

// lookUp gives the user's text to git as input, where it cannot be taken for an option.
func (r *Repository) lookUp(rev string) (revision, error) {
	unknown := problem.Problem{
		Code: CodeBadRevision, Message: fmt.Sprintf("repository %s has no commit %q", r.Name, rev),
		Remedy: "Check the name, or fetch it. In a shallow clone: `git fetch --unshallow`.",
	}
	if strings.ContainsAny(rev+r.Subfolder, "\r\n\x00") || strings.Contains(rev, ":") {
		return revision{}, unknown
	}
	out, err := r.git(rev+"^{commit}\n"+rev+"^{commit}:"+r.Subfolder+"\n", "cat-file", "--batch-check=%(objecttype) %(objectname)")
	if err != nil {
		return revision{}, err
	}
	first, second, _ := strings.Cut(strings.TrimSpace(out), "\n")
	commit, found := strings.CutPrefix(first, "commit ")
	switch {
	case !found && rev == "HEAD":
		return revision{tree: emptyTree}, r.confirmUnborn(unknown)
	case !found || strings.Contains(commit, " "):
		return revision{}, unknown
	case len(commit) != len(emptyTree):
		return revision{}, problem.Problem{Code: CodeGitFailed, Message: "repository " + r.Name + " uses SHA-256 object ids, which BizGuard does not read", Remedy: "Check an export of it, with --diff."}
	}
	if id, found := strings.CutPrefix(second, "tree "); found {
		return revision{commit, id}, nil
	} else if r.Subfolder == "" {
		return revision{}, unknown
	}
	return revision{commit, emptyTree}, nil
}

// confirmUnborn tells a branch with no commit yet from one whose commit is lost.
func (r *Repository) confirmUnborn(lost error) error {
	id, err := r.ask("rev-parse", "--quiet", "--verify", "HEAD")
	if id != "" {
		return lost
	}
	return err
}
