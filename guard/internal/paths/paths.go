// Package paths compares and resolves absolute paths as the kernel would.
package paths

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Within reports whether path is dir or lies below it.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir == "/")
}

// Exists reports whether anything, even a dangling link, is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsDir follows links.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Inode identifies a file, and reports whether it is a plain one with several names.
func Inode(info os.FileInfo) (id [2]uint64, shared bool) {
	stat := info.Sys().(*syscall.Stat_t)
	return [2]uint64{uint64(stat.Dev), stat.Ino}, info.Mode().IsRegular() && stat.Nlink > 1 //nolint:unconvert // narrower on macOS
}

// Join is filepath.Join without the cleaning that would misread "link/..".
func Join(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return strings.TrimSuffix(dir, "/") + "/" + path
}

// Real resolves every link in an absolute path, whose end need not exist.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	if dir == "" {
		return filepath.Clean(path)
	}
	return filepath.Join(Real(dir), name)
}

// Entry resolves every link but the last: it names what rm would remove.
func Entry(path string) string {
	dir, name := filepath.Split(path)
	return filepath.Join(Real(dir), name)
}

// Outermost returns the paths, sorted, without those that lie in another.
func Outermost(all []string) []string {
	set := make(map[string]bool, len(all))
	for _, path := range all {
		set[path] = true
	}
	var outer []string
	for path := range set {
		if path == "/" || !Covered(filepath.Dir(path), set) {
			outer = append(outer, path)
		}
	}
	slices.Sort(outer)
	return outer
}

// Covered reports whether path, or a folder above it, is in set.
func Covered(path string, set map[string]bool) bool {
	for !set[path] {
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
	return true
}
