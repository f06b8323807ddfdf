package auth

import "testing"

// The sample is never written again.
func TestATokensFileOfFormat1Opens(t *testing.T) {
	tokens, err := ReadTokens("testdata/tokens-1.yaml")
	who, refused := (&Authenticator{Tokens: tokens}).Identify(t.Context(), "Bearer sample")
	if err != nil || refused != nil || who.Name != "build-server" || !who.Has("ci") || !who.Covers("any") {
		t.Errorf("%+v, %v, %v", who, err, refused)
	}
}
