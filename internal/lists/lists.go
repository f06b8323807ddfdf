// Package lists holds the operations on slices that package slices lacks. None changes its arguments.
package lists

import (
	"cmp"
	"slices"
)

// Distinct returns the items sorted and without repeats, or nil for none.
func Distinct[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// Subset reports whether each of some is among all.
func Subset[T comparable](some, all []T) bool {
	return !slices.ContainsFunc(some, func(item T) bool { return !slices.Contains(all, item) })
}

// OrEmpty replaces nil with an empty list, which keeps null out of JSON.
func OrEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
