package patch

import (
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// hunks reads the rest of a section.
func (p *parser) hunks(s *section) error {
	for {
		start := p.next
		for start < len(p.lines) && p.peek(start) == "" {
			start++
		}
		if l := p.peek(start); !strings.HasPrefix(l, "@@") || strings.HasPrefix(l, "@@@") {
			break
		}
		p.next = start
		s.hunks = append(s.hunks, p.hunk())
	}
	if len(s.hunks) > 0 && !slices.ContainsFunc(s.hunks, hunk.changes) {
		return p.malformed(s.path(), s.hunks[0].at-1, "no line of the hunk starts with + or -")
	}
	if len(s.hunks) == 0 && s.oldPath == s.newPath && s.oldMode == s.newMode {
		return p.malformed(s.path(), s.at-1, "the file's header is followed by no hunk")
	}
	return nil
}

// hunk reads one hunk. Right counts settle what its lines alone leave open, but it always
// takes in every added or deleted line up to the next header.
func (p *parser) hunk() hunk {
	h := hunk{at: p.next + 1}
	start := p.next + 1
	end, counted := start, false
	if parsed, err := diff.ParseHunks([]byte(p.peek(p.next) + "\n")); err == nil && len(parsed) == 1 {
		header := parsed[0]
		h.numbered = true
		h.oldAt, h.newAt = linesAbove(header.OrigStartLine, header.OrigLines), linesAbove(header.NewStartLine, header.NewLines)
		end, counted = p.countedEnd(start, int(header.OrigLines), int(header.NewLines))
		h.short = !counted
	}
	unbroken := !counted
	for i := end; !p.atBoundary(i); i++ {
		switch l := p.lines[i]; {
		case hasPrefix(l, "+", "-"):
			end, unbroken = i+1, true
		case strings.HasPrefix(l, "\\") && i == end, unbroken && strings.HasPrefix(l, " "):
			end = i + 1
		case p.peek(i) != "":
			unbroken = false
		}
	}
	h.lines, p.next = hunkLines(p.lines[start:end]), end
	return h
}

func linesAbove(start, count int32) int {
	if count == 0 {
		return int(start)
	}
	return int(start) - 1
}

// countedEnd returns where the hunk ends if its counts can be right, and otherwise start.
func (p *parser) countedEnd(start, oldLeft, newLeft int) (int, bool) {
	i := start
	for ; i < len(p.lines) && oldLeft >= 0 && newLeft >= 0 && oldLeft+newLeft > 0; i++ {
		switch l := p.lines[i]; {
		case l == "" || l == "\r" || l[0] == ' ':
			oldLeft, newLeft = oldLeft-1, newLeft-1
		case p.atSignature(i):
			return start, false
		case l[0] == '-':
			oldLeft--
		case l[0] == '+':
			newLeft--
		case l[0] != '\\':
			return start, false
		}
	}
	if oldLeft != 0 || newLeft != 0 || i > start && p.atFileHeader(i-1) {
		return start, false
	}
	return i, true
}

// hunkLines takes a line with no sign for context that lost its space: placing the hunk checks that.
func hunkLines(raw []string) []line {
	for len(raw) > 0 && raw[len(raw)-1] == "" {
		raw = raw[:len(raw)-1]
	}
	lines := make([]line, 0, len(raw))
	for _, l := range raw {
		switch {
		case strings.HasPrefix(l, "\\ ") && len(lines) > 0:
			last := &lines[len(lines)-1]
			last.text = strings.TrimSuffix(last.text, "\n")
		case hasPrefix(l, " ", "+", "-"):
			lines = append(lines, line{l[0], l[1:] + "\n"})
		default:
			lines = append(lines, line{' ', l + "\n"})
		}
	}
	return lines
}
