package approval

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"bizguard/internal/identity"
	"bizguard/policy"
)

const maxAuthors, maxName = 500, 256

// Origin is where CI found a change.
type Origin struct {
	// Repository is its name at the code host, such as shop/coupon-core.
	Repository  string   `json:"repository,omitempty"`
	PullRequest int      `json:"pull_request,omitempty"`
	Commit      string   `json:"commit,omitempty"`
	Authors     []string `json:"authors,omitempty"`
	// FailOn is the mildest verdict that the commit's status does not pass.
	FailOn policy.Verdict `json:"fail_on,omitempty"`
	// Inferred marks one that nobody gave: it holds only the authors of the commits.
	Inferred bool `json:"inferred,omitempty"`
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
	case o.PullRequest < 0 || len(o.Authors) > maxAuthors || slices.ContainsFunc(o.Authors, func(name string) bool { return len(name) > maxName }):
		return refusal(CodeInvalid, "a pull request has a number above zero, and at most %d authors with short names", maxAuthors)
	}
	return nil
}

// WithAuthors returns the origin with the authors of the change's commits. A nil one gives an inferred one.
func (o *Origin) WithAuthors(addresses []string) *Origin {
	if len(addresses) == 0 {
		return o
	}
	with := Origin{Inferred: true}
	if o != nil {
		with, with.Authors = *o, slices.Clone(o.Authors)
	}
	for _, address := range addresses {
		names := []string{address}
		// GitHub's private addresses hold the login.
		if user, private := strings.CutSuffix(address, "@users.noreply.github.com"); private {
			names = append(names, user[strings.IndexByte(user, '+')+1:])
		}
		for _, name := range names {
			if len(with.Authors) < maxAuthors && len(name) <= maxName && !among(with.Authors, name) {
				with.Authors = append(with.Authors, name)
			}
		}
	}
	return &with
}

// From returns the origin as far as it counts from a caller. Only CI's does, and only for its own repositories.
func (o *Origin) From(who identity.Identity) (*Origin, error) {
	switch {
	case o == nil || o.Inferred && !who.Has(identity.CI):
		return nil, nil
	case !who.Has(identity.CI):
		return nil, refusal(CodeForbidden, "only the role %s names a change's pull request and authors", identity.CI)
	case o.Repository != "" && !who.Covers(o.Repository):
		if err := MayActFor(who, path.Base(o.Repository)); err != nil {
			return nil, err
		}
	}
	return o, o.Validate()
}

// MayActFor refuses a token that is limited to other repositories.
func MayActFor(who identity.Identity, repository string) error {
	if who.Covers(repository) {
		return nil
	}
	return refusal(CodeForbidden, "%s is limited to %s, and may not act for %s", who.Name, strings.Join(who.Repositories, ", "), cmp.Or(repository, "the whole workspace"))
}
