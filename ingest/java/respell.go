package java

import (
	"regexp"
	"strings"
	"sync"
)

// mark is a name to the grammar and unheard of in code. Respelt source has it for the dots of a
// pattern, as the record that holds a case's patterns, and before a constructor's late this or super.
const mark = "$¢"

// newerForms matches comments and literals first, so that nothing in them is taken for a form.
var newerForms = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//[^\n]*|/\*.*?\*/` +
		`|\b(?P<delegation>(?:super|this)\s*\()` +
		`|\b(?P<module>import\s+module\s+[\w.]+\s*;)` +
		`|(?P<varargs>(?:@[\w.]+(?:\([^()]*\))?\s*)+)\.\.\.` +
		`|\bcase\s+(?P<labels>[\w.$]+(?:\s*[(<\[]|\s+\w))` +
		`|\binstanceof\s+(?P<record>[\w.$]+\s*(?:<[^()]*>\s*)?\()`)
})

// respell writes the valid forms that the grammar lacks as ones that it has, on the same lines:
// statements before super(...), module imports, annotated varargs, and patterns that are
// qualified, final or several to a case.
func respell(text string) string {
	var out strings.Builder
	done, forms := 0, newerForms()
	for _, match := range forms.FindAllStringSubmatchIndex(text, -1) {
		for group, form := range forms.SubexpNames() {
			start, end := match[2*group], match[2*group+1]
			if form == "" || start < done {
				continue
			}
			spelt := strings.Repeat("\n", strings.Count(text[start:end], "\n"))
			switch form {
			case "delegation":
				spelt = mark + text[start:end]
				if strings.HasSuffix(text[:start], ".") {
					continue
				}
			case "module":
				if strings.Contains(text[start:end], " java.") {
					spelt += "import java.io.*; import java.math.*; import java.time.*; import java.util.*;" +
						"import java.util.concurrent.*; import java.util.function.*; import java.util.stream.*;"
				}
			case "labels", "record":
				end = start + patternsLength(text[start:], form == "record")
				spelt = strings.NewReplacer(".", mark, "(final ", "(", " final ", " ").Replace(" " + text[start:end])
				if form == "labels" {
					spelt = mark + "(" + spelt + ")"
				}
			}
			out.WriteString(text[done:start] + spelt)
			done = end
		}
	}
	return out.String() + text[done:]
}

// patternsLength measures one record pattern, or all the patterns of a case.
func patternsLength(text string, one bool) int {
	depth := 0
	for i, c := range []byte(text) {
		switch {
		case c == '(':
			depth++
		case c == ')':
			if depth--; one && depth == 0 {
				return i + 1
			}
		case strings.IndexByte("-:;{}", c) >= 0, depth == 0 && c <= ' ' && strings.HasPrefix(text[i+1:], "when") && len(text) > i+5 && text[i+5] <= '(':
			return i
		}
	}
	return len(text)
}
