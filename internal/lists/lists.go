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

// Middles returns two lists without the start and the end that they share.
func Middles[T any](a, b []T, equal func(T, T) bool) (_, _ []T) {
	for len(a) > 0 && len(b) > 0 && equal(a[0], b[0]) {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && equal(a[len(a)-1], b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}
