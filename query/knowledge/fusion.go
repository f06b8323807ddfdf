package knowledge

import (
	"cmp"
	"slices"

	"bizguard/query/knowledge/lexical"
)

// Scores are added, not ranks. A rank hides whether anything matched at all, and would let a stray shared word
// outweigh the meaning of a passage in another language. The unit is that of closeness.
var (
	lexicalWeight  = 3.0
	nearnessWeight = 2.0
	// A passage is an answer from enoughScore on. By words alone, it must hold enoughCoverage of the query.
	enoughScore    = 4.0
	enoughCoverage = 0.25
	// shareOfBest drops the tail behind a clear answer.
	shareOfBest = 0.5
)

// evidence is what speaks for one passage.
type evidence struct {
	lexical.Match
	closeness, nearness float64
}

func (e evidence) score() float64 {
	return e.closeness + lexicalWeight*e.Score + nearnessWeight*e.nearness
}

// suffices reports whether the passage is more than filler. A link to the very thing at hand is enough.
func (e evidence) suffices(mode Mode) bool {
	if e.nearness == 1 {
		return true
	}
	if mode == Lexical {
		return e.Coverage >= enoughCoverage
	}
	return e.score() >= enoughScore || e.Coverage > 0.99
}

func best(results []Result, limit int) []Result {
	slices.SortStableFunc(results, func(a, b Result) int { return cmp.Compare(b.Score, a.Score) })
	results = results[:min(len(results), limit)]
	for len(results) > 1 && results[len(results)-1].Score < shareOfBest*results[0].Score {
		results = results[:len(results)-1]
	}
	return results
}
