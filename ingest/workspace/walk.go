package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bizguard/ingest/source"
	"bizguard/internal/home"
)

// A diskFile is an entry of the work tree.
type diskFile struct {
	entry
	stamp stamp
	// lfHash is the file's id with CRLF turned into LF, if that differs.
	lfHash string
	// committed is the place, counted from 1, of the entry of HEAD that has its path, or else 0.
	committed int
}

// A walker lists folders of the workspace without following links.
type walker struct {
	w *Workspace
	// own holds BizGuard's folders, in case they lie in the workspace.
	own   map[string]bool
	cache *statCache
	count int
	// room holds the files that list returned last.
	room    []diskFile
	folders openFolders
}

func (w *Workspace) newWalker(cache *statCache) *walker {
	walk := &walker{w: w, cache: cache, own: map[string]bool{}}
	for _, folder := range []func() (string, error){home.Cache, home.State} {
		if dir, err := folder(); err == nil {
			if relative, err := filepath.Rel(w.Root, dir); err == nil {
				walk.own[filepath.ToSlash(relative)] = true
			}
		}
	}
	return walk
}

// list returns a folder's files and links, not yet hashed, and its folders other than repositories
// of the workspace. What has just vanished is left out. The next call overwrites the files.
func (k *walker) list(dir string) (files []diskFile, dirs []string, err error) {
	files, dirs, err = k.folders.read(k.w.Root, dir, k.cache, k.room[:0])
	if k.room = files; err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, unreadable(dir, err)
	}
	git := join(dir, ".git")
	files = slices.DeleteFunc(files, func(f diskFile) bool { return f.path == git })
	dirs = slices.DeleteFunc(dirs, func(path string) bool { return path == git || k.own[path] || k.w.at(path) != nil })
	if k.count += len(files); k.count > MaxFiles {
		return nil, nil, tooManyFiles()
	}
	return files, dirs, nil
}

func gitMode(mode fs.FileMode) string {
	switch {
	case mode&fs.ModeSymlink != 0:
		return modeSymlink
	case mode&0o100 != 0:
		return modeExecutable
	}
	return modeRegular
}

// looseFiles lists the files that are in no repository: all those of a plain folder.
func (w *Workspace) looseFiles() ([]entry, error) {
	if w.Kind == GitRepository {
		return nil, nil
	}
	walk := w.newWalker(openStatCache(w.Root, "loose"))
	defer walk.folders.close()
	var files []diskFile
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		found, dirs, err := walk.list(queue[0])
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
		for _, dir := range dirs {
			if !isOutput(w.Root, dir) && (!strings.Contains("/"+dir, "/.") || gitDir(w.abs(dir)) == "") {
				queue = append(queue, dir)
			}
		}
	}
	files, err := w.hashFiles(files, walk.cache)
	entries := make([]entry, len(files))
	for i, f := range files {
		entries[i] = f.entry
	}
	sortEntries(entries)
	return entries, err
}

// hashFiles fills in the files' ids, and drops those that have vanished.
func (w *Workspace) hashFiles(files []diskFile, cache *statCache) ([]diskFile, error) {
	kept := files[:0]
	for _, f := range files {
		var err error
		if f.mode == modeSubmodule {
			kept = append(kept, f)
			continue
		}
		if !cache.fill(&f) {
			if f.mode == modeSymlink {
				var target string
				target, err = os.Readlink(w.abs(f.path))
				f.hash = source.Hash([]byte(filepath.ToSlash(target)))
			} else {
				f.hash, f.lfHash, err = hashFile(w.abs(f.path))
			}
		}
		if err == nil {
			kept = append(kept, f)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, unreadable(f.path, err)
		}
	}
	cache.save(kept)
	return kept, nil
}
