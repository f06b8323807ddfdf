package secrets

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// random makes values at run time, so that this file holds nothing that looks like a credential.
func random(n int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	source, out := rand.New(rand.NewPCG(7, uint64(n))), make([]byte, n)
	for i := range out {
		out[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(out)
}

func TestFindsAndRedacts(t *testing.T) {
	pem := "-----BEGIN RSA PRIVATE" + " KEY-----\n" + random(64) + "\n" + random(20) + "\n-----END RSA PRIVATE KEY-----"
	for _, c := range []struct{ path, format, value, rule string }{
		{"", "see %s.", "ghp_" + random(36), "github-token"},
		{"src/test/A.java", `"a\n%s"`, "AKIA" + strings.ToUpper(random(16)), "aws-access-key"},
		{"", "token: %s", "sk-ant-api03-" + random(95), "anthropic-api-key"},
		{"", "x\n%s\ny", pem, "private-key"},
		{"", "id: %s,", "abc8Q~" + random(34), "azure-client-secret"},
		{"", "request-key: %s", "MIICdwIBADANBg" + "kqhkiG9w0BAQEFAAS" + random(800), "private-key"},
		{"a.yml", "aes-key-value: %s", random(16), "generic-secret"},
		{"", "tls.key: %s", base64.StdEncoding.EncodeToString([]byte(pem + random(4000))), "private-key"},
		{"", "postgres://shop:%s@db/shop", random(14), "url-password"},
		{"a.yml", "  password: %s # prod", "Tr0ub4dor!x9", "password"},
		{"a.yml", "secret: ${JWT_SECRET:%s}", random(32), "generic-secret"},
		{"a.properties", "stripe.api-key=%s\r\n", random(32), "generic-secret"},
		{"A.java", `String apiKey = "%s";`, random(32), "generic-secret"},
		{"A.java", `source.setPassword("%s");`, random(12) + "7", "password"},
		{"A.java", `props.put("client.secret", "%s");`, random(32), "generic-secret"},
		{"A.java", `url = "jdbc:mysql://db/x?user=a&password=%s&ssl=true";`, random(18), "password"},
		{"a.xml", `<password>%s</password>`, random(18), "password"},
		{"a.xml", `<property name="password" value="%s"/>`, random(18), "password"},
		{"a.json", `{"access_token": "%s"}`, random(40), "generic-secret"},
		{"", `curl -H "Authorization: Bearer %s"`, random(40), "authorization-header"},
		{"", `tool --token %s run`, random(40), "generic-secret"},
	} {
		text := fmt.Sprintf(c.format, c.value)
		found := Scan(c.path, text)
		if got, want := Redact(text, found), fmt.Sprintf(c.format, "[REDACTED:"+c.rule+"]"); got != want {
			t.Errorf("%s: got %q, want %q", c.format, got, want)
		} else if again := Scan(c.path, got); again != nil {
			t.Errorf("%s: the redacted text still has %v", c.format, again)
		}
		if encoded, _ := json.Marshal(found); strings.Contains(string(encoded), c.value[len(c.value)-8:]) {
			t.Errorf("%s: the finding shows the value", c.format)
		}
	}
}

func TestPlaceholdersPass(t *testing.T) {
	for _, text := range []string{
		"ghp_" + strings.Repeat("x", 36), "AKIA" + "IOSFODNN7EXAMPLE", "password: ${DB_PASSWORD}", "password: root", "password: admin123",
		"api_key = <your-api-key>", "api_key=YOUR_API_KEY_GOES_HERE_123", "token: {{ secrets.GITHUB_TOKEN }}", "secret: order-service-client-secret",
		`password = "Must have 8 characters"`, "mysql://root:root@localhost/db", "password: ENC(" + random(32) + ")",
		`key.replace("-----BEGIN PRIVATE KEY-----", "").replace("-----END PRIVATE KEY-----", "")`,
		"commit " + strings.Repeat("3fa9c1d07b", 4), "cacheKey: " + random(32), "token = oauth2TokenService.create(user1)",
		"sk-learn-is-a-library-for-machine-learning-in-python", "secret: 0123456789abcdef0123456789abcdef", "password", "Bearer",
		base64.StdEncoding.EncodeToString([]byte("-----BEGIN PUBLIC KEY-----\n" + random(300))),
		"s.findOrderByUser2Reference()", "s.toBase64UrlEncodedString", "secret: /run/secrets/db_password_v2", "nextPageToken: " + random(32),
	} {
		if found := Scan("", text); found != nil {
			t.Errorf("%q: false alarm %v", text, found)
		}
	}
}

func TestPlaceCountsCharacters(t *testing.T) {
	token := "npm_" + random(36)
	found := Scan("", "\ufeffé "+token+"\r\n\r\n密钥 "+token+" "+token)
	got := ""
	for _, f := range found {
		got += fmt.Sprintf("%d:%d ", f.Line, f.Column)
	}
	if got != "1:3 3:4 3:45 " || found[0].Hash != found[2].Hash {
		t.Errorf("places %q, findings %v", got, found)
	}
}

func TestHostPaths(t *testing.T) {
	text := `/home/mira/app /Users/jo C:\Users\kim\x /srv/me/y /srv/melon https://a.org/home/mira/x /home/user/x GET /home/index /home/runner/work`
	want := `~/app ~ ~\x ~/y /srv/melon https://a.org/home/mira/x /home/user/x GET /home/index /home/runner/work`
	if got := Redact(text, HostPaths(text, "/srv/me", true)); got != want {
		t.Errorf("got %s", got)
	}
	if found := HostPaths(text, "/srv/me", false); len(found) != 1 {
		t.Errorf("own home only: %v", found)
	}
}

func TestExemptionsAndAdded(t *testing.T) {
	old := "npm_" + random(36)
	found := Scan("", old+" ghp_"+random(37))
	for exemption, left := range map[Exemption]int{
		{}: 2, {Rule: "npm-token"}: 1, {Hash: found[1].Hash}: 1, {Path: "docs"}: 0, {Path: "**/*.md"}: 0, {Path: "*.md"}: 2,
		{Path: "src/**", Rule: "npm-token"}: 2,
	} {
		if got := Without(found, "docs/a/b.md", []Exemption{exemption}); len(got) != left {
			t.Errorf("%+v leaves %d, want %d", exemption, len(got), left)
		}
	}
	if added := Added(Scan("", "\n\n"+old), found); len(added) != 1 || added[0].Rule != "github-token" {
		t.Errorf("added: %v", added)
	}
}
