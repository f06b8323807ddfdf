package neo4j

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// escapeBase starts 256 private-use characters, which stand for bytes that a property cannot hold.
const escapeBase = 0x10fe00

func isEscape(r rune) bool { return r >= escapeBase && r < escapeBase+256 }

// escape makes any bytes valid text without NUL, reversibly. Ordinary text is unchanged.
func escape(s string) string {
	special := func(r rune) bool { return r == 0 || r == utf8.RuneError || isEscape(r) }
	if !strings.ContainsFunc(s, special) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if special(r) {
			for _, b := range []byte(s[:size]) {
				out.WriteRune(escapeBase + rune(b))
			}
		} else {
			out.WriteRune(r)
		}
		s = s[size:]
	}
	return out.String()
}

// unescape reads a property that escape wrote. An absent one is empty.
func unescape(value any) string {
	s, _ := value.(string)
	if !strings.ContainsFunc(s, isEscape) {
		return s
	}
	var out []byte
	for _, r := range s {
		if isEscape(r) {
			out = append(out, byte(r-escapeBase))
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

// sortable gives each byte a character, so that Cypher orders the result as Go orders s.
func sortable(s string) string {
	out := make([]byte, 0, len(s))
	for _, b := range []byte(s) {
		out = utf8.AppendRune(out, rune(b))
	}
	return string(out)
}

func unsortable(value any) string {
	s, _ := value.(string)
	out := make([]byte, 0, len(s))
	for _, r := range s {
		out = append(out, byte(r))
	}
	return string(out)
}

// pack joins fields that only this package reads: one property is much cheaper than several.
func pack(fields ...string) string {
	for i, field := range fields {
		fields[i] = escape(field)
	}
	return strings.Join(fields, "\x00")
}

func unpack(value any) []string {
	s, _ := value.(string)
	fields := strings.Split(s, "\x00")
	for i, field := range fields {
		fields[i] = unescape(field)
	}
	return fields
}

// key stands for a name in an index, whose entries are limited to about 8 kB.
func (c *connection) key(name string) string {
	sum := sha256.Sum256([]byte(c.namespace + "\x00" + name))
	return base64.RawURLEncoding.EncodeToString(sum[:16])
}

func (c *connection) keys(names []string) []string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = c.key(name)
	}
	return keys
}

func integer(value any) int {
	n, _ := value.(int64)
	return int(n)
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}
