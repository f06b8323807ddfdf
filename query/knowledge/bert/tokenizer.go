package bert

import (
	"fmt"
	"os"
	"strings"

	"github.com/segmentio/encoding/json"
)

// tokenizer follows a tokenizer.json of either family. Special tokens written in a text stay text.
type tokenizer struct {
	words       func(text string) []string
	split       func(word string, tokens []int) []int
	first, last int
}

type tokenizerFile struct {
	Normalizer normalizer
	Added      []struct {
		ID      int
		Content string
	} `json:"added_tokens"`
	Model struct {
		Type    string
		Unknown int `json:"unk_id"`
		Vocab   json.RawMessage
	}
}

type normalizer struct {
	Type         string
	Normalizers  []normalizer
	CharsMap     []byte `json:"precompiled_charsmap"`
	Lowercase    bool
	StripAccents *bool `json:"strip_accents"`
}

// step returns the normaliser of a type, which may be part of a sequence.
func (n normalizer) step(kind string) normalizer {
	for _, inner := range append(n.Normalizers, n) {
		if inner.Type == kind {
			return inner
		}
	}
	return normalizer{}
}

func loadTokenizer(path string) (*tokenizer, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file tokenizerFile
	var t *tokenizer
	if err = json.Unmarshal(text, &file); err == nil {
		t, err = file.tokenizer()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func (f tokenizerFile) tokenizer() (*tokenizer, error) {
	special := map[string]int{}
	for _, added := range f.Added {
		special[added.Content] = added.ID
	}
	switch f.Model.Type {
	case "Unigram":
		u, err := newUnigram(f.Model.Vocab, f.Model.Unknown)
		if err != nil {
			return nil, err
		}
		for name := range special {
			delete(u.pieces, name)
		}
		chars, err := newCharsMap(f.Normalizer.step("Precompiled").CharsMap)
		words := func(text string) []string { return strings.Fields(chars.apply(text)) }
		return &tokenizer{words, u.split, special["<s>"], special["</s>"]}, err
	case "WordPiece":
		w := wordPiece{unknown: special["[UNK]"], normalizer: f.Normalizer.step("BertNormalizer")}
		err := json.Unmarshal(f.Model.Vocab, &w.pieces)
		return &tokenizer{w.words, w.split, special["[CLS]"], special["[SEP]"]}, err
	}
	return nil, fmt.Errorf("a %q tokenizer cannot be run, only Unigram and WordPiece", f.Model.Type)
}

func (t *tokenizer) encode(text string, limit int) []int {
	tokens := []int{t.first}
	for _, word := range t.words(text) {
		if tokens = t.split(word, tokens); len(tokens) >= limit {
			break
		}
	}
	return append(tokens[:min(len(tokens), limit-1)], t.last)
}
