package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const (
	switches = 4
	// historyLength is how far back the commits are chosen.
	historyLength = 200
)

// compareHistory moves one index through real commits, and holds its whole graph against a cold index's at each.
func (s *system) compareHistory() {
	commits := strings.Fields(s.git("rev-list", "--first-parent", fmt.Sprint("--max-count=", historyLength), "HEAD"))
	defer s.checkOut(commits[0])
	cold := *s
	cold.home = filepath.Join(s.scratch, "cold")
	r, differing := rand.New(rand.NewPCG(s.seed, 1)), 0
	for range switches {
		commit := commits[r.IntN(len(commits))]
		s.git("checkout", "--quiet", "--force", "--detach", commit)
		check(os.RemoveAll(cold.home))
		if s.graph() != cold.graph() {
			fmt.Println("  the updated graph differs at", commit)
			differing++
		}
	}
	fmt.Printf("  the updated graph equals the cold one at %d of %d commits\n", switches-differing, switches)
	s.missed += differing
}

func (s *system) graph() string {
	return s.time("", s.bizguard, "graph", "export", "--view", "full", "--json").output
}
