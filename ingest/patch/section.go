package patch

import "slices"

const (
	modeRegular   = "100644"
	modeSymlink   = "120000"
	modeSubmodule = "160000"
)

// A section is what a diff says about one file.
type section struct {
	at int // line in the diff
	// commit counts the commit headers above the section.
	commit int
	// oldPath and newPath are as in source.Edit. Until resolved they are names as written.
	oldPath, newPath string
	// aliases, where the header leaves the file's name open, are its readings, likeliest first.
	aliases          []string
	oldMode, newMode string
	// oldHash and newHash are abbreviated blob ids.
	oldHash, newHash string
	copied           bool
	// opaque identifies content that the diff does not give as text.
	opaque string
	// codex marks that format's rules: the first fit wins, and a deletion lists no content.
	codex bool
	hunks []hunk
}

func (s section) path() string {
	if s.newPath != "" {
		return s.newPath
	}
	return s.oldPath
}

// special reports a link or a submodule, which no tree holds.
func (s section) special() bool {
	return s.oldMode == modeSymlink || s.newMode == modeSymlink || s.oldMode == modeSubmodule || s.newMode == modeSubmodule
}

func (s section) reverse() section {
	s.oldPath, s.newPath = s.newPath, s.oldPath
	s.oldMode, s.newMode = s.newMode, s.oldMode
	s.oldHash, s.newHash = s.newHash, s.oldHash
	s.hunks = slices.Clone(s.hunks)
	for i := range s.hunks {
		h := &s.hunks[i]
		h.oldAt, h.newAt = h.newAt, h.oldAt
		h.lines = slices.Clone(h.lines)
		for j, l := range h.lines {
			switch l.op {
			case '+':
				h.lines[j].op = '-'
			case '-':
				h.lines[j].op = '+'
			}
		}
	}
	return s
}

type hunk struct {
	at int // line in the diff
	// oldAt and newAt are the number of lines above the hunk, if numbered.
	oldAt, newAt int
	numbered     bool
	// short is set if the header counts more lines than follow it.
	short bool
	// anchors are lines to pass, in order, before the hunk; atEnd ties it to the file's end.
	anchors []string
	atEnd   bool
	lines   []line
}

type line struct {
	op byte // ' ', '-' or '+'
	// text ends in its line break, unless the file ends without one.
	text string
}

// side returns the hunk's context together with its lines of one sign.
func (h hunk) side(op byte) []string {
	var texts []string
	for _, l := range h.lines {
		if l.op == ' ' || l.op == op {
			texts = append(texts, l.text)
		}
	}
	return texts
}

func (h hunk) has(op byte) bool {
	return slices.ContainsFunc(h.lines, func(l line) bool { return l.op == op })
}

func (h hunk) changes() bool { return h.has('+') || h.has('-') }
