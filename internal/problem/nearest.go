package problem

import "strings"

// Nearest returns the valid name that the given one most likely misspells, or "" if none is close.
// Of equally close names the first wins.
func Nearest(given string, valid []string) string {
	best, limit := "", len(given)/3+2
	for _, name := range valid {
		if max(len(name)-len(given), len(given)-len(name)) >= limit {
			continue
		}
		if d := editDistance(strings.ToLower(given), strings.ToLower(name)); d < limit {
			best, limit = name, d
		}
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
