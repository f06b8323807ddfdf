package bert

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"
)

// unknownPenalty is how much less likely than the rarest piece SentencePiece takes an unknown character to be.
const unknownPenalty = 10

// unigram is SentencePiece's tokenizer: the likeliest split of a word into known pieces.
type unigram struct {
	pieces  map[string]piece
	unknown piece
	longest int
}

type piece struct {
	id    int
	score float64
}

// newUnigram reads a list of [text, score] pairs. There are 250,000, so it reads tokens and builds no values.
func newUnigram(vocabulary []byte, unknown int) (*unigram, error) {
	u := &unigram{pieces: make(map[string]piece, bytes.Count(vocabulary, []byte("],"))), unknown: piece{id: unknown}}
	tokens := json.NewTokenizer(vocabulary)
	for id, text := 0, ""; tokens.Next(); {
		switch tokens.Kind().Class() {
		case json.String:
			text = string(tokens.String())
		case json.Num:
			score := tokens.Float()
			u.pieces[text] = piece{id, score}
			u.longest, u.unknown.score = max(u.longest, len(text)), min(u.unknown.score, score-unknownPenalty)
			id++
		}
	}
	return u, tokens.Err
}

func (u *unigram) split(word string, tokens []int) []int {
	word = "▁" + word
	// best[i] is the last piece of the likeliest split of word[:i], with the score of that whole split.
	type step struct {
		piece
		length int
	}
	best := make([]step, len(word)+1)
	for start := range word {
		_, single := utf8.DecodeRuneInString(word[start:])
		for end := start + single; end <= min(len(word), start+max(u.longest, single)); end++ {
			p, known := u.pieces[word[start:end]]
			if !known && end > start+single {
				continue
			} else if !known {
				p = u.unknown
			}
			if p.score += best[start].score; best[end].length == 0 || p.score > best[end].score {
				best[end] = step{p, end - start}
			}
		}
	}
	before := len(tokens)
	for end := len(word); end > 0; end -= best[end].length {
		if id := best[end].id; id != u.unknown.id || len(tokens) == before || tokens[len(tokens)-1] != id {
			tokens = append(tokens, id)
		}
	}
	slices.Reverse(tokens[before:])
	return tokens
}

// charsMap is SentencePiece's normalisation: a double-array trie whose values are offsets of replacements.
type charsMap struct{ units, replacements []byte }

func newCharsMap(blob []byte) (charsMap, error) {
	if len(blob) == 0 {
		return charsMap{}, nil
	}
	if len(blob) < 4 || int(binary.LittleEndian.Uint32(blob)) > len(blob)-4 {
		return charsMap{}, errors.New("precompiled_charsmap is cut short")
	}
	end := 4 + binary.LittleEndian.Uint32(blob)
	return charsMap{blob[4:end], blob[end:]}, nil
}

func (c charsMap) apply(text string) string {
	var out strings.Builder
	for text != "" {
		replacement, length := c.longest(text)
		if length == 0 {
			r, size := utf8.DecodeRuneInString(text)
			out.WriteRune(r)
			length = size
		}
		out.Write(replacement)
		text = text[length:]
	}
	return out.String()
}

// longest returns the replacement of the longest prefix that has one, and that prefix's length.
func (c charsMap) longest(text string) (replacement []byte, length int) {
	const labelBits, leafBit, valueBits = 1<<31 | 0xff, 1 << 8, 1<<31 - 1
	offset := func(unit uint32) uint32 { return unit >> 10 << (unit & (1 << 9) >> 6) }
	at := offset(c.unit(0))
	for i := 0; i < len(text) && text[i] != 0; i++ {
		at ^= uint32(text[i])
		unit := c.unit(at)
		if unit&labelBits != uint32(text[i]) {
			break
		}
		at ^= offset(unit)
		if start := int(c.unit(at) & valueBits); unit&leafBit != 0 && start < len(c.replacements) {
			replacement, _, _ = bytes.Cut(c.replacements[start:], []byte{0})
			length = i + 1
		}
	}
	return replacement, length
}

func (c charsMap) unit(i uint32) uint32 {
	if int(i) >= len(c.units)/4 {
		return 0
	}
	return binary.LittleEndian.Uint32(c.units[4*i:])
}
