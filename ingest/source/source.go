// Package source describes states of a workspace and changes between them, apart from
// where they come from. Paths are relative to the workspace and use forward slashes.
package source

// File is one regular file of a tree.
type File struct {
	Path string
	// Hash is the content's git blob id (see Hash), whether or not git holds the file.
	Hash string
}

// Tree is one unchanging state of a workspace. It is safe for concurrent use.
type Tree interface {
	// ID is cheap to get, and equal only for trees of equal content.
	ID() string
	// Files lists every file, sorted by path.
	Files() ([]File, error)
	// Read calls each for every path that exists, in the order given. The callee may keep the bytes.
	Read(paths []string, each func(path string, content []byte) error) error
}

// CodeAbsent is the code of the problem that Read gives for a file whose content git does not hold.
const CodeAbsent = "ABSENT_CONTENT"

// Edit is what a change does to one file.
type Edit struct {
	// OldPath is empty for an added file, and NewPath for a deleted one. They differ for a rename.
	OldPath string `json:"old_path,omitempty"`
	NewPath string `json:"new_path,omitempty"`
	Old     []byte `json:"old,omitempty"`
	New     []byte `json:"new,omitempty"`
	// OldMode and NewMode are git modes such as 100644, set only where the mode changes or is not a regular file's.
	OldMode string `json:"old_mode,omitempty"`
	NewMode string `json:"new_mode,omitempty"`
	// Opaque is set where the new content is not known (a binary patch, a submodule, a file over
	// the size limit). It identifies that content as far as the change does.
	Opaque string `json:"opaque,omitempty"`
	// Ignored marks a git-ignored file: the build uses it, but no commit will publish it.
	Ignored bool `json:"ignored,omitempty"`
	// OnlyStaged marks an edit that is in git's index but undone on disk.
	OnlyStaged bool `json:"only_staged,omitempty"`
}

// Path returns the file's name after the change, or its last name if it is deleted.
func (e Edit) Path() string {
	if e.NewPath != "" {
		return e.NewPath
	}
	return e.OldPath
}

// Change is what gets judged: edits, sorted by path, to the state before them.
type Change struct {
	Before Tree
	Edits  []Edit
}

// After returns the state that the change leads to.
func (c Change) After() Tree { return Apply(c.Before, c.Edits) }
