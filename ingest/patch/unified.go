package patch

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"bizguard/ingest/source"
)

const contextLines = 3

// Unified writes edits as a git diff. Apply reads it back to the same edits, except that it can
// only name opaque content.
func Unified(edits []source.Edit) string {
	var out strings.Builder
	for _, e := range edits {
		writeHeader(&out, e)
		if e.Opaque == "" && e.OldPath != "" && e.NewPath != "" && string(e.Old) == string(e.New) {
			continue
		}
		from, to, oldHash, newHash := devNull, devNull, strings.Repeat("0", 40), strings.Repeat("0", 40)
		if e.OldPath != "" {
			from, oldHash = quote("a/"+e.OldPath), source.Hash(e.Old)
		}
		if e.NewPath != "" {
			to, newHash = quote("b/"+e.NewPath), source.Hash(e.New)
		}
		if e.Opaque != "" {
			fmt.Fprintf(&out, "Binary files %s and %s differ\n", from, to)
			continue
		}
		fmt.Fprintf(&out, "index %s..%s\n", oldHash, newHash)
		if len(e.Old)+len(e.New) > 0 {
			fmt.Fprintf(&out, "--- %s\n+++ %s\n", from, to)
			writeHunks(&out, splitLines(e.Old), splitLines(e.New))
		}
	}
	return out.String()
}

func writeHeader(out *strings.Builder, e source.Edit) {
	fmt.Fprintf(out, "diff --git %s %s\n", quote("a/"+cmp.Or(e.OldPath, e.NewPath)), quote("b/"+e.Path()))
	oldMode, newMode := cmp.Or(e.OldMode, modeRegular), cmp.Or(e.NewMode, modeRegular)
	switch {
	case e.OldPath == "":
		fmt.Fprintf(out, "new file mode %s\n", newMode)
		return
	case e.NewPath == "":
		fmt.Fprintf(out, "deleted file mode %s\n", oldMode)
		return
	case oldMode != modeRegular || newMode != modeRegular:
		fmt.Fprintf(out, "old mode %s\nnew mode %s\n", oldMode, newMode)
	}
	if e.OldPath != e.NewPath {
		fmt.Fprintf(out, "rename from %s\nrename to %s\n", quote(e.OldPath), quote(e.NewPath))
	}
}

// quote uses only the escapes that both git and Go read.
func quote(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) && !strings.HasSuffix(name, " ") {
		return name
	}
	quoted := []byte{'"'}
	for _, c := range []byte(name) {
		if strconv.IsPrint(rune(c)) && c < 0x80 && c != '"' && c != '\\' {
			quoted = append(quoted, c)
		} else {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		}
	}
	return string(quoted) + `"`
}

func writeHunks(out *strings.Builder, before, after []string) {
	write := func(op byte, lines []string, r Range) {
		for _, l := range lines[r.Start-1 : r.End-1] {
			out.WriteByte(op)
			if out.WriteString(l); !strings.HasSuffix(l, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	for hunks := hunksOf(before, after); len(hunks) > 0; {
		n := 1
		for n < len(hunks) && hunks[n].Old.Start-hunks[n-1].Old.End <= 2*contextLines {
			n++
		}
		first, last := hunks[0], hunks[n-1]
		above, below := min(contextLines, first.Old.Start-1), min(contextLines, len(before)+1-last.Old.End)
		fmt.Fprintf(out, "@@ -%s +%s @@\n", span(first.Old.Start-above, last.Old.End+below), span(first.New.Start-above, last.New.End+below))
		at := first.Old.Start - above
		for _, h := range hunks[:n] {
			write(' ', before, Range{at, h.Old.Start})
			write('-', before, h.Old)
			write('+', after, h.New)
			at = h.Old.End
		}
		write(' ', before, Range{at, at + below})
		hunks = hunks[n:]
	}
}

func span(start, end int) string {
	if start == end {
		return fmt.Sprintf("%d,0", start-1)
	}
	return fmt.Sprintf("%d,%d", start, end-start)
}
