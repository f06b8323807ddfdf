package approval

import (
	"slices"
	"strings"
	"time"

	"bizguard/internal/identity"
	"bizguard/policy"
)

// MaxWaiver is the longest that a waiver holds.
const MaxWaiver = 90 * 24 * time.Hour

// Plea asks for one finding of a decision to be waived.
type Plea struct {
	// Finding is the finding's id, or its rule if only one finding has that.
	Finding string    `json:"finding"`
	Reason  string    `json:"reason"`
	Expires time.Time `json:"expires"`
	// AnyChange waives the same finding in other changes too.
	AnyChange bool `json:"any_change,omitempty"`
}

// Waiver sets one finding aside for a time.
type Waiver struct {
	// ID is the number of its entry in the journal.
	ID int64 `json:"id,omitempty"`
	Plea
	Rule    string `json:"rule"`
	Message string `json:"message"`
	// ChangeID and Fingerprint name the decision that it was granted on.
	ChangeID    string `json:"change_id"`
	Fingerprint string `json:"fingerprint"`
	By          string `json:"by"`
	// Owners are those of the finding's for which it was granted.
	Owners []string `json:"owners"`
	// Status is active, revoked or, past its expiry, stale.
	Status string `json:"status,omitempty"`
}

// The statuses of a waiver.
const (
	Active  = "active"
	Revoked = "revoked"
	Stale   = "stale"
)

// Covers reports whether a finding of a change is in the waiver's scope.
func (w Waiver) Covers(changeID string, f policy.Finding) bool {
	return w.Finding == f.ID && (w.AnyChange || w.ChangeID == changeID)
}

// Grant returns the waiver that someone may give for a plea about a change's findings.
func Grant(who identity.Identity, change Request, findings []policy.Finding, plea Plea, now time.Time) (Waiver, error) {
	if err := independent(who, change.Authors); err != nil {
		return Waiver{}, err
	}
	f, err := named(findings, plea.Finding)
	switch {
	case err != nil:
		return Waiver{}, err
	case strings.TrimSpace(plea.Reason) == "" || len(plea.Reason) > maxNote:
		return Waiver{}, refusal(CodeInvalid, "a waiver needs a reason, of at most %d bytes", maxNote)
	case !plea.Expires.After(now) || plea.Expires.Sub(now) > MaxWaiver:
		return Waiver{}, refusal(CodeInvalid, "a waiver needs an expiry within the next %d days", MaxWaiver/(24*time.Hour))
	}
	plea.Finding, plea.Expires = f.ID, plea.Expires.UTC().Truncate(time.Second)
	w := Waiver{Plea: plea, Rule: f.Rule, Message: f.Message, ChangeID: change.ChangeID, By: who.Name}
	w.Owners, err = waivesFor(who, OrMaintainer(f.Owners))
	return w, err
}

// MayRevoke refuses all but those who could have granted the waiver.
func (w Waiver) MayRevoke(who identity.Identity) error {
	if err := independent(who, nil); err != nil {
		return err
	}
	_, err := waivesFor(who, w.Owners)
	return err
}

func waivesFor(who identity.Identity, owners []string) ([]string, error) {
	own := slices.DeleteFunc(slices.Clone(owners), func(owner string) bool { return !member(who, owner) && !among(who.Roles, identity.OnCall) })
	if len(own) == 0 {
		return nil, refusal(CodeForbidden, "only %s or %s may do that", strings.Join(owners, ", "), identity.OnCall)
	}
	return own, nil
}

func named(findings []policy.Finding, name string) (policy.Finding, error) {
	var ids []string
	var found policy.Finding
	for _, f := range findings {
		if f.Decision != policy.Allow && (name == "" || f.ID == name || f.Rule == name) && !slices.Contains(ids, f.ID) {
			ids, found = append(ids, f.ID), f
		}
	}
	switch {
	case len(ids) == 0:
		return found, refusal(CodeInvalid, "the decision has no such finding to waive")
	case len(ids) > 1:
		return found, refusal(CodeInvalid, "name one finding: %s", strings.Join(ids, ", "))
	case strings.HasPrefix(found.Rule, "input/"):
		return found, refusal(CodeConflict, "nothing of this change was checked, so there is nothing to waive")
	}
	return found, nil
}
