package facts

import (
	"strings"
	"unicode/utf8"
)

// Capital returns a name with its first letter in upper case. Code that does not parse has empty names.
func Capital(name string) string {
	_, size := utf8.DecodeRuneInString(name)
	return strings.ToUpper(name[:size]) + name[size:]
}

// Small returns a name with its first letter in lower case.
func Small(name string) string {
	_, size := utf8.DecodeRuneInString(name)
	return strings.ToLower(name[:size]) + name[size:]
}
