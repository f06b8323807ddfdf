// Package testkit holds what the tests of any package need. It imports nothing of the product.
package testkit

import (
	"os"
	"os/exec"
	"testing"
)

// Must returns the value of a step that sets a test up, and panics if the step failed.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Check ends the test if a step failed.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Lacking ends a test whose tool is missing: it skips on a laptop, and fails when CI is set.
func Lacking(t testing.TB, why ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why...)
	}
	t.Skip(why...)
}

// Need ends the test, as Lacking does, unless the program is installed.
func Need(t testing.TB, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		Lacking(t, err)
	}
}
