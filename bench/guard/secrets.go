package main

import (
	"crypto/ed25519"
	"crypto/x509"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp/syntax"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// common names the providers whose rules count as common.
const common = "aws azure gcp alibaba digitalocean heroku cloudflare github gitlab atlassian npm pypi rubygems artifactory jfrog slack discord telegram " +
	"twilio sendgrid mailgun mailchimp stripe square shopify openai anthropic huggingface databricks datadog grafana sentry new-relic sonar snyk " +
	"hashicorp vault postman facebook twitter dropbox okta jwt private-key"

type place struct {
	File string
	Line int
}

// scan returns the rule found at each place below dir, by us and by the peer, and the CPU time of each.
func (c contest) scan(dir string) (found [2]map[place]string, spent [2]time.Duration, err error) {
	report := filepath.Join(c.Home, "report.json")
	ours := c.Command(c.ours, "guard", "scan", "--json", ".")
	peer := c.Command(c.peer, "dir", ".", "--no-banner", "--redact", "--exit-code=0", "--report-path", report)
	ours.Dir, peer.Dir = dir, dir
	var ourReport struct {
		Findings []struct {
			place
			Rule string
		}
	}
	out, runErr := ours.Output() // fails when it finds something
	if err := json.Unmarshal(out, &ourReport); err != nil {
		return found, spent, fmt.Errorf("%s: %w, %w", ours, runErr, err)
	}
	var peerReport []struct {
		File, RuleID string
		StartLine    int
	}
	if err = peer.Run(); err == nil {
		out, err = os.ReadFile(report)
	}
	if err == nil {
		err = json.Unmarshal(out, &peerReport)
	}
	if err != nil {
		return found, spent, err
	}
	found = [2]map[place]string{{}, {}}
	for _, f := range ourReport.Findings {
		if f.Rule != "host-path" { // the peer does not look for these
			found[0][f.place] = f.Rule
		}
	}
	for _, f := range peerReport {
		found[1][place{f.File, f.StartLine}] = f.RuleID
	}
	return found, [2]time.Duration{cpuTime(ours.ProcessState), cpuTime(peer.ProcessState)}, nil
}

//go:embed false-alarms.tsv
var falseAlarms string

// systems lists every line that either reports, and counts those labelled as false alarms.
func systems(c contest, checkouts []string) error {
	var reported, wrong [2]int
	var total [2]time.Duration
	for _, dir := range checkouts {
		found, spent, err := c.scan(dir)
		if err != nil {
			return err
		}
		for i := range found {
			reported[i], total[i] = reported[i]+len(found[i]), total[i]+spent[i]
			for at := range found[i] {
				if strings.Contains(falseAlarms, fmt.Sprintf("\n%s\t%d\t", filepath.Join(filepath.Base(dir), at.File), at.Line)) {
					wrong[i]++
				}
			}
		}
		either := maps.Clone(found[0])
		maps.Copy(either, found[1])
		var lines []string
		for at := range either {
			lines = append(lines, fmt.Sprintf("%s\t%d\t%s\t%s\n", filepath.Join(filepath.Base(dir), at.File), at.Line, found[0][at], found[1][at]))
		}
		fmt.Print(strings.Join(slices.Sorted(slices.Values(lines)), ""))
	}
	for i, name := range []string{"bizguard", "peer"} {
		fmt.Printf("# %s: %d lines, %d false alarms, %.1f s of CPU\n", name, reported[i], wrong[i], total[i].Seconds())
	}
	return nil
}

// generated draws values from the peer's own patterns, puts each in a file, and counts those that the peer finds.
func generated(c contest, args []string) error {
	const perRule = 20
	var config struct {
		Rules []struct{ ID, Regex, Path string }
	}
	data, err := os.ReadFile(args[0])
	if err == nil {
		err = toml.Unmarshal(data, &config)
	}
	dir := filepath.Join(c.Home, "samples")
	if err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	if err != nil {
		return err
	}
	random, ruleOf := rand.New(rand.NewPCG(1, 2)), map[string]string{}
	for _, rule := range config.Rules {
		pattern, err := syntax.Parse(strings.ReplaceAll(rule.Regex, "(?i)", ""), syntax.Perl)
		if err != nil || rule.Path != "" || strings.HasPrefix(rule.ID, "curl-") { // these describe a file or a command, not a value
			continue
		}
		for i := range perRule {
			extension, text := sample(random, rule.ID, pattern, strings.Contains(rule.Regex, "{0,20}"), i)
			name := fmt.Sprintf("%d.%s", len(ruleOf), extension)
			if ruleOf[name] = rule.ID; os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600) != nil {
				return fmt.Errorf("%s cannot be written", name)
			}
		}
	}
	found, _, err := c.scan(dir)
	valid, seen := map[string]int{}, map[string]int{}
	for at := range found[1] {
		if valid[ruleOf[at.File]]++; found[0][at] != "" {
			seen[ruleOf[at.File]]++
		}
	}
	totals := map[bool][3]int{}
	for _, id := range slices.Sorted(maps.Keys(valid)) {
		isCommon := slices.ContainsFunc(strings.Fields(common), func(name string) bool { return strings.HasPrefix(id+"-", name+"-") })
		sum := totals[isCommon]
		if totals[isCommon] = [3]int{sum[0] + seen[id], sum[1] + valid[id], sum[2] + 1}; seen[id] < valid[id] {
			fmt.Printf("  %s: %d of %d (common: %t)\n", id, seen[id], valid[id], isCommon)
		}
	}
	for _, isCommon := range []bool{true, false} {
		sum := totals[isCommon]
		fmt.Printf("common %t: %d rules, %d of %d found, recall %.3f\n", isCommon, sum[2], sum[0], sum[1], float64(sum[0])/float64(sum[1]))
	}
	return err
}

// sample gives a value a telling name only if its rule needs one.
func sample(random *rand.Rand, id string, pattern *syntax.Regexp, needsName bool, i int) (extension, text string) {
	name, value := "value", pattern
	if needsName {
		name = strings.ReplaceAll(id, "-", "_")
	}
	// The last group is the value, unless it is a part of one that begins with fixed text.
	for _, part := range pattern.Sub {
		if part.Op == syntax.OpCapture && (needsName || pattern.Sub[0].Op != syntax.OpLiteral && !strings.HasSuffix(id, "base64")) {
			value = part
		}
	}
	text = wellFormed(random, id)
	if text == "" {
		text = draw(random, value)
	}
	switch i % 4 {
	case 0:
		return "java", fmt.Sprintf("String %s = \"%s\";\n", name, text)
	case 1:
		return "yml", fmt.Sprintf("%s: %s\n", name, text)
	case 2:
		return "env", fmt.Sprintf("%s=%s\n", strings.ToUpper(name), text)
	}
	return "json", fmt.Sprintf("{\"%s\": \"%s\"}\n", name, text)
}

// wellFormed serves the two rules whose patterns mostly match text that is no key or token.
func wellFormed(random *rand.Rand, id string) string {
	seed, encode := make([]byte, ed25519.SeedSize), base64.RawURLEncoding.EncodeToString
	for i := range seed {
		seed[i] = byte(random.IntN(256))
	}
	switch id {
	case "private-key":
		der, _ := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(seed)) // a supported kind of key
		return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	case "jwt":
		return encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode(fmt.Appendf(nil, `{"sub":"%d"}`, random.Int64())) + "." + encode(seed)
	}
	return ""
}

// draw returns a random text that a pattern matches.
func draw(random *rand.Rand, pattern *syntax.Regexp) string {
	const spread = 24
	var out strings.Builder
	least, most := pattern.Min, pattern.Max
	switch pattern.Op {
	case syntax.OpLiteral:
		return string(pattern.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpCharClass:
		return drawCharacter(random, pattern)
	case syntax.OpAlternate:
		return draw(random, pattern.Sub[random.IntN(len(pattern.Sub))])
	case syntax.OpQuest:
		least, most = 0, 1
	case syntax.OpStar, syntax.OpPlus:
		least, most = 1, -1
	case syntax.OpRepeat:
	default:
		least, most = 1, 1
	}
	if most < 0 || most > least+spread {
		most = least + spread
	}
	for range least + random.IntN(most-least+1) {
		for _, part := range pattern.Sub {
			out.WriteString(draw(random, part))
		}
	}
	return out.String()
}

// drawCharacter draws from base64 where a class allows nearly anything.
func drawCharacter(random *rand.Rand, class *syntax.Regexp) string {
	var allowed []byte
	for i := 0; i < len(class.Rune); i += 2 {
		for c := max(class.Rune[i], ' '); c <= min(class.Rune[i+1], '~'); c++ {
			allowed = append(allowed, byte(c))
		}
	}
	if len(allowed) == 0 || len(allowed) > 80 {
		allowed = []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
	}
	return string(allowed[random.IntN(len(allowed))])
}
