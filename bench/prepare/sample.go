package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"bizguard/ingest/link"
	"bizguard/query/knowledge/lexical"
)

const maxChanged, minWords = 20, 3

type commit struct {
	id, message string
	changed     []string
}

// rank returns the position, from one, of the first file that the commit changed, or zero.
func (c commit) rank(files []string) int {
	return 1 + slices.IndexFunc(files, func(file string) bool { return slices.Contains(c.changed, file) })
}

// sample returns the newest commits that could be a task: no merge, a subject of three words or more that no newer
// one has, at most twenty files, and an edit to existing Java production code. Only the subject is used, since a
// body often lists the files.
func sample(dir string, skip, count int) (commits []commit, err error) {
	log, err := exec.Command("git", "-C", dir, "-c", "core.quotePath=false", "log", "--no-merges", "--min-parents=1", "--no-renames",
		"--name-status", "--format=%x00%H %s", "--max-count=1000").Output()
	if err != nil {
		return nil, fmt.Errorf("git log: %w", err)
	}
	var analyzer lexical.Analyzer
	seen := map[string]bool{}
	for _, entry := range strings.Split(string(log), "\x00")[1:] {
		lines := strings.Split(strings.TrimSpace(entry), "\n")
		var c commit
		c.id, c.message, _ = strings.Cut(lines[0], " ")
		editsCode := false
		for _, line := range lines[1:] {
			if status, file, ok := strings.Cut(line, "\t"); ok {
				c.changed = append(c.changed, file)
				editsCode = editsCode || status == "M" && strings.HasSuffix(file, ".java") && !link.IsTestPath(file)
			}
		}
		if editsCode && len(c.changed) <= maxChanged && len(analyzer.Bag(c.message).Terms) >= minWords && !seen[c.message] {
			commits, seen[c.message] = append(commits, c), true
		}
	}
	return commits[min(skip, len(commits)):min(skip+count, len(commits))], nil
}
