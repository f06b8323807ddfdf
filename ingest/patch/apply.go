package patch

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"bizguard/ingest/source"
	"bizguard/internal/problem"
)

// applyEitherWay applies the diff, or, if the files hold it already, takes it out.
func applyEitherWay(sections []section, files map[string][]byte) (edits []source.Edit, reversed bool, err error) {
	batches := inBatches(sections)
	forward, backward := newRun(files, false), newRun(files, true)
	for _, batch := range batches {
		forward.apply(batch)
	}
	// Codex applies a patch that fits, whatever else is true.
	if forward.faults == nil && (sections[0].codex || forward.hashed) {
		return forward.edits(), false, nil
	}
	for _, batch := range slices.Backward(batches) {
		backward.apply(batch)
	}
	switch {
	case backward.faults != nil || !backward.proven:
		if forward.faults != nil {
			return nil, false, forward.faults
		}
	case forward.faults != nil:
		reversed = true
	default:
		if reversed, err = likelier(forward, backward); err != nil {
			return nil, false, err
		}
	}
	if reversed {
		return backward.edits(), true, nil
	}
	return forward.edits(), false, nil
}

// likelier settles a diff that fits both ways, as one that appends to a file does once applied.
func likelier(forward, backward *run) (reversed bool, err error) {
	if forward.drifted != backward.drifted {
		return forward.drifted, nil
	}
	longer := 0
	for _, at := range slices.Sorted(maps.Keys(forward.places)) {
		f, b := forward.places[at], backward.places[at]
		if forward.drifted && (f.start > b.end || b.start > f.end) {
			return false, fault(CodeAmbiguous, f.path, at, remedyMoreContext,
				"the hunk can be applied at line %d, and may have been applied already at line %d", f.start+1, b.start+1)
		}
		longer += (b.end - b.start) - (f.end - f.start)
	}
	return longer > 0, nil
}

// inBatches groups sections that describe one step. In a step all read the state before it, so
// files can swap names; a new commit, or a second edit of a file, starts the next step.
func inBatches(sections []section) [][]section {
	var batches [][]section
	var written map[string]bool
	for i, s := range sections {
		if i == 0 || s.commit != sections[i-1].commit || written[s.oldPath] && s.oldPath == s.newPath {
			batches, written = append(batches, nil), map[string]bool{}
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], s)
		written[s.newPath] = true
	}
	return batches
}

// A run applies a diff in one direction.
type run struct {
	files    map[string][]byte
	reversed bool
	// touched holds each file that the run has written, as an edit; a deleted one is nil.
	touched map[string]*source.Edit
	deleted []source.Edit
	faults  problem.List
	// hashed is set if a file had the blob id that the diff expects, proven if that or anything
	// else shows the diff to be about these files, and drifted if a hunk was not at its line.
	hashed, proven, drifted bool
	// places holds where each hunk went, by its line in the diff.
	places map[int]place
}

func newRun(files map[string][]byte, reversed bool) *run {
	return &run{files: files, reversed: reversed, touched: map[string]*source.Edit{}, places: map[int]place{}}
}

// current returns what has been done so far to the file now at path.
func (r *run) current(path string) (source.Edit, bool) {
	if e, touched := r.touched[path]; e != nil {
		return *e, true
	} else if touched {
		return source.Edit{}, false
	}
	content, exists := r.files[path]
	return source.Edit{OldPath: path, NewPath: path, Old: content, New: content}, exists
}

func (r *run) apply(batch []section) {
	if r.faults != nil {
		return
	}
	results := make([]source.Edit, len(batch))
	batch = slices.Clone(batch)
	for i := range batch {
		if r.reversed {
			batch[i] = batch[i].reverse()
		}
		var failure *problem.Problem
		if results[i], failure = r.edit(batch[i]); failure != nil {
			r.faults = append(r.faults, *failure)
		}
	}
	if r.faults != nil {
		return
	}
	for _, s := range batch {
		if s.oldPath != "" && (!s.copied || r.reversed) {
			r.touched[s.oldPath] = nil
		}
	}
	for i, s := range batch {
		r.write(s, results[i])
	}
}

func (r *run) write(s section, e source.Edit) {
	if e.NewPath == "" {
		if e.OldPath != "" {
			r.deleted = append(r.deleted, e)
		}
		return
	}
	if existing, exists := r.current(e.NewPath); exists {
		if !s.codex || r.reversed {
			r.faults = append(r.faults, fault(CodeDoesNotApply, e.NewPath, s.at, remedyRegenerate, "the diff creates this file, but it exists"))
		} else if existing.OldPath != "" { // Codex overwrites
			r.deleted = append(r.deleted, source.Edit{OldPath: existing.OldPath, Old: existing.Old})
		}
	}
	r.touched[e.NewPath] = &e
}

// edit returns all that has been done to a section's file once the section is applied.
func (r *run) edit(s section) (source.Edit, *problem.Problem) {
	e, exists := r.current(s.oldPath)
	// diff -N without dates, and many models, add a file by giving it no old lines.
	if !exists && !r.reversed && !s.codex && s.oldPath == s.newPath && !s.special() && s.startsEmpty() {
		s.oldPath = ""
	}
	if s.oldPath == "" {
		e = source.Edit{}
	} else if !exists && !s.special() {
		return e, new(fault(CodeDoesNotApply, s.oldPath, s.at, remedyRegenerate, "the workspace has no such file"))
	}
	before := e.New
	hashed := s.oldPath != "" && hasHash(before, s.oldHash)
	if s.oldPath != "" && !hashed && hasHash(before, s.newHash) {
		return e, new(fault(CodeDoesNotApply, s.oldPath, s.at, remedyRegenerate, "this file has the change already, but the rest of the diff is not applied"))
	}
	r.hashed, r.proven = r.hashed || hashed, r.proven || hashed || exists && s.oldPath != s.newPath && s.newPath != ""
	switch {
	case s.special():
		e.New, e.Opaque = nil, specialID(s, r.reversed)
	case s.opaque != "":
		if r.reversed && s.oldPath != "" && !hashed && s.oldHash != "" {
			return e, new(fault(CodeDoesNotApply, s.oldPath, s.at, remedyRegenerate, "the binary file has other content"))
		}
		e.New, e.Opaque = nil, s.opaque
	case s.codex && len(s.hunks) == 0 && s.oldPath == "" && r.reversed:
		return e, new(fault(CodeDoesNotApply, s.newPath, s.at, remedyRegenerate, "the deleted content is not known"))
	case len(s.hunks) > 0:
		var failure *problem.Problem
		if e.New, failure = r.patch(s, before, hashed); failure != nil && !hashed {
			// A diff that was written from what an editor shows has the file's text, not its bytes.
			if text := source.Text(before); !bytes.Equal(text, before) {
				e.New, failure = r.patch(s, text, false)
			}
		}
		if failure != nil {
			return e, failure
		}
		if failure := checkResult(s, e.New, hashed); failure != nil {
			return e, failure
		}
		r.proven = r.proven || s.oldPath == "" && hasHash(e.New, s.newHash)
	}
	return r.rename(s, e), nil
}

func (s section) startsEmpty() bool {
	return len(s.hunks) == 1 && s.hunks[0].numbered && s.hunks[0].oldAt == 0 && len(s.hunks[0].side('-')) == 0
}

func checkResult(s section, after []byte, hashed bool) *problem.Problem {
	if s.newPath == "" && len(bytes.TrimSpace(after)) > 0 {
		return new(fault(CodeDoesNotApply, s.oldPath, s.at, remedyRegenerate, "the diff deletes this file, but the file has lines that the diff does not list"))
	}
	last := s.hunks[len(s.hunks)-1]
	if last.short && hashed && s.newPath != "" && s.newHash != "" && !hasHash(after, s.newHash) {
		return new(fault(CodeMalformed, s.newPath, last.at, remedyRegenerate, "the hunk is cut short: it has fewer lines than it counts, and does not give the file that its header names"))
	}
	return nil
}

// rename gives an edit the section's new path and modes.
func (r *run) rename(s section, e source.Edit) source.Edit {
	e.NewPath = s.newPath
	if s.oldMode != s.newMode || s.special() {
		if e.NewMode == "" {
			e.OldMode = s.oldMode
		}
		e.NewMode = s.newMode
	}
	if s.copied && r.reversed {
		e.NewPath = ""
	} else if s.copied {
		e.OldPath, e.Old = "", nil
	}
	if e.NewPath == "" {
		e.New, e.NewMode = nil, ""
	}
	return e
}

func specialID(s section, reversed bool) string {
	op := byte('+')
	if reversed {
		op = '-'
	}
	var target string
	for _, h := range s.hunks {
		target += strings.Join(h.side(op), "")
	}
	if commit, ok := strings.CutPrefix(target, "Subproject commit "); ok {
		return strings.TrimSpace(commit)
	}
	return source.Hash([]byte(target))
}

// hasHash reports whether content, as it is or as git stores it under autocrlf, has the blob id.
func hasHash(content []byte, abbreviated string) bool {
	if len(abbreviated) < 7 {
		return false
	}
	return strings.HasPrefix(source.Hash(content), abbreviated) ||
		bytes.Contains(content, []byte("\r\n")) && strings.HasPrefix(source.Hash(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))), abbreviated)
}

// edits returns the run's net effect, with one edit for each path.
func (r *run) edits() []source.Edit {
	var edits []source.Edit
	for _, gone := range r.deleted {
		if again := r.touched[gone.OldPath]; again != nil && again.OldPath == "" {
			again.OldPath, again.Old, again.OldMode = gone.OldPath, gone.Old, gone.OldMode
		} else {
			edits = append(edits, gone)
		}
	}
	for _, e := range r.touched {
		if e != nil {
			edits = append(edits, *e)
		}
	}
	for i := range edits {
		e := &edits[i]
		e.OldMode, e.NewMode = Modes(e.OldMode, e.NewMode)
	}
	edits = slices.DeleteFunc(edits, func(e source.Edit) bool {
		return e.OldPath == e.NewPath && e.OldMode == e.NewMode && e.Opaque == "" && bytes.Equal(e.Old, e.New)
	})
	sortEdits(edits)
	return edits
}

// Modes returns a file's git modes as a source.Edit holds them: only where they are of note.
func Modes(oldMode, newMode string) (string, string) {
	if cmp.Or(oldMode, modeRegular) == modeRegular && cmp.Or(newMode, modeRegular) == modeRegular ||
		oldMode == newMode && strings.HasPrefix(oldMode, "100") {
		return "", ""
	}
	return oldMode, newMode
}

func sortEdits(edits []source.Edit) {
	slices.SortFunc(edits, func(a, b source.Edit) int {
		return cmp.Or(strings.Compare(a.Path(), b.Path()), strings.Compare(a.NewPath, b.NewPath))
	})
}
