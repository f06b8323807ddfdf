// Package identity says who is asking.
package identity

import "slices"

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
	// AtTerminal marks a person who has just answered a prompt on this machine. No credential gives it.
	AtTerminal bool `json:"-"`
}

// Has reports whether the identity holds a role.
func (i Identity) Has(role string) bool { return slices.Contains(i.Roles, role) }
