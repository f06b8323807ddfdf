package quarantine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// clearTheWay keeps the occupants, and only then removes them.
func (r *restore) clearTheWay() error {
	if len(r.displaced.Paths)+len(r.displaced.Git) == 0 {
		return nil
	}
	r.displaced.Action, r.displaced.Command = Displaced, "restore "+r.report.ID
	plan, err := r.Survey(r.displaced)
	if err != nil {
		return err
	}
	kept, err := r.keep(plan, time.Time{})
	if err != nil {
		return fmt.Errorf("what is in the way could not be kept: %w", err)
	}
	r.report.Displaced = kept.ID
	if len(r.displaced.Paths) == 0 {
		return nil
	}
	left, err := r.Remove(&Transaction{Contents: Contents{Entries: kept.under(r.displaced.Paths)}})
	if err == nil && len(left) > 0 {
		return fmt.Errorf("%s could not be moved out of the way", left[0])
	}
	return err
}

// place makes one entry under a temporary name and renames it, so that a path never holds half a file.
func (r *restore) place(e Entry, placed map[Path]string) error {
	path := string(e.Path)
	if blocker := blockerOf(path); blocker != "" { // only a move of HEAD can have put it there, so it is committed
		if err := os.Remove(blocker); err != nil {
			return err
		}
	}
	if e.Mode.IsDir() {
		if err := os.MkdirAll(path, 0o755); err != nil || sameMode(e) && e.Mode&0o700 == 0o700 {
			return err
		}
		return os.Chmod(path, e.Mode|0o700)
	}
	group := e.SameAs
	if group == "" {
		group = e.Path
	}
	if sameMode(e) && e.InPlace() {
		placed[group] = path
		return nil
	}
	temporary := filepath.Join(filepath.Dir(path), ".bizguard-restoring")
	_ = os.Remove(temporary) // left by a restore that was killed
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	err := r.make(temporary, e, placed[group])
	if err == nil {
		err = errors.Join(setAttributes(temporary, e), r.checkpoint())
	}
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	placed[group] = path
	return err
}

func (r *restore) make(path string, e Entry, twin string) error {
	switch {
	case e.Mode&fs.ModeSymlink != 0:
		return os.Symlink(string(e.Target), path)
	case e.Mode&fs.ModeNamedPipe != 0:
		return syscall.Mkfifo(path, 0o600)
	case twin != "" && os.Link(twin, path) == nil:
		return nil
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(copyFile(file, r.objectPath(e.Hash)), file.Close())
}

func setAttributes(path string, e Entry) error {
	_ = os.Lchown(path, e.Owner[0], e.Owner[1]) // only root may give a file away
	if e.Mode&fs.ModeSymlink != 0 {
		return nil
	}
	_ = os.Chtimes(path, time.Time{}, time.Unix(0, e.ModTime)) // a folder that stayed may be another user's
	if info, err := os.Lstat(path); err == nil && info.Mode() == e.Mode {
		return nil
	}
	return os.Chmod(path, e.Mode)
}
