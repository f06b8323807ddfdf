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
		return regexp.MustCompile(`(?i)((?:password|passwd|pwd|secret|token|key|sig|signature)=)("[^"]*"|'[^']*'|[^&;\s]+)`)
	})
	// harmless matches a reference to a secret, and one that is redacted already.
	harmless = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\$\{[\w.-]+\}|redacted-[0-9a-f]{6})$`) })
)

// Redact replaces a secret with a short hash, so that an index holds none and still shows a change:
// the whole value where the key's name marks one, and otherwise a password inside a URL or an option.
func Redact(key, value string) string {
	if secretKey(key) {
		return hashed(value)
	}
	if strings.Contains(value, "@") {
		value = replaceSecond(userPassword(), value)
	}
	if strings.Contains(value, "=") {
		value = replaceSecond(namedPassword(), value)
	}
	return value
}

func secretKey(key string) bool {
	name := strings.ToLower(key)
	if open := strings.LastIndex(name, "["); open > 0 && strings.Trim(name[open:], "[]0123456789") == "" {
		name = name[:open]
	}
	name = strings.NewReplacer("-", "", "_", "", ".", "", "]", "").Replace(name)
	for _, plain := range []string{"routingkey", "bindingkey", "partitionkey", "messagekey", "shardingkey"} {
		if strings.HasSuffix(name, plain) {
			return false
		}
	}
	name = strings.TrimSuffix(name, "s")
	for _, suffix := range []string{"password", "passwd", "pwd", "pas", "passphrase", "secret", "token", "key", "credential", "salt", "authorization"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return false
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
