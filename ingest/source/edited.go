package source

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Hash returns the git blob id of content.
func Hash(content []byte) string {
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", len(content))
	h.Write(content)
	return hex.EncodeToString(h.Sum(nil))
}

// Edited is a tree held as a few files laid over another. An index uses that to do work in
// proportion to the edit.
type Edited struct {
	// Base is nil for a tree that is wholly in memory.
	Base Tree
	// Written holds added and changed files; Removed holds deleted ones.
	Written map[string][]byte
	Removed map[string]bool
}

// Memory returns a tree of the given files.
func Memory(files map[string][]byte) Tree { return &Edited{Written: files} }

// Apply returns base with the edits made. Nothing is written anywhere.
func Apply(base Tree, edits []Edit) Tree {
	if len(edits) == 0 {
		return base
	}
	t := &Edited{Base: base, Written: map[string][]byte{}, Removed: map[string]bool{}}
	for _, e := range edits {
		if e.OldPath != "" {
			t.Removed[e.OldPath] = true
		}
	}
	for _, e := range edits {
		// A tree holds regular files only, not links (120000) or submodules (160000).
		if e.NewPath != "" && e.NewMode != "120000" && e.NewMode != "160000" {
			t.Written[e.NewPath] = e.New
			delete(t.Removed, e.NewPath)
		}
	}
	return t
}

// ID implements Tree.
func (t *Edited) ID() string {
	h := sha256.New()
	if t.Base != nil {
		fmt.Fprintf(h, "%s\x00", t.Base.ID())
	}
	for _, path := range slices.Sorted(maps.Keys(t.Written)) {
		fmt.Fprintf(h, "+%s\x00%s\x00", path, Hash(t.Written[path]))
	}
	for _, path := range slices.Sorted(maps.Keys(t.Removed)) {
		fmt.Fprintf(h, "-%s\x00", path)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Files implements Tree.
func (t *Edited) Files() ([]File, error) {
	var files []File
	if t.Base != nil {
		base, err := t.Base.Files()
		if err != nil {
			return nil, err
		}
		for _, f := range base {
			if _, written := t.Written[f.Path]; !written && !t.Removed[f.Path] {
				files = append(files, f)
			}
		}
	}
	for path, content := range t.Written {
		files = append(files, File{path, Hash(content)})
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

// Read implements Tree.
func (t *Edited) Read(paths []string, each func(string, []byte) error) error {
	next := 0
	// writtenUpTo keeps the caller's order while the base is read in one batch.
	writtenUpTo := func(stop string) error {
		for ; next < len(paths) && paths[next] != stop; next++ {
			if content, ok := t.Written[paths[next]]; ok {
				if err := each(paths[next], content); err != nil {
					return err
				}
			}
		}
		next++
		return nil
	}
	fromBase := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, written := t.Written[path]
		return written || t.Removed[path]
	})
	if t.Base != nil && len(fromBase) > 0 {
		err := t.Base.Read(fromBase, func(path string, content []byte) error {
			if err := writtenUpTo(path); err != nil {
				return err
			}
			return each(path, content)
		})
		if err != nil {
			return err
		}
	}
	return writtenUpTo("")
}

// ReadAll returns the content of those paths that exist.
func ReadAll(t Tree, paths ...string) (map[string][]byte, error) {
	files := make(map[string][]byte, len(paths))
	err := t.Read(paths, func(path string, content []byte) error {
		files[path] = content
		return nil
	})
	return files, err
}
