package source

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a file's content as UTF-8 with LF line ends. It may share memory with content.
func Text(content []byte) []byte {
	text := Decode(content)
	if bytes.IndexByte(text, '\r') >= 0 {
		for _, ending := range []string{"\r\r\n", "\r\n", "\r"} {
			text = bytes.ReplaceAll(text, []byte(ending), []byte("\n"))
		}
	}
	return text
}

// Decode returns a file's content as UTF-8, following a byte-order mark. Each stray byte gets a letter
// of its own, so an edit to a GBK or Latin-1 literal is still an edit.
func Decode(content []byte) []byte {
	if utf8.Valid(content) {
		return bytes.TrimPrefix(content, []byte("\ufeff"))
	}
	rest, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // no decoder here fails
	text := make([]byte, 0, len(rest))
	for len(rest) > 0 {
		r, size := utf8.DecodeRune(rest)
		if size == 1 {
			r = rune(rest[0])
		}
		if r >= 0x80 && r < 0xa0 {
			r += 0x100 // YAML refuses control characters
		}
		text, rest = utf8.AppendRune(text, r), rest[size:]
	}
	return text
}

// AsText returns the edits with their content as Text gives it, so that lines agree with those of facts.
func AsText(edits []Edit) []Edit {
	texts := make([]Edit, len(edits))
	for i, e := range edits {
		if !IsBinary(e.Old) && !IsBinary(e.New) {
			e.Old, e.New = Text(e.Old), Text(e.New)
		}
		texts[i] = e
	}
	return texts
}

// IsBinary reports whether content starts with something that is no text, as git judges it, but for UTF-16.
func IsBinary(content []byte) bool {
	return bytes.IndexByte(Decode(content[:min(len(content), 8000)]), 0) >= 0
}

// Known returns the edits with each file whose new content is opaque left as it was, rather than emptied.
func Known(edits []Edit) []Edit {
	known := make([]Edit, 0, len(edits))
	for _, e := range edits {
		if e.Opaque != "" && e.NewPath != "" && e.New == nil {
			e.New = e.Old
		}
		known = append(known, e)
	}
	return known
}
