package team

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bizguard/guard/secrets"
	"bizguard/ingest"
	"bizguard/ingest/facts"
	"bizguard/ingest/format/config"
	"bizguard/ingest/governance"
)

// concealBudget bounds the bytes that are parsed again to conceal one file.
const concealBudget = 32 << 20

var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t#-]*["']?([\w.\[\]-]+)["']?[ \t]*[:=][ \t]*(?:"([^"\r\n]+)"|'([^'\r\n]+)'|(\S.*?)["']?(?:[ \t]+#.*|[ \t\r]*)$)`)
})

// Conceal returns a file without its secrets, to be stored. It makes just those replacements that
// leave the file's facts as they were, so no decision can tell. The facts of configuration hold a
// short hash in place of each secret, and that is what the text gets.
func Conceal(path string, content []byte) []byte {
	text := string(content)
	found := secrets.Scan(path, text)
	// Governance is read from its text, so its facts prove nothing.
	if governance.Wants(path) || len(found) == 0 && !mayBeConfiguration(path) {
		return content
	}
	want, budget := ingest.Read(path, content), concealBudget
	if mayBeConfiguration(path) {
		found = apart(append(settings(text, want), found...))
	}
	var kept []secrets.Finding
	var try func(some []secrets.Finding)
	try = func(some []secrets.Finding) {
		if budget -= len(text); len(some) == 0 || budget < 0 {
			return
		}
		if with := slices.Concat(kept, some); reflect.DeepEqual(ingest.Read(path, []byte(secrets.Redact(text, with))), want) {
			kept = with
		} else if len(some) > 1 {
			try(some[:len(some)/2])
			try(some[len(some)/2:])
		}
	}
	try(found)
	return []byte(secrets.Redact(text, kept))
}

func mayBeConfiguration(path string) bool {
	return slices.ContainsFunc([]string{".yaml", ".yml", ".properties", ".env"}, func(ending string) bool { return strings.HasSuffix(path, ending) })
}

// settings finds the values that their key marks as secret, whose hash the facts hold, or that
// lie in a file with a Kubernetes Secret.
func settings(text string, read *facts.File) []secrets.Finding {
	var found []secrets.Finding
	hasSecret := strings.Contains(text, "kind: Secret")
	for _, match := range assignment().FindAllStringSubmatchIndex(text, -1) {
		start, end := max(match[4], match[6], match[8]), max(match[5], match[7], match[9])
		key, value := text[match[2]:match[3]], text[start:end]
		redacted := config.Redact(key, value)
		inSecret := hasSecret && !slices.Contains([]string{"apiVersion", "kind", "name", "namespace", "type"}, key)
		if whole := config.Redact("secret", value); inSecret || read != nil && strings.Contains(read.Document, whole) {
			redacted = whole
		}
		if redacted != value {
			found = append(found, secrets.Finding{Offset: start, Length: len(value), Replacement: redacted})
		}
	}
	return found
}

// apart sorts findings, and drops each that overlaps an earlier one.
func apart(found []secrets.Finding) []secrets.Finding {
	slices.SortStableFunc(found, func(a, b secrets.Finding) int { return cmp.Compare(a.Offset, b.Offset) })
	var kept []secrets.Finding
	end := 0
	for _, f := range found {
		if f.Offset >= end {
			kept, end = append(kept, f), f.Offset+f.Length
		}
	}
	return kept
}
