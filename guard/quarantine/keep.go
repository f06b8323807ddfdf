package quarantine

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// Keep copies what a plan lists and returns the durable transaction. The originals are untouched.
// If the newest transaction holds just the same, as when a host calls its hook twice, that one is returned.
// A deadline that is not zero ends the copying with an error.
func (s *Store) Keep(p *Plan, deadline time.Time) (*Transaction, error) {
	unlock, err := s.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	return s.keep(p, deadline)
}

func (s *Store) keep(p *Plan, deadline time.Time) (*Transaction, error) {
	headers, err := s.List()
	if err != nil {
		return nil, err
	}
	if p.Action != Displaced { // a restore is never refused for its rate or size
		if err := s.makeRoom(headers, p.Bytes); err != nil {
			return nil, err
		}
	}
	w := &writer{Store: s, deadline: deadline, unsynced: map[string]bool{}}
	t, err := w.copyAll(p)
	if err == nil && len(headers) > 0 && isRepeat(headers[0], t.Header) {
		if _, err := s.Get(headers[0].ID); err == nil {
			t.Header = headers[0]
			return t, w.sync()
		}
	}
	if err == nil {
		err = w.commit(t)
	}
	if err != nil {
		_, _ = s.collect(0, true) // give a full disk its space back
		return nil, err
	}
	return t, nil
}

func isRepeat(earlier, h Header) bool {
	return earlier.Digest == h.Digest && earlier.Action == h.Action && earlier.Key == h.Key && h.Time.Sub(earlier.Time) < time.Minute
}

func (s *Store) makeRoom(headers []Header, incoming int64) error {
	recent, total, stale := 0, incoming, false
	for _, h := range headers {
		age := s.Now().Sub(h.Time)
		if age >= 0 && age < time.Minute && h.Action != Displaced {
			recent++
		}
		total, stale = total+h.Bytes, stale || h.Damaged == "" && age > s.Limits.MaxAge
	}
	if recent >= s.Limits.PerMinute {
		return fmt.Errorf("%w: more than %d destructive actions in a minute", ErrOverBudget, s.Limits.PerMinute)
	}
	if !stale && total <= s.Limits.Total {
		return nil
	}
	collection, err := s.collect(incoming, true)
	if err == nil && collection.KeptBytes+incoming > s.Limits.Total {
		return fmt.Errorf("%w: the quarantine would pass %s with what was kept in the last hour", ErrOverBudget, Size(s.Limits.Total))
	}
	return err
}

// writer adds the objects of one transaction.
type writer struct {
	*Store
	deadline time.Time
	unsynced map[string]bool
}

func (w *writer) copyAll(p *Plan) (*Transaction, error) {
	t := &Transaction{Header: p.Header, Contents: Contents{Repositories: slices.Clone(p.Repositories), Skipped: p.Skipped}}
	t.Bytes = 0
	for _, e := range p.Entries {
		if e.Mode.IsRegular() {
			var err error
			if e.Hash, e.Size, err = w.putFile(string(e.Path)); errors.Is(err, errVanished) {
				continue
			} else if e.Bystander && errors.Is(err, fs.ErrPermission) {
				t.Skipped = append(t.Skipped, e.Path)
				continue
			} else if err != nil {
				return nil, err
			}
		}
		t.Entries, t.Bytes = append(t.Entries, e), t.Bytes+e.Size
	}
	for i := range t.Repositories {
		if err := w.putPack(&t.Repositories[i]); err != nil {
			return nil, err
		}
		t.Bytes += t.Repositories[i].PackSize
	}
	t.Time, t.Files, t.Digest = w.Now().UTC(), len(t.Entries), t.digest()
	return t, nil
}

var errVanished = errors.New("the file is gone already")

func (w *writer) putFile(path string) (hash string, size int64, err error) {
	if !w.deadline.IsZero() && time.Now().After(w.deadline) {
		return "", 0, fmt.Errorf("%w: too much to copy in the time that a hook has", ErrOverBudget)
	}
	if hash, size, err = hashFile(path); errors.Is(err, fs.ErrNotExist) {
		return "", 0, errVanished
	} else if err != nil {
		return "", 0, err
	}
	if w.has(hash) {
		w.unsynced[w.objectPath(hash)] = true // its writer may have been killed before it synced
		return hash, size, nil
	}
	return w.put(func(object *os.File) error { return copyFile(object, path) })
}

// put stores what fill writes, under the hash of what was really written.
func (w *writer) put(fill func(*os.File) error) (hash string, size int64, err error) {
	file, err := os.CreateTemp(filepath.Join(w.Dir, "tmp"), "object")
	if err != nil {
		return "", 0, err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(w.checkpoint(), fill(file), file.Close()); err != nil {
		return "", 0, err
	}
	if hash, size, err = hashFile(file.Name()); err != nil || w.has(hash) {
		return hash, size, err
	}
	path := w.objectPath(hash)
	if err := errors.Join(w.checkpoint(), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return "", 0, err
	}
	w.unsynced[path] = true
	return hash, size, os.Rename(file.Name(), path)
}

func (w *writer) sync() error {
	const many = 64
	if len(w.unsynced) > many && syncFileSystem(w.Dir) == nil {
		return nil
	}
	folders := map[string]bool{filepath.Join(w.Dir, "objects"): true, w.Dir: true, filepath.Dir(w.Dir): true}
	for path := range w.unsynced {
		folders[filepath.Dir(path)] = true
		if err := syncPath(path); err != nil {
			return err
		}
	}
	for folder := range folders {
		if err := syncPath(folder); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) commit(t *Transaction) error {
	if err := errors.Join(w.checkpoint(), w.sync()); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Join(w.Dir, "tmp"), "manifest")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	encoder := json.NewEncoder(file)
	if err := errors.Join(encoder.Encode(t.Header), w.checkpoint(), encoder.Encode(t.Contents), file.Sync(), file.Close(), w.checkpoint()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), w.manifestPath(t.ID)); err != nil {
		return err
	}
	return syncPath(filepath.Dir(w.manifestPath(t.ID)))
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// openRegular neither follows a link nor waits on a pipe that has taken a file's place.
func openRegular(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
}

func hashFile(path string) (hash string, size int64, err error) {
	file, err := openRegular(path)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	sum := sha256.New()
	size, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), size, err
}

// copyFile uses copy_file_range on Linux, which clones on the file systems that can.
func copyFile(to *os.File, path string) error {
	from, err := openRegular(path)
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.Copy(to, from)
	return err
}

// Remove deletes from their places the entries that a transaction holds, and returns the paths that it
// had to leave: files changed since they were kept, and folders with something new in them.
func (s *Store) Remove(t *Transaction) (left []string, err error) {
	for _, e := range t.Entries {
		if e.Mode.IsDir() && e.Mode.Perm()&0o300 != 0o300 && sameKind(e) {
			_ = os.Chmod(string(e.Path), e.Mode|0o700) // if this fails, so does the removal below
		}
	}
	for _, e := range slices.Backward(t.Entries) {
		if err := s.checkpoint(); err != nil {
			return left, err
		}
		path := string(e.Path)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if !e.InPlace() || os.Remove(path) != nil {
			left = append(left, path)
		}
	}
	return left, nil
}
