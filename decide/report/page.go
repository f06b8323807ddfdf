// Package report writes decisions and graphs for people and for other programs.
package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"bizguard/policy"
)

// Page is a terminal or a file that text goes to.
type Page struct {
	io.Writer
	Colour bool
}

// Style is how some words stand out on a terminal.
type Style string

// The styles, as ANSI codes.
const (
	Bold  Style = "1"
	Faint Style = "2"
	Place Style = "36"
)

// StyleOf returns the style of a verdict.
func StyleOf(v policy.Verdict) Style {
	return map[policy.Verdict]Style{policy.Allow: "1;32", policy.AllowWithTests: "1;34", policy.RequireApproval: "1;33",
		policy.CheckIncomplete: "1;35", policy.Block: "1;31"}[v]
}

// Styled is text that Line leaves as it is.
type Styled string

// Paint gives text a style.
func (p Page) Paint(style Style, text string) Styled {
	if !p.Colour {
		return Styled(Printable(text))
	}
	return Styled("\x1b[" + string(style) + "m" + Printable(text) + "\x1b[0m")
}

// Line writes a line. Strings among the arguments may come from source, and so are made printable.
func (p Page) Line(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = Printable(text)
		}
	}
	fmt.Fprintf(p, format+"\n", args...)
}

// Printable replaces what would steer a terminal or reorder a line.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// List joins up to most items, and counts the rest.
func List(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// Command writes a command as it would be typed in a POSIX shell.
func Command(dir string, arguments []string) string {
	quoted := func(word string) string {
		if word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:=,+-") == "" {
			return word
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var words []string
	if dir != "" && dir != "." {
		words = []string{"cd", quoted(dir), "&&"}
	}
	for _, argument := range arguments {
		words = append(words, quoted(argument))
	}
	return strings.Join(words, " ")
}
