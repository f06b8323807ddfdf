// Package atomicfile replaces a file in one step: a reader finds the old content or the new, never a part.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write is for what users own: the content is on the disk before it takes the file's place.
func Write(path string, content []byte, mode fs.FileMode) error {
	return replace(path, func(next *os.File) error { return errors.Join(next.Chmod(mode), next.Sync()) }, content)
}

// WriteCache writes a private file and does not wait for the disk, so its reader must notice damage after a crash.
func WriteCache(path string, pieces ...[]byte) error {
	return replace(path, func(*os.File) error { return nil }, pieces...)
}

func replace(path string, finish func(*os.File) error, pieces ...[]byte) error {
	next, err := os.CreateTemp(filepath.Dir(path), ".bizguard-*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(next.Name())
	for _, piece := range pieces {
		_, failed := next.Write(piece)
		err = errors.Join(err, failed)
	}
	if err = errors.Join(err, finish(next), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}
