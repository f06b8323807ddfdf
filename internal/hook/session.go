package hook

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bizguard/ingest/workspace"
	"bizguard/internal/home"
)

// session is the folder in which the hook remembers one agent's session. Hooks run side by side, so each fact is a file.
type session string

const (
	// coverFile, one for each repository, holds the root of the workspace that it is judged in.
	coverFile = "cover-"
	// markFile holds a workspace as it was when the session first met it.
	markFile = "mark-"
	toldFile = "told-"
	noteFile = "note-"

	sessionLife = 30 * 24 * time.Hour
)

func sessionOf(host, id string) (session, error) {
	state, err := home.State()
	return session(filepath.Join(state, "sessions", host+"-"+digest(id))), err
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

func (s session) path(name string) string { return filepath.Join(string(s), name) }

// create writes a file whole, unless it exists.
func (s session) create(name string, content []byte) error {
	temporary := s.path("." + rand.Text())
	defer os.Remove(temporary)
	if err := errors.Join(os.MkdirAll(string(s), 0o700), os.WriteFile(temporary, content, 0o600)); err != nil {
		return err
	}
	return os.Link(temporary, s.path(name))
}

func (s session) list(prefix string) (files []string) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			files = append(files, s.path(entry.Name()))
		}
	}
	return files
}

// first reports whether this is the first time for something. If that cannot be remembered, every time is.
func (s session) first(what ...string) bool {
	return !errors.Is(s.create(toldFile+digest(strings.Join(what, "\x00")), nil), fs.ErrExist)
}

// hold keeps a message until the host can pass it on.
func (s session) hold(note string) error {
	return s.create(fmt.Sprintf("%s%x", noteFile, time.Now().UnixNano()), []byte(note))
}

func (s session) takeNotes() (notes []string) {
	for _, file := range s.list(noteFile) {
		if note, err := os.ReadFile(file); err == nil && os.Remove(file) == nil {
			notes = append(notes, string(note))
		}
	}
	return notes
}

// beginning is a workspace when the session first met it.
type beginning struct {
	Root string `json:"root"`
	// Plain is set for a folder without git, whose past is not known.
	Plain bool           `json:"plain"`
	Mark  workspace.Mark `json:"mark"`
	// Failure says why there is no Mark.
	Failure string `json:"failure,omitempty"`
}

// rootOf returns the workspace in which a repository, or a folder outside any, is judged, if the session has met it.
func (s session) rootOf(top string) (string, bool) {
	root, err := os.ReadFile(s.path(coverFile + digest(top)))
	return string(root), err == nil
}

// begin remembers a workspace as it is now.
func (s session) begin(root string) error {
	w, err := workspace.Open(root)
	if err != nil {
		return err
	}
	b := beginning{Root: w.Root, Plain: w.Kind == workspace.PlainFolder}
	if !b.Plain {
		if b.Mark, err = w.Mark(); err != nil {
			b.Failure = err.Error()
		}
	}
	encoded, err := json.Marshal(b)
	if err == nil {
		err = s.create(markFile+digest(w.Root), encoded)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// Where one exists already, that workspace stays the repository's.
	_ = s.create(coverFile+digest(root), []byte(w.Root))
	for _, repository := range w.Repositories {
		_ = s.create(coverFile+digest(filepath.Join(w.Root, repository.Dir)), []byte(w.Root))
	}
	return nil
}

func (s session) beginnings() (all []beginning, err error) {
	for _, file := range s.list(markFile) {
		var b beginning
		content, err := os.ReadFile(file)
		if err = errors.Join(err, json.Unmarshal(content, &b)); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		all = append(all, b)
	}
	return all, nil
}

// expireOthers removes the sessions that have long been idle.
func (s session) expireOthers() {
	for _, other := range session(filepath.Dir(string(s))).list("") {
		if info, err := os.Stat(other); err == nil && other != string(s) && time.Since(info.ModTime()) > sessionLife {
			_ = os.RemoveAll(other)
		}
	}
}
