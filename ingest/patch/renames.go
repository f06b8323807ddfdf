package patch

import (
	"bytes"
	"cmp"
	"path"
	"slices"

	"github.com/cespare/xxhash/v2"

	"bizguard/ingest/source"
)

const (
	// renameSimilarity is the share of the larger file that both must have in common, as in git.
	renameSimilarity = 0.5
	// commonLine is how many deleted files may hold a line before it stops proposing pairs,
	// which keeps the cost near linear when every file opens with one licence.
	commonLine = 16
	// pairsTried bounds the deleted files that one added file is compared with in full.
	pairsTried = 8
)

// PairRenames joins each deleted file with the added file most like it, and sorts the edits.
func PairRenames(edits []source.Edit) []source.Edit {
	edits = slices.Clone(edits)
	sortEdits(edits)
	var deleted, added []int
	for i, e := range edits {
		if e.Opaque == "" && e.NewPath == "" && len(e.Old) > 0 {
			deleted = append(deleted, i)
		} else if e.Opaque == "" && e.OldPath == "" && len(e.New) > 0 {
			added = append(added, i)
		}
	}
	if len(deleted) == 0 || len(added) == 0 {
		return edits
	}
	for _, p := range likelyPairs(edits, deleted, added) {
		if from, to := &edits[p.from], &edits[p.to]; from.OldPath != "" && to.OldPath == "" {
			to.OldPath, to.Old = from.OldPath, from.Old
			to.OldMode, to.NewMode = Modes(cmp.Or(from.OldMode, modeRegular), cmp.Or(to.NewMode, modeRegular))
			*from = source.Edit{}
		}
	}
	return slices.DeleteFunc(edits, func(e source.Edit) bool { return e.Path() == "" })
}

type pair struct {
	from, to int
	score    float64
}

// likelyPairs returns the pairs that are similar enough, best first.
func likelyPairs(edits []source.Edit, deleted, added []int) []pair {
	old := map[int]profile{}
	holders := map[uint64][]int{}
	for _, i := range deleted {
		old[i] = profileOf(edits[i].Old)
		for _, key := range old[i].keys(edits[i].OldPath) {
			holders[key] = append(holders[key], i)
		}
	}
	var pairs []pair
	for _, to := range added {
		now := profileOf(edits[to].New)
		votes := map[int]int{}
		var proposed []int
		for _, key := range now.keys(edits[to].NewPath) {
			if len(holders[key]) > commonLine {
				continue
			}
			for _, from := range holders[key] {
				if votes[from]++; votes[from] == 1 {
					proposed = append(proposed, from)
				}
			}
		}
		slices.SortFunc(proposed, func(a, b int) int { return cmp.Or(votes[b]-votes[a], a-b) })
		for _, from := range proposed[:min(len(proposed), pairsTried)] {
			if score := old[from].similarity(now); score >= renameSimilarity {
				if path.Base(edits[from].OldPath) == path.Base(edits[to].NewPath) {
					score += 0.1
				}
				pairs = append(pairs, pair{from, to, score})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.score, a.score) })
	return pairs
}

// A profile is how many bytes a file spends on each distinct line, white space aside.
type profile struct {
	lines map[uint64]int
	size  int
}

func profileOf(content []byte) profile {
	p := profile{lines: map[uint64]int{}}
	for l := range bytes.Lines(content) {
		if l = bytes.TrimSpace(l); len(l) > 0 {
			p.lines[xxhash.Sum64(l)] += len(l)
			p.size += len(l)
		}
	}
	return p
}

// keys returns what can propose a pair: the file's lines and its name.
func (p profile) keys(name string) []uint64 {
	keys := []uint64{xxhash.Sum64String("\n" + path.Base(name))}
	for key := range p.lines {
		keys = append(keys, key)
	}
	return keys
}

func (p profile) similarity(q profile) float64 {
	shared := 0
	for key, size := range p.lines {
		shared += min(size, q.lines[key])
	}
	return float64(shared) / float64(max(p.size, q.size, 1))
}
