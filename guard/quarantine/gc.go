package quarantine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"bizguard/guard/internal/paths"
)

// grace is how long a transaction is safe from expiry by size, so that a burst cannot flush the store.
const grace = time.Hour

// Expiry is a transaction that a collection drops.
type Expiry struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Reason string    `json:"reason"` // "age" or "size"
}

// Collection is what expiry drops and keeps.
type Collection struct {
	Applied    bool     `json:"applied"`
	Expired    []Expiry `json:"expired"`
	FreedBytes int64    `json:"freed_bytes"`
	Kept       int      `json:"kept"`
	KeptBytes  int64    `json:"kept_bytes"`
	// Damaged manifests stay, and while there is one no object is swept, since it may need any.
	Damaged []string `json:"damaged,omitempty"`
}

// Collect drops transactions past the age limit, and the oldest while the store is past its size.
// Without apply it only says what it would drop.
func (s *Store) Collect(apply bool) (Collection, error) {
	if apply {
		unlock, err := s.lock()
		if err != nil {
			return Collection{}, err
		}
		defer unlock()
	}
	return s.collect(0, apply)
}

func (s *Store) collect(incoming int64, apply bool) (Collection, error) {
	c := Collection{Applied: apply, Expired: []Expiry{}}
	headers, err := s.List()
	if err != nil {
		return c, err
	}
	needed, full := map[string]bool{}, false
	for _, h := range headers {
		t, err := s.Get(h.ID)
		if err != nil {
			c.Damaged = append(c.Damaged, h.ID)
			continue
		}
		objects, added := t.objects(), int64(0)
		for hash, size := range objects {
			if !needed[hash] {
				added += size
			}
		}
		age := s.Now().Sub(h.Time)
		switch full = full || c.KeptBytes+added+incoming > s.Limits.Total; {
		case age > s.Limits.MaxAge:
			c.Expired = append(c.Expired, Expiry{h.ID, h.Time, "age"})
		case full && age > grace && incoming <= s.Limits.Total:
			c.Expired = append(c.Expired, Expiry{h.ID, h.Time, "size"})
		default:
			c.Kept, c.KeptBytes = c.Kept+1, c.KeptBytes+added
			for hash := range objects {
				needed[hash] = true
			}
		}
	}
	if apply && len(c.Expired) > 0 {
		for _, expiry := range c.Expired {
			if err := errors.Join(s.checkpoint(), os.Remove(s.manifestPath(expiry.ID))); err != nil {
				return c, err
			}
		}
		if err := syncPath(filepath.Join(s.Dir, "transactions")); err != nil {
			return c, err
		}
	}
	if len(c.Damaged) == 0 {
		c.FreedBytes, err = s.sweep(needed, apply)
	}
	return c, err
}

func (s *Store) sweep(needed map[string]bool, apply bool) (freed int64, err error) {
	folders, _ := os.ReadDir(filepath.Join(s.Dir, "objects"))
	places := map[string]string{filepath.Join(s.Dir, "tmp"): "tmp"}
	for _, folder := range folders {
		places[filepath.Join(s.Dir, "objects", folder.Name())] = folder.Name()
	}
	for dir, prefix := range places {
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			if needed[prefix+file.Name()] {
				continue
			}
			if info, err := file.Info(); err == nil {
				freed += info.Size()
			}
			if apply {
				err = errors.Join(err, os.Remove(filepath.Join(dir, file.Name())))
			}
		}
	}
	return freed, err
}

// Drop removes one transaction, even a damaged one. The next collection frees its objects.
func (s *Store) Drop(id string) error {
	if !IsID(id) || !paths.Exists(s.manifestPath(id)) {
		return fmt.Errorf("%s: %w", id, ErrNotFound)
	}
	unlock, err := s.lock()
	if err != nil {
		return err
	}
	defer unlock()
	return os.Remove(s.manifestPath(id))
}
