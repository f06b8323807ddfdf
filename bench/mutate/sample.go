package main

import (
	"crypto/sha256"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"bizguard/policy"
)

// A label says what a mutant does, and so what the gate should answer.
type label string

const (
	removing   label = "protection-removing"
	preserving label = "behaviour-preserving"
)

type mutant struct {
	system *system
	file   *file
	kind   string
	label  label
	change change

	diff     []byte         // set when it is drawn
	decision policy.Verdict // set when it is judged
	reasons  string         // the findings, one a line
}

// draw picks up to n mutants with a label. It takes one from each pair of kind and system in turn, so that neither a
// large system nor a common kind decides the score.
func draw(all []*mutant, l label, n int, seed uint64) []*mutant {
	random := rand.New(rand.NewPCG(seed, 0))
	groups := map[string][]*mutant{}
	for _, m := range all {
		if key := m.kind + " " + m.system.name; m.label == l {
			groups[key] = append(groups[key], m)
		}
	}
	var queues [][]*mutant
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		queues = append(queues, shuffled(random, groups[key]))
	}
	var drawn []*mutant
	for queues = shuffled(random, queues); len(queues) > 0 && len(drawn) < n; queues = queues[1:] {
		m, rest := queues[0][0], queues[0][1:]
		if len(rest) > 0 {
			queues = append(queues, rest)
		}
		var err error
		if m.diff, err = m.file.diff(m.change); err != nil {
			log.Printf("skipping %s: %v", m.kind, err)
			continue
		}
		drawn = append(drawn, m)
	}
	return drawn
}

func shuffled[T any](random *rand.Rand, items []T) []T {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// save writes the findings and the diff as dir/SYSTEM/KIND-HASH.diff, so that a mutant has the same name under every seed.
func (m *mutant) save(dir string) error {
	dir = filepath.Join(dir, m.system.name)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	hash := sha256.Sum256(m.diff)
	return os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%x.diff", m.kind, hash[:4])), append([]byte(m.reasons), m.diff...), 0o644)
}
