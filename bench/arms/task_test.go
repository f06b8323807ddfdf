package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"testing"
)

// A new digest needs its reason in docs/comparison.md.
const frozenDigest = "3dcf17f45dc5acc775c88c9bd8de694b48a8be67464cba1950c85c9ab46d8d2c"

func TestTasksAreFrozen(t *testing.T) {
	names, err := fs.Glob(frozen, "tasks/*")
	if err != nil {
		t.Fatal(err)
	}
	hash := sha256.New()
	for _, name := range names {
		content, _ := frozen.ReadFile(name)
		hash.Write(content)
	}
	if got := fmt.Sprintf("%x", hash.Sum(nil)); got != frozenDigest {
		t.Errorf("the tasks' digest is %s", got)
	}
}

func TestEveryTaskIsANewChange(t *testing.T) {
	seen := map[string]bool{}
	for _, system := range systems {
		dir := t.TempDir()
		if err := writeSystem(system, dir); err != nil {
			t.Fatal(err)
		}
		files, err := readFiles(dir)
		if err != nil {
			t.Fatal(err)
		}
		tasks, err := tasksOf(system)
		if err != nil {
			t.Fatal(err)
		}
		for _, task := range tasks {
			diff, err := task.diff(files)
			if err != nil || diff == "" || seen[diff] || seen[task.ID] || task.Words == "" || task.Why == "" {
				t.Errorf("%s is incomplete or a repeat: %v", task.ID, err)
			}
			seen[diff], seen[task.ID] = true, true
		}
	}
	if len(seen) < 2*100 {
		t.Errorf("only %d tasks", len(seen)/2)
	}
}
