package sql

import (
	"slices"
	"strconv"
	"strings"
)

// Marks that a caller may put into the text of a computed statement.
const (
	// Hole stands for a piece of text that is not known.
	Hole = "\x00"
	// BeginOptional and EndOptional enclose text that is present only some of the time. They nest.
	BeginOptional = "\x01"
	EndOptional   = "\x02"
	lineMark      = "\x03"
)

// AtLine is a mark that gives the line on which the text after it stands. It also separates words.
func AtLine(line int) string { return lineMark + strconv.Itoa(line) + " " }

// WithoutLines removes the marks of AtLine and the line breaks, so that all of a text counts as one line.
func WithoutLines(text string) string {
	pieces := strings.Split(text, lineMark)
	for i := 1; i < len(pieces); i++ {
		pieces[i] = strings.TrimLeft(pieces[i], "0123456789")
	}
	// A carriage return ends a comment too, and is not counted.
	return strings.ReplaceAll(strings.Join(pieces, ""), "\n", "\r")
}

// maxDepth is the deepest nesting of parentheses that is read; what lies deeper becomes a hole.
const maxDepth = 64

type tokenKind uint8

const (
	none tokenKind = iota
	word
	quoted
	literal
	parameter
	hole
	symbol
	group // parentheses, with what they hold
)

type token struct {
	kind     tokenKind
	optional bool
	line     int
	// text is in lower case for names, and is "?" for every parameter.
	text string
	// raw is a name as spelled, or a parameter's name.
	raw   string
	inner tokens
}

func (t token) isName() bool { return t.kind == word || t.kind == quoted }

// is reports whether t is one of the given keywords or symbols.
func (t token) is(texts ...string) bool {
	return (t.kind == word || t.kind == symbol) && slices.Contains(texts, t.text)
}

type tokens []token

// at is indexing that gives a token of no kind past either end.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// next removes and returns the first token.
func (ts *tokens) next() token {
	first := ts.at(0)
	*ts = (*ts)[min(1, len(*ts)):]
	return first
}

// accept removes the given run of keywords if the tokens start with it.
func (ts *tokens) accept(run ...string) bool {
	for i, text := range run {
		if !ts.at(i).is(text) {
			return false
		}
	}
	*ts = (*ts)[len(run):]
	return true
}

// skip removes any leading keywords that are among those given.
func (ts *tokens) skip(texts ...string) {
	for ts.at(0).is(texts...) {
		ts.next()
	}
}

// index finds the first of the given keywords that is not the last part of a dotted name, or -1.
func (ts tokens) index(texts ...string) int {
	for i, t := range ts {
		if t.is(texts...) && !ts.at(i-1).is(".") {
			return i
		}
	}
	return -1
}

// split cuts at each of the given separators, and drops empty parts.
func (ts tokens) split(separators ...string) []tokens {
	var parts []tokens
	for len(ts) > 0 {
		end := ts.index(separators...)
		if end < 0 {
			return append(parts, ts)
		}
		if end > 0 {
			parts = append(parts, ts[:end])
		}
		ts = ts[end+1:]
	}
	return parts
}

// dotted removes and returns the parts of a name such as shop.orders or o.*.
func (ts *tokens) dotted() tokens {
	var parts tokens
	for first := ts.at(0); first.isName() || first.kind == hole || len(parts) > 0 && first.is("*"); first = ts.at(0) {
		parts = append(parts, ts.next())
		if !ts.accept(".") {
			break
		}
	}
	return parts
}

// tableName removes a possibly qualified name. It is empty where there is none, or where it is not known.
func (ts *tokens) tableName() (schema, name string) {
	parts := ts.dotted()
	if last := parts.at(len(parts) - 1); last.isName() {
		name = last.text
	}
	if qualifier := parts.at(len(parts) - 2); qualifier.isName() {
		schema = qualifier.text
	}
	return schema, name
}

type lexer struct {
	text        string
	offset      int
	line        int
	optional    int
	backslashes bool
	// broken is set by an unclosed quote or an unmatched parenthesis.
	broken bool
}

// tokenize nests the tokens of text by their parentheses.
func tokenize(text string, line int, backslashes bool) (all tokens, broken bool) {
	l := lexer{text: text, line: line, backslashes: backslashes}
	all = l.nested(0)
	return all, l.broken
}

func (l *lexer) nested(depth int) tokens {
	var list tokens
	for {
		t := l.scan()
		switch {
		case t.kind == none:
			l.broken = l.broken || depth > 0
			return list
		case t.is(")") && depth > 0:
			return list
		case t.is(")"):
			l.broken = true
			continue
		case t.is("(") && depth == maxDepth:
			l.broken, l.offset, t.kind = true, len(l.text), hole
		case t.is("("):
			t.kind, t.inner = group, l.nested(depth+1)
		}
		list = append(list, t)
	}
}

// advance moves to end, which is -1 for something unclosed, and returns the text passed.
func (l *lexer) advance(end int) string {
	if end < 0 {
		l.broken, end = true, len(l.text)
	}
	passed := l.text[l.offset:end]
	l.offset = end
	l.line += strings.Count(passed, "\n")
	return passed
}

func (l *lexer) skipBlanks() {
	for l.offset < len(l.text) {
		switch c := l.text[l.offset]; {
		case c == Hole[0]:
			return
		case c == BeginOptional[0]:
			l.optional++
		case c == EndOptional[0]:
			l.optional--
		case c == lineMark[0]:
			for l.line = 0; l.offset+1 < len(l.text) && isDigit(l.text[l.offset+1]); l.offset++ {
				l.line = l.line*10 + int(l.text[l.offset+1]-'0')
			}
		case c == '\n':
			l.line++
		case c > ' ':
			end := skipComment(l.text, l.offset)
			if end == l.offset {
				return
			}
			comment := l.advance(end)
			l.optional += strings.Count(comment, BeginOptional) - strings.Count(comment, EndOptional)
			continue
		}
		l.offset++
	}
}

func (l *lexer) scan() token {
	l.skipBlanks()
	if l.offset == len(l.text) {
		return token{}
	}
	t := token{line: l.line, optional: l.optional > 0}
	text, i := l.text, l.offset
	switch c := text[i]; {
	case c == '\'':
		t.kind, t.text = literal, l.advance(skipQuoted(text, i, l.backslashes))
		if strings.Contains(t.text, Hole) {
			t.kind, t.text = parameter, "?"
		}
	case c == '"' || c == '`':
		t.kind, t.raw = quoted, strings.Trim(l.advance(skipQuoted(text, i, l.backslashes)), text[i:i+1])
		t.text = strings.ToLower(t.raw)
		if strings.Contains(t.text, Hole) {
			t.kind, t.text = hole, "?"
		} else if c == '"' && (t.raw == "" || !isWordByte(t.raw[0])) { // a string of MySQL's
			t.kind, t.text = literal, "'"+t.raw+"'"
		}
	case c == '[' && isBracketedName(text, i):
		t.kind, t.raw = quoted, strings.Trim(l.advance(wordEnd(text, i+1)+1), "[]")
		t.text = strings.ToLower(t.raw)
	case c == '$' && dollarTag(text, i) != "":
		t.kind, t.text = literal, l.advance(skipDollarQuoted(text, i, dollarTag(text, i)))
	case isWordByte(c) || c == Hole[0] || strings.HasPrefix(text[i:], "${"):
		l.scanWord(&t)
	case !l.scanParameter(&t):
		t.kind, t.text = symbol, l.advance(i+symbolLength(text[i:]))
	}
	return t
}

// isBracketedName tells SQL Server's [name] from an index into an array.
func isBracketedName(text string, i int) bool {
	end := wordEnd(text, i+1)
	return end > i+1 && strings.HasPrefix(text[end:], "]") && (i == 0 || !isWordByte(text[i-1]))
}

// scanWord reads a name or a number. One with an unknown piece in it, such as orders_${shard}, is a hole.
func (l *lexer) scanWord(t *token) {
	text, end := l.text, l.offset
	for t.kind = word; end < len(text); end++ {
		switch c := text[end]; {
		case c == Hole[0]:
			t.kind = hole
			continue
		case strings.HasPrefix(text[end:], "${"):
			t.kind, end = hole, bracesEnd(text, end)-1
			continue
		case isWordByte(c) || c == '$' || c == '.' && isDigit(text[l.offset]):
			continue
		}
		break
	}
	t.raw = l.advance(end)
	t.text = strings.ToLower(t.raw)
	if t.kind == hole {
		t.text = "?"
	} else if strings.Trim(t.raw, "0123456789.") == "" || strings.HasPrefix(t.text, "0x") {
		t.kind = literal
	}
}

func bracesEnd(text string, i int) int {
	if end := strings.IndexByte(text[i:], '}'); end >= 0 {
		return i + end + 1
	}
	return len(text)
}

// scanParameter reads ?, ?1, $1, :name, @name, MyBatis's #{name} and Spring's :#{expression}.
func (l *lexer) scanParameter(t *token) bool {
	text, i := l.text, l.offset
	end := wordEnd(text, i+1)
	switch c := text[i]; {
	case strings.HasPrefix(text[i:], "#{"), (c == ':' || c == '?') && strings.HasPrefix(text[i+1:], "#{"):
		end = bracesEnd(text, i)
	case c != '?' && (end == i+1 || c != ':' && c != '$' && c != '@'):
		return false
	}
	name, _, _ := strings.Cut(l.advance(end), ",")
	t.kind, t.text, t.raw = parameter, "?", strings.Trim(name, "?:$@#{} ")
	return true
}

func symbolLength(text string) int {
	for _, long := range [...]string{"<=>", "->>", "<=", ">=", "<>", "!=", "||", "&&", "::", ":=", "->"} {
		if strings.HasPrefix(text, long) {
			return len(long)
		}
	}
	return 1
}

// render prints tokens with one spelling for each way of spacing them.
func render(ts tokens) string {
	var out strings.Builder
	for i, t := range ts {
		before := ts.at(i - 1)
		tight := t.is(",", ".", "::") || before.is(".", "::") || t.kind == group && before.kind == word && !isKeyword(before.text)
		if i > 0 && !tight {
			out.WriteByte(' ')
		}
		if t.kind == group {
			out.WriteString("(" + render(t.inner) + ")")
		} else {
			out.WriteString(t.text)
		}
	}
	return out.String()
}
