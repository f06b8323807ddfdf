package patch

import (
	"slices"
	"strings"
)

const (
	codexBegin     = "*** Begin Patch"
	codexEnd       = "*** End Patch"
	codexEndOfFile = "*** End of File"
)

// codexPatch reads the input of Codex's apply_patch tool.
func (p *parser) codexPatch() error {
	begin := p.next
	for p.next++; p.next < len(p.lines); {
		l := p.peek(p.next)
		s := section{at: p.next + 1, codex: true}
		p.next++
		verb, name, _ := strings.Cut(l, ": ")
		name = strings.TrimSpace(name)
		switch {
		case l == "":
			continue
		case l == codexEnd:
			return nil
		case verb == "*** Delete File":
			s.oldPath = name
		case verb == "*** Add File":
			s.newPath, s.hunks = name, p.codexChunks()
		case verb == "*** Update File":
			s.oldPath, s.newPath = name, name
			if target, ok := strings.CutPrefix(p.peek(p.next), "*** Move to: "); ok {
				s.newPath = strings.TrimSpace(target)
				p.next++
			}
			s.hunks = p.codexChunks()
			if s.oldPath == s.newPath && !slices.ContainsFunc(s.hunks, hunk.changes) {
				return p.malformed(name, s.at-1, "the update has no line that starts with + or -")
			}
		default:
			return p.malformed("", s.at-1, "expected `*** Add File:`, `*** Update File:` or `*** Delete File:`, not %s", excerpt(l))
		}
		p.commit++ // each file is changed in turn
		s.commit = p.commit
		p.sections = append(p.sections, s)
	}
	return p.malformed("", begin, "the patch has no `%s`, so it may be cut short", codexEnd)
}

func (p *parser) codexChunks() []hunk {
	var hunks []hunk
	within := func() bool { return p.next < len(p.lines) && !strings.HasPrefix(p.lines[p.next], "*** ") }
	for within() {
		h := hunk{at: p.next + 1}
		for ; strings.HasPrefix(p.peek(p.next), "@@"); p.next++ {
			if anchor := strings.TrimPrefix(p.peek(p.next)[len("@@"):], " "); anchor != "" {
				h.anchors = append(h.anchors, anchor+"\n")
			}
		}
		start := p.next
		for within() && !strings.HasPrefix(p.lines[p.next], "@@") {
			p.next++
		}
		h.lines = hunkLines(p.lines[start:p.next])
		if p.peek(p.next) == codexEndOfFile {
			h.atEnd = true
			p.next++
		}
		if len(h.lines) > 0 {
			hunks = append(hunks, h)
		}
	}
	return hunks
}
