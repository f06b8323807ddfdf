package mcp

import (
	"cmp"
	"errors"
	"fmt"

	"bizguard/decide/contextpack"
)

// paging holds the arguments that choose a part of a long answer.
type paging struct {
	Page        int `json:"page,omitempty" jsonschema:"The next_page of the last answer, with the other arguments as they were."`
	TokenBudget int `json:"token_budget,omitempty" jsonschema:"The size of a page. Default 2000."`
}

// more ends an answer that does not hold all.
type more struct {
	NextPage int `json:"next_page"`
	// Remaining counts, by list, the items on later pages.
	Remaining map[string]int `json:"remaining"`
}

// A list is a slice in an answer, which paging may shorten.
type list struct {
	name   string
	length int
	cost   func(i int) int
	keep   func(from, to int)
}

// tokens takes the margin off a pack's estimate: a page is to be about its size, where a pack must never exceed it.
func tokens(value any) int { return contextpack.EstimateTokens([]byte(compact(value))) * 4 / 5 }

func listOf[T any](name string, items *[]T) list {
	all := *items
	return list{name, len(all), func(i int) int { return tokens(all[i]) + 1 }, func(from, to int) { *items = append([]T{}, all[from:to]...) }}
}

// cut shortens the lists of an answer, given by pointer, to the chosen page. The first list has the first claim on each
// page, and the others take turns. Every item is on one page, and every page has an item, however large.
func (p paging) cut(answer any, lists ...list) (*more, error) {
	if p.Page < 0 || p.TokenBudget < 0 {
		return nil, errors.New("page and token_budget cannot be negative")
	}
	for _, l := range lists {
		l.keep(0, 0)
	}
	const sizeOfMore = 50
	room := cmp.Or(p.TokenBudget, contextpack.DefaultBudget) - tokens(answer) - sizeOfMore
	from, to := make([]int, len(lists)), make([]int, len(lists))
	for page := 1; page <= max(1, p.Page); page++ {
		if copy(from, to); !fill(lists, to, room) && page > 1 {
			return nil, fmt.Errorf("the last page is %d", page-1)
		}
	}
	remaining := map[string]int{}
	for i, l := range lists {
		if l.keep(from[i], to[i]); to[i] < l.length {
			remaining[l.name] = l.length - to[i]
		}
	}
	if len(remaining) == 0 {
		return nil, nil
	}
	return &more{max(1, p.Page) + 1, remaining}, nil
}

// fill moves each list's position past its items on one page, and reports whether there were any.
func fill(lists []list, at []int, room int) (filled bool) {
	take := func(i int) bool {
		if at[i] == lists[i].length {
			return false
		}
		cost := lists[i].cost(at[i])
		if filled && cost > room {
			return false
		}
		at[i], room, filled = at[i]+1, room-cost, true
		return true
	}
	for took := true; took; {
		took = take(0)
	}
	for took := true; took; {
		took = false
		for i := range lists {
			took = take(i) || took
		}
	}
	return filled
}
