// Package problem is the one shape of an error in users' input: what, where, and how to mend it.
package problem

import (
	"fmt"
	"strings"
)

// Problem is a fault in a file, a diff or a request.
type Problem struct {
	// Code is a stable name in upper snake case, such as SYNTAX_ERROR.
	Code    string `json:"code"`
	Message string `json:"message"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
}

func (p Problem) Error() string {
	place := p.File
	if p.Line > 0 {
		place += fmt.Sprintf(":%d", p.Line)
		if p.Column > 0 {
			place += fmt.Sprintf(":%d", p.Column)
		}
	}
	if place == "" {
		return p.Message
	}
	return strings.TrimPrefix(place, ":") + ": " + p.Message
}

// List is every problem found in one run.
type List []Problem

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, p := range l {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}
