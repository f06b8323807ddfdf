package shell

import "strings"

type tokenKind int

const (
	nameToken tokenKind = iota
	stringToken
	commandToken // text in backquotes that the language hands to a shell
	symbolToken
)

type token struct {
	kind tokenKind
	text string
}

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }

// tokenize splits a script just far enough to tell code from strings and comments.
func tokenize(code string, lang *language) []token {
	var tokens []token
	for i := 0; i < len(code); {
		c, rest := code[i], code[i:]
		switch {
		case c == ' ' || c == '\t' || c == '\r':
			i++
		case strings.HasPrefix(rest, lang.comment):
			line, _, _ := strings.Cut(rest, "\n")
			i += len(line)
		case c == '"' || c == '\'' || c == '`':
			prefix := ""
			if n := len(tokens); lang.name == "python" && n > 0 && isWordByte(code[i-1]) && len(tokens[n-1].text) <= 2 {
				prefix, tokens = strings.ToLower(tokens[n-1].text), tokens[:n-1]
			}
			literal, length := readString(rest, prefix, lang)
			tokens, i = append(tokens, literal), i+length
		case isWordByte(c):
			end := 1
			for end < len(rest) && isWordByte(rest[end]) {
				end++
			}
			tokens, i = append(tokens, token{nameToken, rest[:end]}), i+end
		case strings.HasPrefix(rest, "::"), strings.HasPrefix(rest, "->"):
			tokens, i = append(tokens, token{symbolToken, "."}), i+2
		default:
			tokens, i = append(tokens, token{symbolToken, rest[:1]}), i+1
		}
	}
	return tokens
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || c < 3 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// readString reads the literal that starts s. Its text ends in an unknown where a value is put into it.
func readString(s, prefix string, lang *language) (token, int) {
	quote := s[:1]
	if triple := strings.Repeat(quote, 3); lang.name == "python" && strings.HasPrefix(s, triple) {
		quote = triple
	}
	var body strings.Builder
	i := len(quote)
	for ; i < len(s) && !strings.HasPrefix(s[i:], quote); i++ {
		if s[i] == '\n' && quote != "`" && len(quote) == 1 && (lang.name == "python" || lang.name == "node") {
			break // a quote in a regular expression, most likely
		}
		if s[i] == '\\' && i+1 < len(s) {
			if i++; s[i] == 'n' {
				body.WriteByte('\n')
				continue
			}
		}
		body.WriteByte(s[i])
	}
	literal, opener := token{stringToken, body.String()}, ""
	switch {
	case strings.Contains(prefix, "f"):
		opener = "{"
	case lang.name == "node" && quote == "`":
		opener = "${"
	case quote != "'":
		opener = lang.interpolation
	}
	if before, _, found := strings.Cut(literal.text, opener); found && opener != "" {
		literal.text = before + unknown
	}
	if quote == "`" && lang.interpolation != "" {
		literal.kind = commandToken
	}
	return literal, min(len(s), i+len(quote))
}

// arguments splits the tokens of a call at its commas, up to the bracket or statement end that closes it.
func arguments(tokens []token, bracketed bool) [][]token {
	const longest = 400
	var all [][]token
	depth, start, i := 0, 0, 0
	for ; i < min(len(tokens), longest); i++ {
		t := tokens[i]
		if t.is("(") || t.is("[") || t.is("{") {
			depth++
		} else if t.is(")") || t.is("]") || t.is("}") {
			depth--
		}
		if depth < 0 || depth == 0 && !bracketed && (t.is(";") || t.is("\n") || t == token{nameToken, "or"}) {
			break
		}
		if depth == 0 && t.is(",") {
			all, start = append(all, tokens[start:i]), i+1
		}
	}
	if start < i {
		all = append(all, tokens[start:i])
	}
	return all
}
