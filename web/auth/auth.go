package auth

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"bizguard/internal/identity"
)

// ErrRefused says that a credential is missing or not valid. Any other error means that it could not be checked.
var ErrRefused = errors.New("a valid bearer token is required")

// Authenticator knows the credentials that a server accepts. One that knows none lets everyone in, without a name.
type Authenticator struct {
	Tokens []Token
	// Issuer, if set, is an OpenID Connect provider whose tokens for Audience are accepted.
	Issuer, Audience string
	// NameClaim and GroupsClaim hold the user's name and roles. They default to sub and groups.
	NameClaim, GroupsClaim string

	mutex    sync.Mutex
	verifier *oidc.IDTokenVerifier
}

// Required reports whether callers need a credential.
func (a *Authenticator) Required() bool { return len(a.Tokens) > 0 || a.Issuer != "" }

// Identify returns the identity behind an Authorization header.
func (a *Authenticator) Identify(ctx context.Context, header string) (identity.Identity, error) {
	if !a.Required() {
		return identity.Identity{Roles: []string{}}, nil
	}
	scheme, secret, _ := strings.Cut(header, " ")
	if secret = strings.TrimSpace(secret); !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return identity.Identity{}, ErrRefused
	}
	sum := []byte(hash(secret))
	for _, token := range a.Tokens {
		if subtle.ConstantTimeCompare(sum, []byte(token.SHA256)) == 1 {
			return identity.Identity{Name: token.Name, Roles: append([]string{}, token.Roles...), Aliases: token.Aliases, Repositories: token.Repositories}, nil
		}
	}
	if a.Issuer == "" || strings.Count(secret, ".") != 2 {
		return identity.Identity{}, ErrRefused
	}
	return a.fromProvider(ctx, secret)
}

func (a *Authenticator) fromProvider(ctx context.Context, secret string) (identity.Identity, error) {
	verifier, err := a.discover(ctx)
	if err != nil {
		return identity.Identity{}, fmt.Errorf("the identity provider cannot be used: %w", err)
	}
	token, err := verifier.Verify(ctx, secret)
	var claims map[string]any
	if err == nil {
		err = token.Claims(&claims)
	}
	if err != nil {
		return identity.Identity{}, fmt.Errorf("%w: %v", ErrRefused, err)
	}
	who := identity.Identity{Roles: []string{}}
	if who.Name, _ = claims[cmp.Or(a.NameClaim, "sub")].(string); who.Name == "" || a.NameClaim == "email" && claims["email_verified"] == false {
		return identity.Identity{}, fmt.Errorf("%w: the token has no verified %s", ErrRefused, cmp.Or(a.NameClaim, "sub"))
	}
	// An alias only ever bars its holder from signing, so it need not be verified.
	for _, claim := range []string{"email", "preferred_username", "nickname"} {
		if alias, _ := claims[claim].(string); alias != "" && alias != who.Name {
			who.Aliases = append(who.Aliases, alias)
		}
	}
	claim := claims[cmp.Or(a.GroupsClaim, "groups")]
	groups, isList := claim.([]any)
	if !isList {
		groups = []any{claim}
	}
	for _, group := range groups {
		if role, ok := group.(string); ok {
			who.Roles = append(who.Roles, role)
		}
	}
	return who, nil
}

// discover asks the provider on first use and until it answers, so that the server starts without it.
func (a *Authenticator) discover(ctx context.Context) (*oidc.IDTokenVerifier, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.verifier == nil {
		provider, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: 10 * time.Second}), a.Issuer)
		if err != nil {
			return nil, err
		}
		a.verifier = provider.Verifier(&oidc.Config{ClientID: a.Audience})
	}
	return a.verifier, nil
}
