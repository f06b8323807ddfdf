package gradle

import "strings"

type tokenKind uint8

const (
	word    tokenKind = iota + 1 // a name with its dots, such as libs.spring.web
	literal                      // a string without its quotes
	mark                         // one character of punctuation; a line break is ";"
)

type token struct {
	kind tokenKind
	text string
}

func (t token) is(punctuation string) bool { return t.kind == mark && t.text == punctuation }

// tokenize reads as much of Groovy and Kotlin as they share. A line break is dropped where
// the statement goes on.
func tokenize(text string) []token {
	var tokens []token
	for at := 0; at < len(text); {
		rest, c, size := text[at:], text[at], 1
		switch {
		case strings.HasPrefix(rest, "//"):
			size = upTo(rest, "\n")
		case strings.HasPrefix(rest, "/*"):
			size = upTo(rest[2:], "*/") + 4
		case strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''"):
			size = upTo(rest[3:], rest[:3]) + 6
			tokens = append(tokens, token{literal, rest[3 : size-3]})
		case c == '"' || c == '\'' || c == '`':
			size = stringEnd(rest) + 1
			tokens = append(tokens, token{literal, rest[1 : size-1]})
		case inWord(c):
			for size < len(rest) && inWord(rest[size]) {
				size++
			}
			tokens = append(tokens, token{word, rest[:size]})
		case c == '\n':
			if n := len(tokens); n > 0 && !tokens[n-1].is(",") && !tokens[n-1].is("=") {
				tokens = append(tokens, token{mark, ";"})
			}
		case c > ' ':
			tokens = append(tokens, token{mark, rest[:1]})
		}
		at += size
	}
	return tokens
}

func upTo(text, end string) int {
	before, _, _ := strings.Cut(text, end)
	return len(before)
}

// stringEnd finds the closing quote, or the end of the line, past any ${...}.
func stringEnd(text string) int {
	interpolating := false
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n' || c == text[0] && !interpolating:
			return i
		case c == '\\':
			i++
		case c == '{' && text[i-1] == '$' && text[0] == '"':
			interpolating = true
		case c == '}':
			interpolating = false
		}
	}
	return len(text)
}

func inWord(c byte) bool {
	return c == '_' || c == '.' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// statement is the tokens up to a line break, with the statements of the blocks among them.
type statement struct {
	tokens []token
	body   []statement
}

const maxDepth = 100

// parse reads the statements up to the end of a block, and returns the tokens after it.
func parse(tokens []token, depth int) (statements []statement, rest []token) {
	var current statement
	open := 0
	flush := func() {
		if len(current.tokens) > 0 {
			statements = append(statements, current)
		}
		current, open = statement{}, 0
	}
	for len(tokens) > 0 {
		t := tokens[0]
		tokens = tokens[1:]
		switch {
		case t.is("{") && depth < maxDepth:
			var body []statement
			body, tokens = parse(tokens, depth+1)
			current.body = append(current.body, body...)
		case t.is("}") && depth > 0:
			flush()
			return statements, tokens
		case t.is(";"):
			if open <= 0 {
				flush()
			}
		default:
			if t.is("(") || t.is("[") {
				open++
			} else if t.is(")") || t.is("]") {
				open--
			}
			current.tokens = append(current.tokens, t)
		}
	}
	flush()
	return statements, nil
}

func (s statement) literals() []string {
	var texts []string
	for _, t := range s.tokens {
		if t.kind == literal {
			texts = append(texts, t.text)
		}
	}
	return texts
}

// index finds the first word that is, or ends in, the name; it gives -1 for none.
func (s statement) index(name string) int {
	for i, t := range s.tokens {
		if t.kind == word && (t.text == name || strings.HasSuffix(t.text, "."+name)) {
			return i
		}
	}
	return -1
}

func (s statement) has(name string) bool { return s.index(name) >= 0 }

// named gives the string of the argument `name: "x"` or `name = "x"`.
func (s statement) named(name string) string {
	if i := s.index(name); i >= 0 && i+2 < len(s.tokens) && s.tokens[i+2].kind == literal {
		return s.tokens[i+2].text
	}
	return ""
}
