package bert

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// longestWord is the number of characters past which WordPiece calls a word unknown.
const longestWord = 100

// wordPiece is BERT's tokenizer: the longest known piece first.
type wordPiece struct {
	normalizer
	pieces  map[string]int
	unknown int
}

func (w wordPiece) words(text string) []string {
	strip := w.Lowercase
	if w.StripAccents != nil {
		strip = *w.StripAccents
	}
	if strip {
		text = norm.NFD.String(text)
	}
	if w.Lowercase {
		text = strings.ToLower(text)
	}
	var spaced strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			spaced.WriteByte(' ')
		case r == utf8.RuneError || unicode.Is(unicode.C, r) || strip && unicode.Is(unicode.Mn, r):
		case unicode.IsPunct(r) || unicode.Is(unicode.Han, r) || r < utf8.RuneSelf && unicode.IsSymbol(r):
			spaced.WriteString(" " + string(r) + " ")
		default:
			spaced.WriteRune(r)
		}
	}
	return strings.Fields(spaced.String())
}

func (w wordPiece) split(word string, tokens []int) []int {
	if utf8.RuneCountInString(word) > longestWord {
		return append(tokens, w.unknown)
	}
	before := len(tokens)
	for prefix := ""; word != ""; prefix = "##" {
		end := len(word)
		for ; end > 0; end-- {
			if id, ok := w.pieces[prefix+word[:end]]; ok {
				tokens = append(tokens, id)
				break
			}
		}
		if end == 0 {
			return append(tokens[:before], w.unknown)
		}
		word = word[end:]
	}
	return tokens
}
