package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

type link struct{ From, To, Via, Operation string }

// anyOperation in a list labels a pair of services, and all that is found between them counts as one link.
const anyOperation = "*"

type list struct {
	// vias are the kinds of link for which the list is complete, from its "# via:" lines.
	vias  []string
	links []link
}

func parseList(text string) (list, error) {
	var l list
	for i, line := range strings.Split(text, "\n") {
		if vias, ok := strings.CutPrefix(line, "# via:"); ok {
			l.vias = append(l.vias, strings.Fields(vias)...)
		}
		if line == "" || line[0] == '#' {
			continue
		}
		cells := strings.Split(line, "\t")
		if len(cells) != 4 || !slices.Contains(l.vias, cells[2]) {
			return l, fmt.Errorf("line %d: want from, to, a declared via and an operation", i+1)
		}
		l.links = append(l.links, link{cells[0], cells[1], cells[2], cells[3]})
	}
	return l, nil
}

type result struct {
	listed, found   int
	missed, surplus []link
}

func (r result) precision() float64 { return share(r.found-len(r.surplus), r.found) }
func (r result) recall() float64    { return share(r.listed-len(r.missed), r.listed) }

func share(part, whole int) float64 {
	if whole == 0 {
		return 1
	}
	return float64(part) / float64(whole)
}

var pathVariable = regexp.MustCompile(`\{[^/]*\}`)

func score(listed, found []link, via string) result {
	distinct := func(links []link) (kept []link) {
		for _, l := range links {
			l.Operation = strings.TrimSuffix(pathVariable.ReplaceAllString(l.Operation, "{}"), "/")
			if pair := (link{l.From, l.To, via, anyOperation}); slices.Contains(listed, pair) {
				l.Operation = anyOperation
			}
			if l.Via == via && !slices.Contains(kept, l) {
				kept = append(kept, l)
			}
		}
		return kept
	}
	without := func(links, others []link) []link {
		return slices.DeleteFunc(slices.Clone(links), func(l link) bool { return slices.Contains(others, l) })
	}
	want, got := distinct(listed), distinct(found)
	return result{len(want), len(got), without(want, got), without(got, want)}
}
