package contextpack

import (
	"fmt"
	"maps"

	"bizguard/internal/problem"
)

// DefaultBudget is the size of a pack, in tokens, where none is asked for.
const DefaultBudget = 2000

// section is a list of a pack that may be cut short.
type section struct {
	name string
	// share is how many items it may add in each round.
	share, length int
	keep          func(n int)
}

func sectionOf[T any](name string, share int, list *[]T) section {
	whole := append([]T{}, *list...)
	return section{name, share, len(whole), func(n int) { *list = whole[:n] }}
}

// fit starts from what is mandatory, and lets the other sections add their best items in turn while they fit.
func fit(p Pack, budget int) (Pack, error) {
	p.Rules, p.Protections, p.Approvers = append([]Rule{}, p.Rules...), append([]Protected{}, p.Protections...), append([]string{}, p.Approvers...)
	sections := []section{
		sectionOf("files", 5, &p.Files), sectionOf("services", 10, &p.Impact.Services), sectionOf("knowledge", 1, &p.Knowledge.Results),
		sectionOf("required_tests", 1, &p.Tests), sectionOf("unknowns", 1, &p.Unknowns), sectionOf("reaches", 3, &p.Impact.Reaches),
	}
	p.Omitted = map[string]int{}
	kept := make([]int, len(sections))
	keep := func(i, n int) {
		kept[i], p.Omitted[sections[i].name] = n, sections[i].length-n
		sections[i].keep(n)
		maps.DeleteFunc(p.Omitted, func(_ string, omitted int) bool { return omitted == 0 })
	}
	for i := range sections {
		keep(i, 0)
	}
	// While it is measured, the id and the counts are as long as they can get.
	p.ID, p.Tokens, p.TokenBudget = p.address(), 1e8, 1e8
	switch least := EstimateTokens(p.compact()); {
	case budget == 0:
		budget = max(DefaultBudget, least+DefaultBudget/2)
	case budget < least:
		return Pack{}, problem.Problem{Code: CodeSmallBudget, Remedy: "Raise the budget, or narrow the task.",
			Message: fmt.Sprintf("rules and protections are never trimmed, and with them the pack needs %d tokens, not %d", least, budget)}
	}
	for grown := true; grown; {
		grown = false
		for i, s := range sections {
			for range min(s.share, min(s.length, maxListed)-kept[i]) {
				if keep(i, kept[i]+1); EstimateTokens(p.compact()) > budget {
					keep(i, kept[i]-1)
					break
				}
				grown = true
			}
		}
	}
	p.Tokens, p.TokenBudget = EstimateTokens(p.compact()), budget
	p.ID = p.address()
	return p, nil
}
