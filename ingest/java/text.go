package java

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// translateEscapes does what javac does before it reads tokens, and the grammar does not: a lone
// carriage return ends a line, and \u000a ends a comment. Otherwise code could hide in comments.
func translateEscapes(text string) string {
	if strings.Contains(text, `\u`) {
		var out strings.Builder
		for i := 0; i < len(text); i++ {
			if r, size := unicodeEscape(text[i:]); size > 0 && (r >= ' ' && r < 0x7f || r == '\n' || r == '\r') {
				out.WriteRune(r)
				i += size - 1
				continue
			}
			if strings.HasPrefix(text[i:], `\\`) {
				out.WriteByte('\\')
				i++
			}
			out.WriteByte(text[i])
		}
		text = out.String()
	}
	text = strings.TrimSuffix(text, "\x1a") // the end-of-file mark of DOS, which javac ignores
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// unicodeEscape reads \uXXXX at the start of s; size is 0 if there is none.
func unicodeEscape(s string) (r rune, size int) {
	if !strings.HasPrefix(s, `\u`) {
		return 0, 0
	}
	digits := strings.TrimLeft(s[1:], "u")
	if len(digits) < 4 {
		return 0, 0
	}
	code, err := strconv.ParseUint(digits[:4], 16, 16)
	if err != nil {
		return 0, 0
	}
	return rune(code), len(s) - len(digits) + 4
}

// literalValue decodes a string, text block or character literal.
func literalValue(literal string) string {
	if block, ok := strings.CutPrefix(literal, `"""`); ok {
		return unescape(stripIndent(strings.TrimSuffix(block, `"""`)))
	}
	if len(literal) < 2 {
		return ""
	}
	return unescape(literal[1 : len(literal)-1])
}

func stripIndent(block string) string {
	lines := strings.Split(block, "\n")[1:]
	indent := len(block)
	for i, line := range lines {
		if rest := strings.TrimLeft(line, " \t"); rest != "" || i == len(lines)-1 {
			indent = min(indent, len(line)-len(rest))
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line[min(indent, len(line)):], " \t")
	}
	return strings.Join(lines, "\n")
}

func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] != '\\' || i+1 == len(s) {
			out.WriteByte(s[i])
			continue
		}
		if r, size := unicodeEscape(s[i:]); size > 0 && utf8.ValidRune(r) {
			out.WriteRune(r)
			i += size - 1
			continue
		}
		i++
		if at := strings.IndexByte(`btnfrs"'\`, s[i]); at >= 0 {
			out.WriteByte("\b\t\n\f\r \"'\\"[at])
		} else if s[i] != '\n' {
			// Octal escapes and surrogates stay as written: no URL, topic or query needs their value.
			out.WriteString(s[i-1 : i+1])
		}
	}
	return out.String()
}
