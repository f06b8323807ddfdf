package quarantine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"bizguard/guard/internal/paths"
)

// Verb is what a restore does about one path or ref.
type Verb string

const (
	Create    Verb = "create"
	Replace   Verb = "replace" // what is there now is committed, or the restore is forced
	Erase     Verb = "erase"   // a committed file that had been deleted on purpose
	Conflict  Verb = "conflict"
	Unchanged Verb = "unchanged"
	Lost      Verb = "lost" // the stored copy is damaged
)

// Step is one line of a restore's preview.
type Step struct {
	Verb Verb   `json:"action"`
	What string `json:"what"`
}

// RestoreOptions narrow or force a restore.
type RestoreOptions struct {
	// Only, if not empty, is the absolute paths to bring back.
	Only []string
	// Force replaces what is in the way, after keeping it.
	Force   bool
	Preview bool
}

// Restoration reports a restore, or what one would do.
type Restoration struct {
	ID      string `json:"id"`
	Applied bool   `json:"applied"`
	// Steps leaves out what is Unchanged.
	Steps     []Step `json:"steps"`
	Unchanged int    `json:"unchanged"`
	// Displaced is the transaction that holds what was replaced.
	Displaced string `json:"displaced,omitempty"`
}

// ErrOccupied means that a restore would overwrite something, and so did nothing.
var ErrOccupied = errors.New("something else is there now")

type restore struct {
	*Store
	RestoreOptions
	report  Restoration
	entries []Entry
	// committed holds the files whose present content git can give back.
	committed map[string]bool
	// atRisk holds the paths that were not kept as mere bystanders.
	atRisk    map[string]bool
	displaced Request
	erase     []string
}

// Restore puts a transaction back. It can be repeated, also after it was interrupted.
func (s *Store) Restore(t *Transaction, options RestoreOptions) (Restoration, error) {
	r := &restore{Store: s, RestoreOptions: options, report: Restoration{ID: t.ID, Steps: []Step{}}, committed: map[string]bool{}}
	if !options.Preview {
		unlock, err := s.lock()
		if err != nil {
			return r.report, err
		}
		defer unlock()
	}
	r.atRisk = map[string]bool{}
	for _, e := range t.Entries {
		r.atRisk[string(e.Path)] = !e.Bystander
	}
	repositories, err := r.planRepositories(t.Repositories)
	if err != nil {
		return r.report, err
	}
	r.planEntries(t.under(options.Only))
	if len(options.Only) > 0 && len(r.report.Steps)+r.report.Unchanged == 0 {
		return r.report, fmt.Errorf("%s: %w under %s", options.Only[0], ErrNotFound, t.ID)
	}
	if options.Preview {
		return r.report, nil
	}
	if conflicts := r.steps(Conflict); len(conflicts) > 0 {
		return r.report, fmt.Errorf("%s: %w", conflicts[0].What, ErrOccupied)
	}
	if err := r.apply(repositories); err != nil {
		return r.report, err
	}
	r.report.Applied = true
	if lost := r.steps(Lost); len(lost) > 0 {
		return r.report, fmt.Errorf("the stored copy of %s is damaged (%d in all); the rest is restored", lost[0].What, len(lost))
	}
	return r.report, nil
}

func (r *restore) steps(verb Verb) []Step {
	return slices.DeleteFunc(slices.Clone(r.report.Steps), func(step Step) bool { return step.Verb != verb })
}

func (r *restore) note(verb Verb, what string) {
	if verb == Conflict && r.Force {
		verb = Replace
	}
	if verb == Unchanged {
		r.report.Unchanged++
	} else {
		r.report.Steps = append(r.report.Steps, Step{verb, what})
	}
}

func (r *restore) planEntries(entries []Entry) {
	occupied := map[string]bool{}
	for _, e := range entries {
		path := string(e.Path)
		blocker := blockerOf(path)
		present := blocker == "" && paths.Exists(path)
		verb := Create
		switch {
		case e.Bystander && len(r.Only) == 0 && (present || blocker != ""):
			r.note(Unchanged, path)
			continue
		case present && e.InPlace() && (e.Mode.IsDir() || sameMode(e)):
			verb = Unchanged
		case !r.Intact(e):
			r.note(Lost, path)
			continue
		case present:
			blocker = path
		}
		if blocker != "" && !occupied[blocker] {
			occupied[blocker], r.displaced.Paths = true, append(r.displaced.Paths, blocker)
			if verb = Conflict; r.committed[blocker] {
				verb = Replace
			}
		}
		r.note(verb, path)
		r.entries = append(r.entries, e)
	}
}

// blockerOf returns the link or file that stands where a folder above path should be, or "".
func blockerOf(path string) string {
	dir := filepath.Dir(path)
	if dir == path {
		return ""
	}
	if above := blockerOf(dir); above != "" {
		return above
	}
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return dir
	}
	return ""
}

func sameKind(e Entry) bool {
	info, err := os.Lstat(string(e.Path))
	return err == nil && info.Mode().Type() == e.Mode.Type()
}

func sameMode(e Entry) bool {
	info, err := os.Lstat(string(e.Path))
	return err == nil && info.Mode() == e.Mode
}

// InPlace reports whether the path holds the same content now.
func (e Entry) InPlace() bool {
	switch {
	case !sameKind(e):
		return false
	case e.Mode.IsRegular():
		hash, _, err := hashFile(string(e.Path))
		return err == nil && hash == e.Hash
	case e.Mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(string(e.Path))
		return err == nil && target == string(e.Target)
	}
	return true
}

func (r *restore) apply(repositories []*repositoryRestore) error {
	if err := r.clearTheWay(); err != nil {
		return err
	}
	for _, repository := range repositories {
		if err := repository.beforeFiles(); err != nil {
			return err
		}
	}
	for _, path := range r.erase {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	placed := map[Path]string{}
	for _, e := range r.entries {
		if err := errors.Join(r.checkpoint(), r.place(e, placed)); err != nil {
			return err
		}
	}
	for _, e := range slices.Backward(r.entries) { // last, since a folder may be read-only
		if e.Mode.IsDir() {
			if err := setAttributes(string(e.Path), e); err != nil {
				return err
			}
		}
	}
	for _, repository := range repositories {
		if err := repository.afterFiles(); err != nil {
			return err
		}
	}
	return nil
}
