// Package identity says who is asking.
package identity

import (
	"path"
	"slices"
)

// Roles with a meaning of their own. Any other role is the name of a team.
const (
	// Agent is held by a coding agent.
	Agent = "agent"
	// CI is held by a build server.
	CI = "ci"
	// OnCall may waive any finding, and sign a request that was escalated.
	OnCall = "on-call"
	// Auditor may export a decision with the sources that it read.
	Auditor = "auditor"
)

// Identity comes from a credential, never from a request. The zero Identity is that of a caller who gave none.
type Identity struct {
	Name  string   `json:"name"`
	Roles []string `json:"roles"`
	// Aliases are the person's other names, such as a login or the address in their commits.
	Aliases []string `json:"aliases,omitempty"`
	// Repositories, unless it is empty, holds patterns for those that the role ci may act for.
	Repositories []string `json:"repositories,omitempty"`
	// AtTerminal marks a person who has just answered a prompt on this machine. No credential gives it.
	AtTerminal bool `json:"-"`
}

// Has reports whether the identity holds a role.
func (i Identity) Has(role string) bool { return slices.Contains(i.Roles, role) }

// Covers reports whether the identity may act for a repository.
func (i Identity) Covers(repository string) bool {
	return len(i.Repositories) == 0 || slices.ContainsFunc(i.Repositories, func(pattern string) bool {
		matches, _ := path.Match(pattern, repository) // a bad pattern covers nothing
		return matches
	})
}
