package workspace

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"bizguard/ingest/patch"
	"bizguard/ingest/source"
)

// Mark is the workspace at one moment, in a form that can be stored.
type Mark struct {
	Time  time.Time `json:"time"`
	Heads Revisions `json:"heads"`
	// Edits are the work that was uncommitted then.
	Edits []source.Edit `json:"edits"`
}

// Mark records the workspace as it is now.
func (w *Workspace) Mark() (mark Mark, err error) {
	mark.Time = time.Now()
	if mark.Heads, err = w.Heads(); err != nil {
		return mark, err
	}
	change, err := w.onDisk()
	mark.Edits = change.Edits
	return mark, err
}

// Since returns all that was done after a mark, committed or not. Older commits that a checkout or a pull brought in are no part of it.
func (w *Workspace) Since(mark Mark) (source.Change, error) {
	if err := w.needGit("earlier state"); err != nil {
		return source.Change{}, err
	}
	head, err := w.treeAt(nil)
	if err != nil {
		return source.Change{}, err
	}
	base, starts, moved := head, Revisions{}, false
	for _, repo := range w.Repositories {
		now := cmp.Or(head.revisions[repo].commit, NoCommit)
		if starts[repo.Name], err = repo.startOfWork(now, mark.Heads[repo.Name], mark.Time); err != nil {
			return source.Change{}, err
		}
		moved = moved || starts[repo.Name] != now
	}
	if moved {
		if base, err = w.treeAt(starts); err != nil {
			return source.Change{}, err
		}
		base = w.newTree(base.revisions, head.loose)
	}
	change, err := w.toWorkTree(base, head)
	if err != nil || len(mark.Edits) == 0 {
		return change, err
	}
	return without(change, mark.Edits)
}

// startOfWork follows first parents from a commit to the marked one, or to the first that is older than the mark.
func (r *Repository) startOfWork(commit, marked string, since time.Time) (string, error) {
	if commit == marked || commit == NoCommit {
		return commit, nil
	}
	listed, err := r.git("", "rev-list", "--first-parent", "--parents", "--max-age="+strconv.FormatInt(since.Unix(), 10), commit, "--")
	for line := range strings.Lines(listed) {
		if commit == marked {
			break
		}
		commit = append(strings.Fields(line), NoCommit)[1]
	}
	return commit, err
}

// without returns what a change does beyond some earlier edits. Those that do not fit its base are ignored.
func without(change source.Change, earlier []source.Edit) (source.Change, error) {
	was, now := byPath(earlier), byPath(change.Edits)
	held, err := source.ReadAll(change.Before, slices.Sorted(maps.Keys(was))...)
	var kept, edits []source.Edit
	for path, first := range was {
		if content, exists := held[path]; !bytes.Equal(content, first.Old) && first.Opaque == "" || exists && first.OldPath == "" {
			continue
		}
		last, edited := now[path]
		if !edited {
			last = source.Edit{NewPath: first.OldPath, New: first.Old, NewMode: first.OldMode}
		}
		last.OldPath, last.Old, last.OldMode = first.NewPath, first.New, first.NewMode
		kept, now[path] = append(kept, first), last
		if last.OldPath == last.NewPath && bytes.Equal(last.Old, last.New) && last.OldMode == last.NewMode && last.Opaque == first.Opaque {
			delete(now, path)
		}
	}
	edits = slices.SortedFunc(maps.Values(now), func(a, b source.Edit) int { return strings.Compare(a.Path(), b.Path()) })
	return source.Change{Before: source.Apply(change.Before, kept), Edits: patch.PairRenames(edits)}, err
}

// byPath takes each rename apart.
func byPath(edits []source.Edit) map[string]source.Edit {
	apart := map[string]source.Edit{}
	for _, e := range edits {
		if e.OldPath != "" && e.OldPath != e.Path() {
			apart[e.OldPath] = source.Edit{OldPath: e.OldPath, Old: e.Old, OldMode: e.OldMode}
			e.OldPath, e.Old, e.OldMode = "", nil, ""
		}
		apart[e.Path()] = e
	}
	return apart
}
