// Package auth turns a bearer token into an identity.
package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"bizguard/ingest/source"
	"bizguard/internal/identity"
)

// Token is one entry of a tokens file. The file holds only hashes, so it gives nothing away.
type Token struct {
	Name  string   `json:"name"`
	Roles []string `json:"roles"`
	// Aliases and Repositories are as in an identity.
	Aliases      []string `json:"aliases,omitempty"`
	Repositories []string `json:"repositories,omitempty"`
	SHA256       string   `json:"sha256"`
}

// Validate refuses a limit that would not hold as it reads.
func (t Token) Validate() error {
	if t.Repositories != nil && (len(t.Repositories) == 0 || !slices.Contains(t.Roles, identity.CI)) {
		return fmt.Errorf("the token %s lists repositories, which takes at least one, and the role %s", t.Name, identity.CI)
	}
	for _, pattern := range t.Repositories {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return fmt.Errorf("the token %s lists %q, which is neither a repository nor a pattern such as coupon-*", t.Name, pattern)
		}
	}
	return nil
}

// NewToken returns a fresh secret and its entry.
func NewToken(name string, roles []string) (secret string, entry Token) {
	secret = "bg_" + rand.Text()
	return secret, Token{Name: name, Roles: roles, SHA256: hash(secret)}
}

// SharedToken returns the entry for BIZGUARD_TOKEN. Many hold it, so it acts as CI and never approves.
func SharedToken(secret string) Token {
	return Token{Name: "shared-token", Roles: []string{identity.CI}, SHA256: hash(strings.TrimSpace(secret))}
}

func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// ReadTokens reads a tokens file: a YAML list of entries.
func ReadTokens(file string) (tokens []Token, err error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if err := yaml.UnmarshalWithOptions(source.Text(content), &tokens, yaml.Strict()); err != nil {
		return nil, fmt.Errorf("%s: %s", file, yaml.FormatError(err, false, false))
	}
	if len(tokens) == 0 {
		return nil, fmt.Errorf("%s holds no token", file)
	}
	seen := map[string]bool{}
	for i := range tokens {
		token := &tokens[i]
		token.SHA256 = strings.ToLower(token.SHA256)
		if sum, err := hex.DecodeString(token.SHA256); err != nil || len(sum) != sha256.Size || token.Name == "" || seen[token.SHA256] {
			return nil, fmt.Errorf("%s: entry %d needs a name, and a sha256 of its own in 64 hex digits", file, i+1)
		}
		if err := token.Validate(); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		seen[token.SHA256] = true
	}
	return tokens, nil
}
