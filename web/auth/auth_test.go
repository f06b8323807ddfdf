package auth

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
)

func TestProviderTokens(t *testing.T) {
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	otherKey, _ := rsa.GenerateKey(rand.Reader, 2048)
	provider := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.RS256}}}
	server := httptest.NewServer(provider)
	defer server.Close()
	provider.SetIssuer(server.URL)
	header := func(key *rsa.PrivateKey, changes map[string]any) string {
		claims := map[string]any{"iss": server.URL, "aud": "bizguard", "sub": "user-1", "groups": []string{"merchant"}, "exp": time.Now().Add(time.Hour).Unix()}
		maps.Copy(claims, changes)
		text, _ := json.Marshal(claims)
		return "Bearer " + oidctest.SignIDToken(key, "key", oidc.RS256, string(text))
	}
	a := &Authenticator{Issuer: server.URL, Audience: "bizguard"}
	if who, err := a.Identify(t.Context(), header(key, nil)); err != nil || who.Name != "user-1" || !slices.Equal(who.Roles, []string{"merchant"}) {
		t.Fatal(who, err)
	}
	if who, err := a.Identify(t.Context(), header(key, map[string]any{"email": "w@example.com"})); err != nil || !slices.Equal(who.Aliases, []string{"w@example.com"}) {
		t.Fatal(who, err)
	}
	for name, bad := range map[string]string{
		"another key": header(otherKey, nil), "another audience": header(key, map[string]any{"aud": "other"}),
		"expired": header(key, map[string]any{"exp": 1}), "another issuer": header(key, map[string]any{"iss": "other"}),
		"no name": header(key, map[string]any{"sub": ""}), "none": "",
	} {
		if _, err := a.Identify(t.Context(), bad); !errors.Is(err, ErrRefused) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTokensFile(t *testing.T) {
	secret, entry := NewToken("build", []string{"ci"})
	line, _ := json.Marshal(entry)
	file := filepath.Join(t.TempDir(), "tokens.yaml")
	for text, sound := range map[string]bool{
		"\ufeff- " + string(line) + "\r\n": true, "": false, "- {name: a, sha256: short}": false,
		"- " + string(line) + "\n- " + string(line): false, "- {name: a, token: plain}": false,
	} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		tokens, err := ReadTokens(file)
		if (err == nil) != sound {
			t.Errorf("%q: %v", text, err)
		}
		if who, _ := (&Authenticator{Tokens: tokens}).Identify(t.Context(), "Bearer "+secret); (who.Name == "build") != sound {
			t.Errorf("%q: %v", text, who)
		}
	}
}
