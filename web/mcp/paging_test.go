package mcp

import (
	"slices"
	"strings"
	"testing"
)

func TestPagesHoldEveryItemOnceWithinTheBudget(t *testing.T) {
	type answer struct{ First, Second, Empty []string }
	var whole, seen answer
	for i := range 60 {
		whole.First, whole.Second = append(whole.First, strings.Repeat("a", 7*i)), append(whole.Second, strings.Repeat("b", 400-5*i))
	}
	whole.Second[30] = strings.Repeat("large", 1000)
	cut := func(page int) (answer, *more, error) {
		a := whole
		next, err := paging{page, 500}.cut(&a, listOf("first", &a.First), listOf("second", &a.Second), listOf("empty", &a.Empty))
		return a, next, err
	}
	for page := 1; ; page++ {
		a, next, err := cut(page)
		if err != nil || tokens(a) > 500 && len(a.First)+len(a.Second) > 1 {
			t.Fatalf("page %d has %d tokens: %v", page, tokens(a), err)
		}
		seen.First, seen.Second = append(seen.First, a.First...), append(seen.Second, a.Second...)
		if next == nil {
			if _, _, err := cut(page + 1); err == nil {
				t.Error("there is a page past the last")
			}
			break
		}
		if next.NextPage != page+1 || next.Remaining["second"] != 60-len(seen.Second) {
			t.Fatalf("page %d: %+v", page, next)
		}
	}
	if !slices.Equal(seen.First, whole.First) || !slices.Equal(seen.Second, whole.Second) {
		t.Error("the pages do not add up to the whole")
	}
}
