package approval

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"bizguard/internal/identity"
)

// Lifetime is how long a request, and so each signature on it, holds.
const Lifetime = 14 * 24 * time.Hour

const maxNote = 4000

// Action is what someone does about a change.
type Action string

// The actions. Judged is BizGuard's own: it notes whose change this is.
const (
	Ask         Action = "request"
	Approve     Action = "approve"
	Reject      Action = "reject"
	AskEvidence Action = "ask-evidence"
	Delegate    Action = "delegate"
	Escalate    Action = "escalate"
	Expire      Action = "expire"
	Judged      Action = "judged"
)

// Act is what a caller asks for.
type Act struct {
	Action Action `json:"action" jsonschema:"request, approve, reject, ask-evidence, delegate, escalate or expire."`
	Note   string `json:"note,omitempty"`
	// To is the person or team that a delegation goes to.
	To string `json:"to,omitempty"`
}

// Event is an act that was accepted. The journal stores it.
type Event struct {
	Act
	By   string    `json:"by,omitempty"`
	Time time.Time `json:"time,omitzero"`
	// Aliases are a signer's other names.
	Aliases []string `json:"aliases,omitempty"`
	// Owners are those that a request needs, or that any other act was made for.
	Owners []string `json:"owners,omitempty"`
	// Fingerprint and Summary are those of the decision that was in view.
	Fingerprint string  `json:"fingerprint,omitempty"`
	Summary     string  `json:"summary,omitempty"`
	Origin      *Origin `json:"origin,omitempty"`
}

// Status is how a request stands.
type Status string

// The statuses. A change for which nobody has asked has none.
const (
	Pending       Status = "pending"
	NeedsEvidence Status = "needs-evidence"
	Approved      Status = "approved"
	Rejected      Status = "rejected"
	Expired       Status = "expired"
)

// Signature is one owner's consent.
type Signature struct {
	Owner string    `json:"owner"`
	By    string    `json:"by"`
	Time  time.Time `json:"time"`
	Note  string    `json:"note,omitempty"`
}

// Request is the state of one change's approval.
type Request struct {
	ChangeID    string    `json:"change_id"`
	Fingerprint string    `json:"fingerprint"`
	Summary     string    `json:"summary"`
	Status      Status    `json:"status"`
	Requester   string    `json:"requester"`
	Requested   time.Time `json:"requested"`
	Expires     time.Time `json:"expires"`
	// Owners must all sign. Waiting are those that have not.
	Owners     []string    `json:"owners"`
	Waiting    []string    `json:"waiting"`
	Signatures []Signature `json:"signatures"`
	// Escalated lets the on-call role sign for any owner.
	Escalated bool `json:"escalated,omitempty"`
	// Authors wrote the change or asked for its approval, and never sign.
	Authors []string `json:"authors"`
	// Origin is the last one that CI gave.
	Origin *Origin `json:"origin,omitempty"`
	// Judged is the fingerprint of the decision that came with it.
	Judged  string  `json:"-"`
	History []Event `json:"history"`

	delegates, aliases map[string][]string
}

// Fold returns what a change's events, oldest first, add up to at a time.
func Fold(changeID string, events []Event, now time.Time) Request {
	r := Request{ChangeID: changeID, Authors: []string{}, History: []Event{}, Owners: []string{}, Waiting: []string{}, Signatures: []Signature{},
		aliases: map[string][]string{}}
	for _, e := range events {
		r.apply(e)
	}
	// CI may name an author after they have signed.
	r.Signatures = slices.DeleteFunc(r.Signatures, func(s Signature) bool { return anyAmong(r.Authors, s.By, r.aliases[s.By]) })
	if r.Open() && !now.Before(r.Expires) {
		r.Status = Expired
	}
	if !r.Open() {
		r.Signatures = []Signature{}
		return r
	}
	for _, owner := range r.Owners {
		if !slices.ContainsFunc(r.Signatures, func(s Signature) bool { return s.Owner == owner }) {
			r.Waiting = append(r.Waiting, owner)
		}
	}
	if len(r.Waiting) == 0 {
		r.Status = Approved
	}
	return r
}

// Open reports whether the request's signatures count, and more can be given.
func (r *Request) Open() bool {
	return r.Status == Pending || r.Status == NeedsEvidence || r.Status == Approved
}

func (r *Request) addAuthors(names ...string) {
	for _, name := range names {
		if name != "" && !among(r.Authors, name) {
			r.Authors = append(r.Authors, name)
		}
	}
}

func (r *Request) apply(e Event) {
	switch e.Action {
	case Judged:
		if r.addAuthors(e.By); e.Origin != nil {
			if r.addAuthors(e.Origin.Authors...); !e.Origin.Inferred {
				r.Origin, r.Judged = e.Origin, e.Fingerprint
			}
		}
		return
	case Ask:
		if !r.Open() || !e.Time.Before(r.Expires) {
			r.Requester, r.Requested, r.Expires = e.By, e.Time, e.Time.Add(Lifetime)
			r.Signatures, r.delegates, r.Escalated = []Signature{}, map[string][]string{}, false
		}
		r.Status, r.Owners, r.Fingerprint, r.Summary = Pending, e.Owners, e.Fingerprint, e.Summary
		r.addAuthors(e.By)
	case Approve:
		r.Status, r.aliases[e.By] = Pending, append(r.aliases[e.By], e.Aliases...)
		for _, owner := range e.Owners {
			r.Signatures = append(r.Signatures, Signature{owner, e.By, e.Time, e.Note})
		}
	case AskEvidence:
		r.Status = NeedsEvidence
		r.Signatures = slices.DeleteFunc(r.Signatures, func(s Signature) bool { return slices.Contains(e.Owners, s.Owner) })
	case Delegate:
		for _, owner := range e.Owners {
			r.delegates[owner] = append(r.delegates[owner], e.To)
		}
	case Escalate:
		r.Escalated = true
	case Reject:
		r.Status = Rejected
	case Expire:
		r.Status, r.Expires = Expired, e.Time
	}
	r.History = append(r.History, e)
}

// Need is what the newest decision on a change asks of its owners.
type Need struct {
	Fingerprint, Summary string
	// Owners is empty if nothing needs approval. Stopped says why no approval would help, if none would.
	Owners  []string
	Stopped string
}

// Step returns the events that an act adds to a change's, or why it is refused. An act that alters nothing adds none.
func Step(events []Event, need Need, who identity.Identity, act Act, now time.Time) ([]Event, error) {
	r := Fold("", events, now)
	if err := act.validate(); err != nil {
		return nil, err
	}
	if act.Action == Ask || act.Action == Approve || r.Status == "" {
		if need.Stopped != "" {
			return nil, refusal(CodeConflict, "no approval lifts this decision: %s", need.Stopped)
		} else if len(need.Owners) == 0 {
			return nil, refusal(CodeConflict, "this change needs no approval")
		}
	}
	e := Event{Act: act, By: who.Name, Time: now, Fingerprint: need.Fingerprint}
	ask := Event{Act: Act{Action: Ask}, Time: now, Owners: need.Owners, Fingerprint: need.Fingerprint, Summary: need.Summary}
	current := slices.Equal(r.Owners, need.Owners)
	var added []Event
	switch {
	case act.Action == Ask:
		if (r.Status == Pending || r.Status == Approved) && current {
			return nil, nil
		}
		ask.Act, ask.By = act, who.Name
		return []Event{ask}, nil
	case r.Status == "" || r.Open() && !current && act.Action == Approve:
		// An owner may answer before anyone has asked, or after the owners have changed.
		added = []Event{ask}
		r = Fold("", append(slices.Clip(events), ask), now)
	case !r.Open():
		return nil, refusal(CodeConflict, "the request is %s: ask again first", r.Status)
	}
	var err error
	if e.Owners, err = r.authorise(who, act); err != nil || r.repeats(e) {
		return nil, err
	}
	if act.Action == Approve {
		e.Aliases = who.Aliases
	}
	return append(added, e), nil
}

func (a Act) validate() error {
	switch {
	case !slices.Contains([]Action{Ask, Approve, Reject, AskEvidence, Delegate, Escalate, Expire}, a.Action):
		return refusal(CodeInvalid, "the action must be request, approve, reject, ask-evidence, delegate, escalate or expire")
	case len(a.Note)+len(a.To) > maxNote:
		return refusal(CodeInvalid, "a note holds at most %d bytes", maxNote)
	case (a.Action == Reject || a.Action == AskEvidence || a.Action == Escalate) && strings.TrimSpace(a.Note) == "":
		return refusal(CodeInvalid, "%s needs a note that says why", a.Action)
	case (a.Action == Delegate) != (plain(a.To) != ""):
		return refusal(CodeInvalid, "a delegation, and nothing else, names whom it goes to")
	}
	return nil
}

func (r *Request) repeats(e Event) bool {
	return e.Action == Escalate && r.Escalated ||
		e.Action == Approve && !slices.ContainsFunc(e.Owners, func(owner string) bool { return slices.Contains(r.Waiting, owner) })
}

// authorise returns the owners for which someone makes an act.
func (r *Request) authorise(who identity.Identity, act Act) (owners []string, err error) {
	asked := who.Name == r.Requester || anyAmong(r.Authors, who.Name, who.Aliases)
	if asked && (act.Action == Escalate || act.Action == Expire) {
		return nil, nil
	}
	if err := independent(who, r.Authors); err != nil {
		return nil, err
	}
	if among(r.Authors, act.To) {
		return nil, refusal(CodeForbidden, "%s wrote this change or asked for its approval", act.To)
	}
	for _, owner := range r.Owners {
		standsIn := r.Escalated && among(who.Roles, identity.OnCall) ||
			slices.ContainsFunc(r.delegates[owner], func(to string) bool { return member(who, to) || plain(to) == plain(who.Name) })
		if member(who, owner) || standsIn && act.Action != Delegate {
			owners = append(owners, owner)
		}
	}
	if len(owners) == 0 {
		return nil, refusal(CodeForbidden, "%s does not speak for %s", cmp.Or(who.Name, "the caller"), strings.Join(r.Owners, " or "))
	}
	return owners, nil
}
