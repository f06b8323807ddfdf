// Package evidence runs tests, reads their reports, and says what the reports show of each required test.
package evidence

import (
	"slices"
	"time"

	"bizguard/query"
)

// Outcome is what became of a test.
type Outcome string

// The outcomes. Only Passed is evidence, and only Failed blocks.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
	NotRun  Outcome = "not-run"
)

// Result is one run of one required test.
type Result struct {
	Test    string  `json:"test"`
	Dir     string  `json:"dir"`
	Outcome Outcome `json:"outcome"`
	// Cases counts the test methods that the reports hold.
	Cases  int    `json:"cases"`
	Detail string `json:"detail,omitempty"`
	// By and Time say who recorded it, and when.
	By   string    `json:"by,omitempty"`
	Time time.Time `json:"time,omitzero"`
}

// Of reports whether the result is a test's.
func (r Result) Of(t query.Test) bool { return r.Test == t.Name && r.Dir == t.Dir }

// Standing returns the result that counts for a test, among results that are oldest first: the last
// that passed or failed, or else the last.
func Standing(results []Result, t query.Test) (standing Result) {
	for _, r := range slices.Backward(results) {
		if r.Of(t) && (r.Outcome == Passed || r.Outcome == Failed) {
			return r
		} else if r.Of(t) && standing.Outcome == "" {
			standing = r
		}
	}
	return standing
}
