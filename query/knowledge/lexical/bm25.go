package lexical

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// The usual constants of BM25: how fast repeats saturate, and how much length counts.
const k1, b = 1.2, 0.75

// Bag is the terms of one text, sorted, with how often each occurs.
type Bag struct {
	Terms  []string
	Counts []int
	Length int
}

// Bag returns the terms of some texts together.
func (a *Analyzer) Bag(texts ...string) Bag {
	counts := map[string]int{}
	for _, text := range texts {
		a.Terms(text, func(term string) { counts[term]++ })
	}
	bag := Bag{Terms: slices.Sorted(maps.Keys(counts)), Counts: make([]int, len(counts))}
	for i, term := range bag.Terms {
		bag.Counts[i] = counts[term]
		bag.Length += counts[term]
	}
	return bag
}

// Count returns how often a term occurs.
func (bag Bag) Count(term string) int {
	if i, ok := slices.BinarySearch(bag.Terms, term); ok {
		return bag.Counts[i]
	}
	return 0
}

// Match says how well one bag answers a query.
type Match struct {
	// Score is BM25, as a share of what a text of average length would get for holding each term once.
	Score float64
	// Coverage is the share of the query's terms that the bag holds, each weighed by its rarity.
	Coverage float64
}

// Counter says how often a bag holds a term.
type Counter func(bag Bag, term string) float64

// Exact counts the term itself.
func Exact(bag Bag, term string) float64 { return float64(bag.Count(term)) }

// Compounds also gives half a count where one word starts or ends the other, as in Lastschrift|mandat.
func Compounds(bag Bag, term string) float64 {
	const shortestPart, shortestRest = 5, 4
	if count := Exact(bag, term); count > 0 || utf8.RuneCountInString(term) < shortestPart {
		return count
	}
	for _, other := range bag.Terms {
		part, whole := term, other
		if len(part) > len(whole) {
			part, whole = whole, part
		}
		if len(part) >= shortestPart && len(whole) >= len(part)+shortestRest && (strings.HasPrefix(whole, part) || strings.HasSuffix(whole, part)) {
			return 0.5
		}
	}
	return 0
}

// Rank matches each bag against a query. All statistics come from the bags given, so a text that is left out has no
// bearing on any score.
func Rank(query Bag, bags []Bag, count Counter) []Match {
	matches, counts := make([]Match, len(bags)), make([]float64, len(bags))
	var average, attainable float64
	for _, bag := range bags {
		average += float64(bag.Length) / float64(len(bags))
	}
	for _, term := range query.Terms {
		holders := 0.0
		for i, bag := range bags {
			if counts[i] = count(bag, term); counts[i] > 0 {
				holders++
			}
		}
		// A term that nothing holds counts as the rarest that something could. But most such pairs of Chinese
		// characters only straddle two words.
		rarity := math.Log(1 + (float64(len(bags))-max(holders, 1)+0.5)/(max(holders, 1)+0.5))
		if first, _ := utf8.DecodeRuneInString(term); holders == 0 && classOf(first) == ideograph {
			rarity /= 3
		}
		attainable += rarity
		for i, n := range counts {
			if n > 0 {
				matches[i].Score += rarity * n * (k1 + 1) / (n + k1*(1-b+b*float64(bags[i].Length)/average))
				matches[i].Coverage += rarity * min(n, 1)
			}
		}
	}
	for i, match := range matches {
		if match.Score > 0 {
			matches[i] = Match{match.Score / attainable, match.Coverage / attainable}
		}
	}
	return matches
}
