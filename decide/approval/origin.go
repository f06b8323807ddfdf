package approval

import (
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"bizguard/internal/identity"
	"bizguard/policy"
)

const maxAuthors = 500

// Origin is where CI found a change.
type Origin struct {
	// Repository is its name at the code host, such as shop/coupon-core.
	Repository  string   `json:"repository,omitempty"`
	PullRequest int      `json:"pull_request,omitempty"`
	Commit      string   `json:"commit,omitempty"`
	Authors     []string `json:"authors,omitempty"`
	// FailOn is the mildest verdict that the commit's status does not pass.
	FailOn policy.Verdict `json:"fail_on,omitempty"`
}

// Validate keeps the parts that go into addresses from being anything but names.
func (o Origin) Validate() error {
	odd := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/", r)
	}
	switch {
	case (o.Repository != "" || o.Commit != "" || o.PullRequest != 0) && (!fs.ValidPath(o.Repository) || strings.ContainsFunc(o.Repository, odd)):
		return refusal(CodeInvalid, "the repository must be named as at its host, such as shop/coupon-core")
	case o.Commit != "" && (len(o.Commit) < 40 || strings.Trim(o.Commit, "0123456789abcdef") != ""):
		return refusal(CodeInvalid, "the commit must be a whole id")
	case o.PullRequest < 0 || len(o.Authors) > maxAuthors || slices.ContainsFunc(o.Authors, func(name string) bool { return len(name) > 256 }):
		return refusal(CodeInvalid, "a pull request has a number above zero, and at most %d authors with short names", maxAuthors)
	}
	return nil
}

// From refuses an origin that does not come from CI, or is not valid. A nil one is fine.
func (o *Origin) From(who identity.Identity) error {
	if o == nil {
		return nil
	}
	if !who.Has(identity.CI) {
		return refusal(CodeForbidden, "only the role %s names a change's pull request and authors", identity.CI)
	}
	return o.Validate()
}
