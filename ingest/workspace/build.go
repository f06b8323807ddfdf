package workspace

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// isOutput reports whether a folder that git says nothing about holds only what tools put there.
// Below a source root, "build" or "target" is a package like any other.
func isOutput(root, dir string) bool {
	switch path.Base(dir) {
	case "node_modules", "__pycache__", ".gradle", ".idea", ".venv", ".hg", ".svn":
		return true
	case "target", "build", "out", "bin":
		parent := filepath.Join(root, filepath.FromSlash(path.Dir(dir)))
		return slices.ContainsFunc([]string{"pom.xml", "build.gradle", "build.gradle.kts", "package.json", "src"}, func(name string) bool {
			return exists(filepath.Join(parent, name))
		}) && !exists(filepath.Join(root, dir, "pom.xml")) && !exists(filepath.Join(root, dir, "src", "main"))
	}
	return false
}

// mayHoldSource reports whether a git-ignored folder is worth looking into.
func mayHoldSource(dir string) bool {
	_, ok := belowSourceRoot(dir)
	return ok || isGovernance(dir)
}

// counts reports whether a git-ignored file is part of the system all the same: the build would
// compile or package it, or it governs the workspace.
func counts(file string) bool {
	name := path.Base(file)
	if strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") {
		return false
	}
	if isGovernance(file) {
		return true
	}
	below, ok := belowSourceRoot(path.Dir(file))
	switch path.Ext(name) {
	case ".java", ".kt", ".groovy", ".scala", ".proto", ".avsc", ".py":
		return ok
	case ".class", ".log", ".orig", ".rej", ".bak", ".swp", ".tmp", ".iml":
		return false
	}
	return ok && len(below) >= 2 && below[1] == "resources"
}

func isGovernance(path string) bool { return strings.Contains("/"+path+"/", "/.bizguard/") }

// belowSourceRoot returns the folders that follow the first "src" of a path that is not in build output.
func belowSourceRoot(dir string) ([]string, bool) {
	parts := strings.Split(dir, "/")
	src := slices.Index(parts, "src")
	if src < 0 || slices.Contains(parts, "node_modules") || slices.Contains(parts, "__pycache__") {
		return nil, false
	}
	below := parts[src+1:]
	outside := parts
	if len(below) >= 2 && slices.Contains([]string{"java", "kotlin", "groovy", "scala", "resources", "proto", "avro"}, below[1]) {
		outside = parts[:src]
	}
	return below, !slices.ContainsFunc(outside, func(part string) bool {
		return part == "target" || part == "build" || part == "dist" || strings.HasPrefix(part, ".")
	})
}
