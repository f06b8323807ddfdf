// Package approval says who may lift a finding, and what their recorded acts add up to. It does no I/O.
package approval

import (
	"fmt"
	"slices"
	"strings"

	"bizguard/internal/identity"
	"bizguard/internal/problem"
)

// Maintainer is the owner of what has no other.
const Maintainer = "maintainer"

// Codes of the problems that this package reports.
const (
	CodeForbidden = "FORBIDDEN"
	CodeInvalid   = "INVALID_REQUEST"
	// CodeConflict says that an act does not fit the state of things.
	CodeConflict = "CONFLICT"
)

func refusal(code, format string, args ...any) error {
	return problem.Problem{Code: code, Message: fmt.Sprintf(format, args...)}
}

// OrMaintainer returns a finding's owners, of which there is then at least one.
func OrMaintainer(owners []string) []string {
	if len(owners) == 0 {
		return []string{Maintainer}
	}
	return owners
}

func plain(name string) string {
	return strings.ToLower(strings.TrimLeft(strings.TrimSpace(name), "@/"))
}

func among(names []string, name string) bool {
	return name != "" && slices.ContainsFunc(names, func(other string) bool { return plain(other) == plain(name) })
}

func anyAmong(names []string, name string, aliases []string) bool {
	return among(names, name) || slices.ContainsFunc(aliases, func(alias string) bool { return among(names, alias) })
}

// member reports whether someone speaks for an owner. A user's name counts only against an e-mail
// address, since anyone might be named as a team is.
func member(who identity.Identity, owner string) bool {
	_, team, _ := strings.Cut(plain(owner), "/")
	return who.AtTerminal || among(who.Roles, owner) || among(who.Roles, team) ||
		strings.Contains(plain(owner), "@") && plain(owner) == plain(who.Name)
}

// independent refuses all but a person who has no part in the change.
func independent(who identity.Identity, authors []string) error {
	switch {
	case among(who.Roles, identity.Agent) || among(who.Roles, identity.CI):
		return refusal(CodeForbidden, "the tokens of agents and of CI never approve or waive")
	case who.AtTerminal:
		return nil
	case who.Name == "":
		return refusal(CodeForbidden, "this needs a person: one at a terminal, or one with a token of their own")
	case anyAmong(authors, who.Name, who.Aliases):
		return refusal(CodeForbidden, "%s wrote this change or asked for its approval, so someone else must answer", who.Name)
	}
	return nil
}

// MayAnswer refuses all but a member of an owner who has no part in a change.
func (r *Request) MayAnswer(who identity.Identity, owner string) error {
	if err := independent(who, r.Authors); err != nil {
		return err
	}
	if !member(who, owner) {
		return refusal(CodeForbidden, "%s does not speak for %s", who.Name, owner)
	}
	return nil
}
