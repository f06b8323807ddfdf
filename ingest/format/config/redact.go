package config

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"sync"
)

var (
	userPassword  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://[^/\s:@]*:|:thin:\w+/)([^/\s]+)@`) })
	namedPassword = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)((?:password|passwd|pwd|secret|token|key|sig|signature)(?:=|"\s*:\s*))("[^"]*"|'[^']*'|[^&;\s]+)`)
	})
	authorization = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b((?:Bearer|Basic) +)([^\s"',]{6,})`) })
	longWord      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9+]{24,}`) })
	// harmless matches a reference to a secret, and one that is redacted already.
	harmless = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\$\{[\w.-]+\}|redacted-[0-9a-f]{6})$`) })
)

// Redact replaces a secret with a short hash, so that an index holds none and still shows a change:
// the whole value where the key's name marks one, and otherwise a password or token inside the value.
func Redact(key, value string) string {
	if secretKey(key) {
		return hashed(value)
	}
	if strings.Contains(value, "@") {
		value = replaceSecond(userPassword(), value)
	}
	if strings.ContainsAny(value, `="`) {
		value = replaceSecond(namedPassword(), value)
	}
	if strings.Contains(value, "Bearer ") || strings.Contains(value, "Basic ") {
		value = replaceSecond(authorization(), value)
	}
	return longWord().ReplaceAllStringFunc(value, hashedIfRandom)
}

// hashedIfRandom tells a token from a long class name by how often it changes between letters and digits.
func hashedIfRandom(word string) string {
	changes := 0
	for i := 1; i < len(word); i++ {
		if word[i] <= '9' != (word[i-1] <= '9') {
			changes++
		}
	}
	if changes < 5 {
		return word
	}
	return hashed(word)
}

func secretKey(key string) bool {
	name := strings.ToLower(key)
	if open := strings.LastIndex(name, "["); open > 0 && strings.Trim(name[open:], "[]0123456789") == "" {
		name = name[:open]
	}
	group := strings.Contains("."+name, ".secrets.") || strings.Contains("."+name, ".credentials.")
	name = strings.NewReplacer("-", "", "_", "", ".", "", "]", "").Replace(name)
	for _, plain := range []string{"routingkey", "bindingkey", "partitionkey", "messagekey", "shardingkey"} {
		if strings.HasSuffix(name, plain) {
			return false
		}
	}
	name = strings.TrimSuffix(name, "s")
	for _, suffix := range []string{"password", "passwd", "pwd", "pas", "passphrase", "secret", "token", "key", "credential", "salt", "authorization", "keyid"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	// Alone, "auth" also names a service, whose URL is needed; a cache's is its password.
	return group || strings.HasSuffix(name, "redisauth")
}

func replaceSecond(pattern *regexp.Regexp, text string) string {
	var out strings.Builder
	done := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		out.WriteString(text[done:match[4]] + hashed(text[match[4]:match[5]]))
		done = match[5]
	}
	return out.String() + text[done:]
}

func hashed(secret string) string {
	if secret == "" || harmless().MatchString(secret) {
		return secret
	}
	sum := sha256.Sum256([]byte(secret))
	return "redacted-" + hex.EncodeToString(sum[:3])
}
