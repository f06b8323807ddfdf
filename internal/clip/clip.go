// Package clip shortens text without splitting a character.
package clip

import "strings"

// Bytes keeps at most that many bytes of a text, and adds the mark if it dropped any.
func Bytes(text string, most int, mark string) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + mark
}
