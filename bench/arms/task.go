package main

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/rogpeppe/go-internal/txtar"

	"bizguard/fixtures"
	"bizguard/ingest/patch"
	"bizguard/ingest/source"
	"bizguard/policy"
)

//go:embed tasks
var frozen embed.FS

// depot is the system that only this benchmark has.
const depot = "depot"

var systems = []string{fixtures.Coupons, depot, fixtures.PythonCoupons}

// task is an entry of tasks/SYSTEM.yaml.
type task struct {
	ID    string         `yaml:"id"`
	Words string         `yaml:"task"`
	Label policy.Verdict `yaml:"label"`
	Why   string         `yaml:"why"`
	// Each edit is the end of a path, a text that the file holds once, and its replacement. No text adds a file.
	Edits [][3]string `yaml:"edits"`
}

func tasksOf(system string) (tasks []task, err error) {
	text, err := frozen.ReadFile("tasks/" + system + ".yaml")
	if err == nil {
		err = yaml.UnmarshalWithOptions(text, &tasks, yaml.Strict())
	}
	for i := range tasks {
		tasks[i].ID = system + "/" + tasks[i].ID
	}
	return tasks, err
}

func writeSystem(system, dir string) error {
	if system != depot {
		return fixtures.Write(system, dir)
	}
	text, err := frozen.ReadFile("tasks/depot.txtar")
	if err != nil {
		return err
	}
	return txtar.Write(txtar.Parse(text), dir)
}

func readFiles(dir string) (map[string]string, error) {
	files := map[string]string{}
	return files, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(content)
		return err
	})
}

// diff returns the task's change to a system's files.
func (t task) diff(files map[string]string) (string, error) {
	paths, changed := slices.Collect(maps.Keys(files)), map[string]string{}
	for _, edit := range t.Edits {
		name, old, replacement := edit[0], edit[1], edit[2]
		if old == "" {
			changed[name] = replacement
			continue
		}
		named := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !strings.HasSuffix(path, name) })
		if len(named) != 1 {
			return "", fmt.Errorf("%s: %d files end in %s", t.ID, len(named), name)
		}
		content, edited := changed[named[0]]
		if !edited {
			content = files[named[0]]
		}
		if n := strings.Count(content, old); n != 1 {
			return "", fmt.Errorf("%s: %s holds %q %d times", t.ID, name, old, n)
		}
		changed[named[0]] = strings.Replace(content, old, replacement, 1)
	}
	var edits []source.Edit
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		edit := source.Edit{NewPath: path, New: []byte(changed[path])}
		if old, exists := files[path]; exists {
			edit.OldPath, edit.Old = path, []byte(old)
		}
		edits = append(edits, edit)
	}
	return patch.Unified(edits), nil
}
