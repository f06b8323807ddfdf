package quarantine

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"bizguard/guard/internal/paths"
)

const format = 1

// Action says why a transaction was made.
type Action string

const (
	Relocated   Action = "relocate"  // before a command that deletes
	Snapshotted Action = "snapshot"  // before a command that overwrites
	Precaution  Action = "unsaved"   // before a command whose targets are not known
	Deleted     Action = "delete"    // moved here by an explicit delete
	Displaced   Action = "displaced" // was in the way of a restore
)

// Header is what a list shows of a transaction.
type Header struct {
	Format  int       `json:"format"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Action  Action    `json:"action"`
	Command string    `json:"command,omitempty"`
	// Targets is the first few paths and repositories asked for.
	Targets []string `json:"targets"`
	// Key is the caller's name for the request, by which a retry finds it.
	Key     string `json:"key,omitempty"`
	Files   int    `json:"files"`
	Bytes   int64  `json:"bytes"`
	Digest  string `json:"digest"`
	Damaged string `json:"damaged,omitempty"`
}

// Contents is what a transaction holds.
type Contents struct {
	// Entries has each folder before what is in it.
	Entries      []Entry      `json:"entries"`
	Repositories []Repository `json:"repositories,omitempty"`
	// Skipped is build output, and bystanders past their share of the budget.
	Skipped []Path `json:"skipped,omitempty"`
}

// Transaction is one restore point.
type Transaction struct {
	Header
	Contents
}

// Entry is one file, folder, link or pipe.
type Entry struct {
	Path    Path        `json:"path"`
	Mode    fs.FileMode `json:"mode"`
	Owner   [2]int      `json:"owner"`
	ModTime int64       `json:"mtime_ns"`
	Size    int64       `json:"size,omitempty"`
	Hash    string      `json:"sha256,omitempty"`
	// Target is where a symbolic link points.
	Target Path `json:"target,omitempty"`
	// SameAs is an earlier entry of which this one is a hard link.
	SameAs Path `json:"same_as,omitempty"`
	// Bystander marks what was kept though not at risk. Unless it is asked for by path, a restore only brings it back if it is missing.
	Bystander bool `json:"bystander,omitempty"`
}

// Path survives JSON even if it is not UTF-8, as a file name need not be.
type Path string

type rawPath struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (p Path) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(p)) {
		return json.Marshal(string(p))
	}
	return json.Marshal(rawPath{[]byte(p)})
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Path) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(p))
	}
	var raw rawPath
	err := json.Unmarshal(data, &raw)
	*p = Path(raw.Base64)
	return err
}

// digest is stored, so a field added to Contents must be omitted when it is empty.
func (c Contents) digest() string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(c) // plain data
	return hex.EncodeToString(sum.Sum(nil))
}

// under returns the entries at or below the paths, or all if there are none.
func (c Contents) under(only []string) []Entry {
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e Entry) bool { return !selected(string(e.Path), only) })
}

func selected(path string, only []string) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(dir string) bool { return paths.Within(path, dir) })
}

// objects returns the size of each object that the contents need.
func (c Contents) objects() map[string]int64 {
	sizes := map[string]int64{}
	for _, e := range c.Entries {
		sizes[e.Hash] = e.Size
	}
	for _, r := range c.Repositories {
		sizes[r.Pack] = r.PackSize
	}
	delete(sizes, "")
	return sizes
}

const idTime = "20060102-150405-"

func newID(now time.Time) string { return now.UTC().Format(idTime) + strings.ToLower(rand.Text()[:6]) }

// IsID reports whether text has the shape of a transaction's id.
func IsID(text string) bool {
	if len(text) != len(idTime)+6 || strings.ContainsAny(text, "/.") {
		return false
	}
	_, err := time.Parse(idTime, text[:len(idTime)])
	return err == nil
}
