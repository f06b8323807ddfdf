// Package cleanup finds what takes up space and can be made again, measures it, and removes it
// by a plan that a person has seen. Finding and measuring are bounded, and change nothing.
package cleanup

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"bizguard/guard"
	"bizguard/guard/internal/paths"
)

// Bounds end a walk. Zero means the default.
type Bounds struct {
	Entries int
	Time    time.Duration
}

// budget is what is left of Bounds.
type budget struct {
	entries  int
	deadline time.Time
}

func (b Bounds) start() *budget {
	if b.Entries <= 0 {
		b.Entries = 500_000
	}
	if b.Time <= 0 {
		b.Time = 10 * time.Second
	}
	return &budget{b.Entries, time.Now().Add(b.Time)}
}

func (b *budget) spend() bool {
	b.entries--
	return b.entries >= 0 && time.Now().Before(b.deadline)
}

// Item is a folder or file that could go.
type Item struct {
	Path string `json:"path"`
	// Kind is "build-output", "cache", or "other" for a scope that is not known to be replaceable.
	Kind string `json:"kind"`
	// Bytes and Files are null unless everything in it was measured.
	Bytes *int64 `json:"bytes"`
	Files *int   `json:"files"`
	// AtLeast is what a measurement had seen when it was cut short.
	AtLeast int64 `json:"at_least_bytes,omitempty"`
	// Fingerprint covers the name, mode, size and time of everything in it.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Report lists items.
type Report struct {
	Items []Item `json:"items"`
	// Complete is false if a bound was reached or a folder could not be read.
	Complete bool `json:"complete"`
}

func caches(g *guard.Guard) []string {
	var present []string
	for _, dir := range []string{
		".m2/repository", ".gradle/caches", ".npm/_cacache", ".cache/pip", ".cache/uv", ".cache/go-build", ".cache/yarn", ".cargo/registry",
		"Library/Caches/pip", "Library/Caches/go-build", "Library/Caches/Yarn",
	} {
		if path := filepath.Join(g.Home, dir); g.Home != "" && paths.IsDir(path) {
			present = append(present, path)
		}
	}
	return present
}

// Discover lists the workspace's build output and the package caches in the home folder, without sizes.
func Discover(g *guard.Guard, bounds Bounds) Report {
	report, left := Report{Items: []Item{}, Complete: true}, bounds.start()
	// One level at a time, so that git is asked once for each, and build output is never entered.
	for level := []string{g.Root}; len(level) > 0; {
		var next []string
		for _, dir := range level {
			children, err := os.ReadDir(dir)
			report.Complete = report.Complete && err == nil
			for _, child := range children {
				if !left.spend() {
					report.Complete = false
					break
				}
				if child.IsDir() && child.Name() != ".git" {
					next = append(next, filepath.Join(dir, child.Name()))
				}
			}
		}
		artefacts := guard.Artefacts(slices.DeleteFunc(slices.Clone(next), func(dir string) bool { return !guard.NamedLikeArtefact(filepath.Base(dir)) }))
		level = slices.DeleteFunc(next, func(dir string) bool {
			if artefacts[dir] {
				report.Items = append(report.Items, Item{Path: dir, Kind: "build-output"})
			}
			return artefacts[dir]
		})
	}
	for _, path := range caches(g) {
		report.Items = append(report.Items, Item{Path: path, Kind: "cache"})
	}
	return report
}

// Measure sizes the scopes, following no link.
func Measure(g *guard.Guard, scopes []string, bounds Bounds) (Report, error) {
	report, left := Report{Items: []Item{}, Complete: true}, bounds.start()
	if len(scopes) == 0 || slices.Contains(scopes, "") {
		return report, fmt.Errorf("name the folders to measure; discovery lists some")
	}
	absolute := make([]string, len(scopes))
	for i, scope := range scopes {
		if absolute[i] = g.Abs(scope); !paths.Exists(absolute[i]) {
			return report, fmt.Errorf("%s: there is no such file or folder", scope)
		}
	}
	artefacts, known := guard.Artefacts(absolute), caches(g)
	for _, path := range paths.Outermost(absolute) {
		item := measure(path, left)
		if item.Kind = "other"; artefacts[path] {
			item.Kind = "build-output"
		} else if slices.ContainsFunc(known, func(cache string) bool { return paths.Within(path, cache) }) {
			item.Kind = "cache"
		}
		report.Items, report.Complete = append(report.Items, item), report.Complete && item.Bytes != nil
	}
	return report, nil
}

func measure(root string, left *budget) Item {
	var bytes int64
	files, whole, sum := 0, true, sha256.New()
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if !left.spend() {
			whole = false
			return fs.SkipAll
		}
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err != nil {
			whole = false
			return nil
		}
		if fmt.Fprintf(sum, "%q %d %d %d\n", path, info.Mode(), info.Size(), info.ModTime().UnixNano()); !info.IsDir() {
			files, bytes = files+1, bytes+info.Size()
		}
		return nil
	})
	if !whole {
		return Item{Path: root, AtLeast: bytes}
	}
	return Item{Path: root, Bytes: &bytes, Files: &files, Fingerprint: hex.EncodeToString(sum.Sum(nil))}
}
