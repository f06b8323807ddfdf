package trial

import (
	"path"
	"slices"
	"strings"

	"bizguard/ingest/governance"
)

// Example is a diff that is kept beside a rule, in RULE-ID/stop or RULE-ID/pass, with how its trial went.
type Example struct {
	File string `json:"file"`
	Rule string `json:"rule"`
	// Expect is stop or pass.
	Expect string `json:"expect"`
	Outcome
	// Failure says why the example does not do as expected, and is empty if it does.
	Failure string `json:"failure,omitempty"`
}

// What an example may expect.
const (
	Stop = "stop"
	Pass = "pass"
)

// ExampleAt returns the example in a file and its rule. One that belongs to no rule has failed already.
func ExampleAt(file string, declared []governance.Rule) (e Example, rule governance.Rule, ok bool) {
	root, inside, _ := governance.Split(file)
	if extension := path.Ext(file); !strings.HasPrefix(inside, "policies/") || extension != ".diff" && extension != ".patch" {
		return e, rule, false
	}
	e = Example{File: file, Expect: path.Base(path.Dir(file)), Rule: path.Base(path.Dir(path.Dir(file)))}
	at := slices.IndexFunc(declared, func(r governance.Rule) bool { return r.ID == e.Rule && r.At.Root == root })
	switch {
	case e.Expect != Stop && e.Expect != Pass:
		e.Rule, e.Expect, e.Failure = e.Expect, "", "an example lies in policies/RULE-ID/stop/ or policies/RULE-ID/pass/"
	case at < 0:
		e.Failure = "no rule has the id " + e.Rule
	default:
		rule = declared[at]
	}
	return e, rule, true
}

// Conclude compares an outcome with what the example expects.
func (e *Example) Conclude(o Outcome) {
	switch e.Outcome = o; {
	case o.Unreadable != "":
		e.Failure = o.Unreadable
	case o.Unbound != "":
		e.Failure = "the rule binds to nothing: " + o.Unbound
	case e.Expect == Stop && !o.Stops():
		e.Failure = "the rule lets it pass"
	case e.Expect == Pass && o.Stops():
		e.Failure = "the rule stops it: " + o.Findings[0].Message
	}
}
