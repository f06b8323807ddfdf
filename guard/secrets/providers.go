package secrets

import (
	"encoding/base64"
	"regexp"
	"strings"
	"sync"
)

// provider describes a token by its possible prefixes and a pattern for the rest.
type provider struct{ rule, prefixes, rest string }

const (
	alnum   = `[A-Za-z0-9]`
	urlSafe = `[\w-]`
	hexa    = `[0-9a-fA-F]`
	b64     = `[A-Za-z0-9+/=]`

	maxTokenLength = 4096
	// encodedPEM is "-----BEGIN " in base64, as a Kubernetes secret holds it.
	encodedPEM = "LS0tLS1CRUdJTi"
)

var providers = [...]provider{
	{"1password-secret-key", "A3-", `[A-Z0-9]{6}-[A-Z0-9-]{29,30}`},
	{"1password-service-token", "ops_eyJ", `[\w+/=-]{100,}`},
	{"adobe-client-secret", "p8e-", urlSafe + `{32}`},
	{"age-secret-key", "AGE-SECRET-KEY-1", `[0-9A-Z]{58}`},
	{"airtable-token", "pat", alnum + `{14}\.` + hexa + `{64}`},
	{"alibaba-access-key", "LTAI", alnum + `{12,20}`},
	{"anthropic-api-key", "sk-ant-", urlSafe + `{32,}`},
	{"artifactory-token", "AKCp cmVmd", alnum + `{59,70}`},
	{"atlassian-api-token", "ATATT3 ATCTT3", `[\w=-]{100,}`},
	{"aws-access-key", "AKIA ASIA ABIA ACCA", `[A-Z0-9]{16}`},
	{"aws-access-key", "A3T", `[A-Z0-9]{17}`},
	{"aws-bedrock-key", "bedrock-api-key-", b64 + `{28,}`},
	{"aws-bedrock-key", "ABSK", b64 + `{100,}`},
	{"buildkite-token", "bkua_", hexa + `{40}`},
	{"clojars-token", "CLOJARS_", alnum + `{60}`},
	{"cloudflare-origin-key", "v1.0-", hexa + `{24}-` + hexa + `{146}`},
	{"databricks-token", "dapi", hexa + `{32}(?:-\d)?`},
	{"digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", hexa + `{64}`},
	{"discord-webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", `\d{17,20}/` + urlSafe + `{60,}`},
	{"docker-token", "dckr_pat_ dckr_oat_", urlSafe + `{27,}`},
	{"doppler-token", "dp.pt. dp.st. dp.sa. dp.ct.", `(?:[a-z0-9_-]{2,35}\.)?` + alnum + `{40,44}`},
	{"duffel-token", "duffel_live_ duffel_test_", `[\w=-]{43}`},
	{"dynatrace-token", "dt0c01.", alnum + `{24}\.` + alnum + `{64}`},
	{"easypost-token", "EZAK EZTK", alnum + `{54}`},
	{"facebook-token", "EAAM EAAC EAAB EAAG", alnum + `{100,}`},
	{"figma-token", "figd_", urlSafe + `{40,}`},
	{"flutterwave-secret-key", "FLWSECK_TEST- FLWSECK-", alnum + `{12,32}(?:-X)?`},
	{"flyio-token", "fo1_ fm1a_ fm1r_ fm2_", `[\w+/=-]{43,}`},
	{"frameio-token", "fio-u-", `[\w=-]{64}`},
	{"github-token", "ghp_ gho_ ghu_ ghs_ ghr_", alnum + `{36,255}`},
	{"github-token", "github_pat_", `\w{60,255}`},
	{"gitlab-token", "glpat- gldt- glrt- glptt- gloas- glsoat- glft- glffct- glimt- glagent- glcbt- GR1348941", urlSafe + `{20,}(?:\.\w{2,9}){0,2}`},
	{"gitlab-session", "_gitlab_session=", alnum + `{32}`},
	{"google-api-key", "AIza", urlSafe + `{35}`},
	{"google-oauth-secret", "GOCSPX-", urlSafe + `{28}`},
	{"google-oauth-token", "ya29.", `[\w.-]{50,}`},
	{"grafana-token", "glsa_", alnum + `{32}_` + hexa + `{8}`},
	{"grafana-token", "glc_ eyJrIjoi", b64 + `{32,}`},
	{"groq-api-key", "gsk_", alnum + `{52}`},
	{"harness-api-key", "pat. sat.", urlSafe + `{22}\.` + alnum + `{24}\.` + alnum + `{20}`},
	{"heroku-api-key", "HRKU-", urlSafe + `{36,}`},
	{"huggingface-token", "hf_ api_org_", alnum + `{34,40}`},
	{"infracost-token", "ico-", alnum + `{32}`},
	{"jwt", "eyJ", urlSafe + `{10,}={0,2}\.ey` + urlSafe + `{10,}={0,2}\.` + urlSafe + `{20,}`},
	{"jwt", "ZXlK", `[\w+/=-]{40,}`},
	{"linear-api-key", "lin_api_", alnum + `{40}`},
	{"mailgun-key", "key-", hexa + `{32}`},
	{"netlify-token", "nfp_", alnum + `{36,}`},
	{"new-relic-key", "NRAK- NRII-", `[A-Za-z0-9-]{27,32}`},
	{"notion-token", "ntn_", alnum + `{40,50}`},
	{"npm-token", "npm_", alnum + `{36}`},
	{"octopus-api-key", "API-", `[A-Z0-9]{26}`},
	{"openai-api-key", "sk-proj- sk-svcacct- sk-admin-", urlSafe + `{40,}`},
	{"openrouter-api-key", "sk-or-v1-", hexa + `{64}`},
	{"openai-api-key", "sk-", alnum + `{32,}`},
	{"openshift-token", "sha256~", urlSafe + `{43}`},
	{"perplexity-api-key", "pplx-", alnum + `{48}`},
	{"planetscale-token", "pscale_tkn_ pscale_pw_ pscale_oauth_", `[\w=.-]{32,64}`},
	{"postman-api-key", "PMAK-", hexa + `{24}-` + hexa + `{34}`},
	{"prefect-token", "pnu_", alnum + `{36}`},
	{"private-key", "MII", b64 + `{4,5}(?:BADANBgkqhkiG9w0BAQEFAAS|BAAKCAQEA|BAAKBgQ|BAAKCAgEA)` + b64 + `{200,}`},
	{"private-key", encodedPEM, b64 + `{100,}`},
	{"pulumi-token", "pul-", hexa + `{40}`},
	{"pypi-token", "pypi-AgE", urlSafe + `{50,}`},
	{"readme-token", "rdme_", alnum + `{70}`},
	{"replicate-token", "r8_", alnum + `{37}`},
	{"rubygems-token", "rubygems_", hexa + `{48}`},
	{"scalingo-token", "tk-us-", urlSafe + `{48}`},
	{"sendgrid-api-key", "SG.", `[\w=.-]{66}`},
	{"sendinblue-api-key", "xkeysib-", hexa + `{64}-` + alnum + `{16}`},
	{"sentry-token", "sntryu_ sntrys_", `[\w+/=]{64,}`},
	{"shippo-token", "shippo_live_ shippo_test_", hexa + `{40}`},
	{"shopify-token", "shpat_ shpca_ shppa_ shpss_", hexa + `{32}`},
	{"slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxo- xoxe- xoxe.xoxp- xoxe.xoxb- xapp-", `[A-Za-z0-9-]{19,}`},
	{"slack-webhook", "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/", `[A-Za-z0-9+/]{40,}`},
	{"sonar-token", "squ_ sqp_ sqa_", alnum + `{40}`},
	{"sourcegraph-token", "sgp_", `(?:(?:` + hexa + `{16}|local)_)?` + hexa + `{40}`},
	{"square-token", "sq0atp- sq0csp-", urlSafe + `{22,60}`},
	{"square-token", "EAAA", urlSafe + `{60}`},
	{"stripe-secret-key", "sk_live_ rk_live_ sk_test_ rk_test_ sk_prod_ rk_prod_", alnum + `{12,}`},
	{"stripe-webhook-secret", "whsec_", b64 + `{32,}`},
	{"supabase-token", "sbp_ sb_secret_", urlSafe + `{31,40}`},
	{"tailscale-key", "tskey-", `[a-z]+-` + alnum + `{10,}-` + alnum + `{20,}`},
	{"tencent-secret-id", "AKID", alnum + `{32}`},
	{"teams-webhook", "webhook.office.com/webhookb2/", `[\w@-]{73}/IncomingWebhook/[\w/-]{60,}`},
	{"terraform-token", "atlasv1.", `[\w=-]{60,}`},
	{"twilio-api-key", "SK", hexa + `{32}`},
	{"vault-token", "hvs. hvb. hvr.", urlSafe + `{24,}`},
	{"vault-token", "s.", alnum + `{24}`},
	{"xai-api-key", "xai-", alnum + `{80}`},
}

type prefixed struct {
	rule, prefix string
	rest         func() *regexp.Regexp
}

// prefixIndex finds candidates by their first two bytes. A pattern is compiled only once its prefix is seen.
type prefixIndex struct {
	seconds    [128][2]uint64
	candidates map[string][]prefixed
}

var byPrefix = sync.OnceValue(func() *prefixIndex {
	index := &prefixIndex{candidates: make(map[string][]prefixed, len(providers))}
	for _, p := range providers {
		rest := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + p.rest + `)`) })
		for prefix := range strings.FieldsSeq(p.prefixes) {
			index.seconds[prefix[0]][prefix[1]/64] |= 1 << (prefix[1] % 64)
			index.candidates[prefix[:2]] = append(index.candidates[prefix[:2]], prefixed{p.rule, prefix, rest})
		}
	}
	return index
})

func providerTokens(text string) []span {
	const shortest = 16
	if len(text) < shortest {
		return nil
	}
	index := byPrefix()
	var spans []span
	for i := 0; i+shortest <= len(text); i++ {
		first, second := text[i], text[i+1]
		if first|second >= 128 || index.seconds[first][second/64]&(1<<(second%64)) == 0 || !startsWord(text, i) {
			continue
		}
		for _, candidate := range index.candidates[text[i:i+2]] {
			if end := candidate.match(text, i); end > 0 {
				spans = append(spans, span{candidate.rule, i, end})
				i = end - 1
				break
			}
		}
	}
	return spans
}

// startsWord also accepts the place after an escape, as in "a\nghp_..." or "%20ghp_...".
func startsWord(text string, i int) bool {
	return i == 0 || !isAlnum(text[i-1]) || i >= 2 && text[i-2] == '\\' || i >= 3 && text[i-3] == '%'
}

// match returns where the token that starts at an offset ends, or 0.
func (p prefixed) match(text string, at int) int {
	if !strings.HasPrefix(text[at:], p.prefix) {
		return 0
	}
	from := at + len(p.prefix)
	// No token has a separator this early; prose that only begins like one never reaches a pattern.
	if head := window(text, from, 12); len(head) < 12 || strings.ContainsAny(head, " \t\r\n\"'(),;<>") {
		return 0
	}
	rest := p.rest().FindString(window(text, from, maxTokenLength))
	end := from + len(rest)
	switch {
	case rest == "", len(rest) < maxTokenLength && end < len(text) && isAlnum(text[end]):
		return 0
	case isFiller(rest), len(rest) >= 20 && wordiness(rest) > 0.85:
		return 0
	case p.prefix == "s." && (wordiness(rest) > 0.45 || classesOf(rest).digit == 0): // or a member of a variable s
		return 0
	case p.prefix == encodedPEM && !encodesPrivateKey(text[at:end]):
		return 0
	case p.prefix == "eyJ" && isSampleJWT(text[at:end]), insideBlob(text, at):
		return 0
	}
	for end < len(text) && len(rest) == maxTokenLength && (isAlnum(text[end]) || strings.IndexByte("+/=_-", text[end]) >= 0) {
		end++
	}
	return end
}

// insideBlob reports whether an offset lies deep in base64 data, where any prefix turns up by chance.
func insideBlob(text string, at int) bool {
	const depth = 64
	if at < depth {
		return false
	}
	for _, c := range []byte(text[at-depth : at]) {
		if !isAlnum(c) && c != '+' && c != '/' {
			return false
		}
	}
	return true
}

func encodesPrivateKey(value string) bool {
	header, _ := base64.StdEncoding.DecodeString(value[:48])
	return strings.Contains(string(header), "PRIVATE KEY")
}

func isSampleJWT(token string) bool {
	claims, _ := base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])
	return containsAny(string(claims), `"John Doe"`, `"1234567890"`)
}
