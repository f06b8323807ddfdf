// Package patch reads diffs as people and models write them, and applies them in memory.
//
// It forgives what does not change a diff's meaning: encoding, line endings, surrounding prose,
// wrong counts and line numbers, lost white space. It never guesses. Every added and deleted
// line is used, and a hunk that fits nowhere, or in several places, is an error.
package patch

import (
	"errors"
	"fmt"

	"bizguard/ingest/source"
	"bizguard/internal/problem"
)

// Limits on one diff.
const (
	MaxDiffSize = 64 << 20
	MaxFiles    = 20_000
)

// Codes of the problems that this package reports.
const (
	CodeNotADiff      = "NOT_A_DIFF"
	CodeMalformed     = "MALFORMED_DIFF"
	CodeTooLarge      = "DIFF_TOO_LARGE"
	CodeOutside       = "PATH_OUTSIDE_WORKSPACE"
	CodeDoesNotApply  = "DIFF_DOES_NOT_APPLY"
	CodeAmbiguous     = "AMBIGUOUS_DIFF"
	remedyRegenerate  = "Make the diff again with `git diff`, against the workspace as it is now."
	remedyMoreContext = "Give the hunk more lines of context, or make the diff with `git diff`."
)

// Layout says where else than at the workspace's root a diff may have been made.
type Layout struct {
	// Root is the workspace's absolute path. Absolute names below it are accepted.
	Root string
	// Subfolder is the workspace's path in the git repository that holds it.
	Subfolder string
	// Repositories are the folders of the git repositories that the workspace holds.
	Repositories []string
}

// Apply returns the change that a diff makes to tree. If tree provably holds the change already,
// Before is tree with the diff reversed. A fault in the diff is a problem.List.
func Apply(tree source.Tree, text []byte) (source.Change, error) {
	return Layout{}.Apply(tree, text)
}

// Apply is like the function Apply, for a workspace of this layout.
func (l Layout) Apply(tree source.Tree, text []byte) (source.Change, error) {
	change, err := l.apply(tree, text)
	if one, ok := errors.AsType[problem.Problem](err); ok {
		err = problem.List{one}
	}
	return change, err
}

func (l Layout) apply(tree source.Tree, text []byte) (source.Change, error) {
	if len(text) > MaxDiffSize {
		return source.Change{}, tooLarge(fmt.Sprintf("the diff is larger than %d MiB", MaxDiffSize>>20))
	}
	sections, err := parse(text)
	if err != nil {
		return source.Change{}, err
	}
	if len(sections) > MaxFiles {
		return source.Change{}, tooLarge(fmt.Sprintf("the diff changes more than %d files", MaxFiles))
	}
	origins := l.origins()
	files, err := source.ReadAll(tree, l.mentioned(origins, sections)...)
	if err != nil {
		return source.Change{}, err
	}
	attempts := make([]attempt, len(origins))
	for i, o := range origins {
		attempts[i] = l.attempt(o, sections, files)
	}
	best, err := choose(attempts, tree)
	if err != nil {
		return source.Change{}, err
	}
	if !best.reversed {
		return source.Change{Before: tree, Edits: PairRenames(best.edits)}, nil
	}
	return source.Change{Before: source.Apply(tree, best.edits), Edits: PairRenames(invert(best.edits))}, nil
}

func invert(edits []source.Edit) []source.Edit {
	inverse := make([]source.Edit, len(edits))
	for i, e := range edits {
		inverse[i] = source.Edit{
			OldPath: e.NewPath, NewPath: e.OldPath, Old: e.New, New: e.Old,
			OldMode: e.NewMode, NewMode: e.OldMode, Opaque: e.Opaque,
		}
	}
	return inverse
}

func tooLarge(message string) error {
	return problem.Problem{Code: CodeTooLarge, Message: message, Remedy: "Split the change, or leave generated files out of it."}
}

// fault reports a problem at a line of the diff, counted from 1.
func fault(code, file string, diffLine int, remedy, format string, args ...any) problem.Problem {
	message := fmt.Sprintf("line %d of the diff: ", diffLine) + fmt.Sprintf(format, args...)
	return problem.Problem{Code: code, File: file, Message: message, Remedy: remedy}
}

// excerpt quotes the start of a line for a message.
func excerpt(line string) string { return fmt.Sprintf("%.80q", line) }
