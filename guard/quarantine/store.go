// Package quarantine keeps exact copies of what is about to be destroyed, and puts them back.
//
// A store is a private folder outside the workspace:
//
//	objects/ab/cdef...     file contents and git packs, named by their SHA-256
//	transactions/ID.json   a Header on the first line and a Contents on the second
//
// Objects are synced before the manifest that names them is renamed into place, and nothing is
// removed or replaced before that. So a crash leaves either a whole transaction or none, and at worst
// some objects that the next collection sweeps. One lock serialises writers across processes.
//
// Contents are cloned where the file system can, and else copied. They are never hard-linked: the
// command may not run, or a process may hold the file open, and a later write would change the copy.
//
// Not kept: extended attributes, access control lists, sockets and devices.
package quarantine

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Limits bound what one action may destroy, and how long it is kept.
type Limits struct {
	Bytes     int64         `json:"max_bytes"`
	Files     int           `json:"max_files"`
	PerMinute int           `json:"max_per_minute"`
	MaxAge    time.Duration `json:"max_age_ns"`
	Total     int64         `json:"max_total_bytes"`
}

// DefaultLimits allow what can be copied well within a hook's time.
var DefaultLimits = Limits{Bytes: 1 << 30, Files: 50_000, PerMinute: 120, MaxAge: 30 * 24 * time.Hour, Total: 10 << 30}

// ErrOverBudget wraps every refusal by a limit.
var ErrOverBudget = errors.New("over budget")

// ErrNotFound means that no transaction has that id or holds that path.
var ErrNotFound = errors.New("not in the quarantine")

// Store is the quarantine of one workspace. Its folder is made on the first write.
type Store struct {
	Dir    string
	Limits Limits
	Now    func() time.Time
	// checkpoint runs between the steps that change the disk, where tests inject faults.
	checkpoint func() error
}

// New returns the store in dir.
func New(dir string, limits Limits) *Store {
	return &Store{Dir: dir, Limits: limits, Now: time.Now, checkpoint: func() error { return nil }}
}

func (s *Store) objectPath(hash string) string {
	return filepath.Join(s.Dir, "objects", hash[:2], hash[2:])
}

func (s *Store) manifestPath(id string) string {
	return filepath.Join(s.Dir, "transactions", id+".json")
}

// lock waits for the other writers, but not so long that a host gives up on its hook.
func (s *Store) lock() (unlock func(), err error) {
	const patience = 20 * time.Second
	for _, sub := range []string{"objects", "transactions", "tmp"} {
		if err := os.MkdirAll(filepath.Join(s.Dir, sub), 0o700); err != nil {
			return nil, err
		}
	}
	if err := os.Chmod(s.Dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(s.Dir, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for start := time.Now(); ; time.Sleep(3 * time.Millisecond) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return func() { file.Close() }, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) && !errors.Is(err, syscall.EINTR) || time.Since(start) > patience {
			file.Close()
			return nil, fmt.Errorf("the quarantine is held by another process: %w", err)
		}
	}
}

// List returns every transaction's header, newest first. One that cannot be read is listed as Damaged.
func (s *Store) List() ([]Header, error) {
	files, err := os.ReadDir(filepath.Join(s.Dir, "transactions"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	headers := []Header{}
	for _, file := range files {
		id, ok := strings.CutSuffix(file.Name(), ".json")
		if !ok {
			continue
		}
		t, err := s.read(id, false)
		if err == nil {
			headers = append(headers, t.Header)
		} else if !errors.Is(err, ErrNotFound) {
			headers = append(headers, Header{ID: id, Damaged: err.Error()})
		}
	}
	slices.SortFunc(headers, func(a, b Header) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.ID, a.ID)) })
	return headers, nil
}

// Get returns a whole transaction.
func (s *Store) Get(id string) (*Transaction, error) { return s.read(id, true) }

func (s *Store) read(id string, whole bool) (*Transaction, error) {
	if !IsID(id) {
		return nil, fmt.Errorf("%s: %w", id, ErrNotFound)
	}
	file, err := os.Open(s.manifestPath(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", id, ErrNotFound)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	t, decoder := &Transaction{}, json.NewDecoder(bufio.NewReader(file))
	if err = decoder.Decode(&t.Header); err == nil && t.Format != format {
		err = fmt.Errorf("format %d is not known to this version", t.Format)
	}
	if err == nil && whole {
		if err = decoder.Decode(&t.Contents); err == nil && t.digest() != t.Digest {
			err = errors.New("it does not match its checksum")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the manifest %s cannot be read: %w", file.Name(), err)
	}
	return t, nil
}

// Last returns the newest transaction that was not made by a restore.
func (s *Store) Last() (*Transaction, error) {
	headers, err := s.List()
	if err != nil {
		return nil, err
	}
	for _, h := range headers {
		if h.Action != Displaced {
			return s.Get(h.ID)
		}
	}
	return nil, errors.New("nothing has been kept for this workspace")
}

// Holding returns the newest transaction that kept path, or something in it, because it was at
// risk; failing that, the newest that holds it at all.
func (s *Store) Holding(path string) (*Transaction, error) {
	headers, err := s.List()
	if err != nil {
		return nil, err
	}
	var fallback *Transaction
	for _, h := range headers {
		t, err := s.Get(h.ID)
		if err != nil {
			continue
		}
		entries := t.under([]string{path})
		if h.Action != Displaced && slices.ContainsFunc(entries, func(e Entry) bool { return !e.Bystander }) {
			return t, nil
		}
		if fallback == nil && len(entries) > 0 {
			fallback = t
		}
	}
	if fallback == nil {
		return nil, fmt.Errorf("%s: %w", path, ErrNotFound)
	}
	return fallback, nil
}

// Intact reports whether an entry can be restored, reading all of its content.
func (s *Store) Intact(e Entry) bool { return e.Hash == "" || s.has(e.Hash) }

func (s *Store) has(hash string) bool {
	actual, _, err := hashFile(s.objectPath(hash))
	return err == nil && actual == hash
}
