package patch

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcegraph/go-diff/diff"

	"bizguard/ingest/source"
)

const devNull = "/dev/null"

// gitSection reads a file that starts with "diff --git".
func (p *parser) gitSection() (section, error) {
	s := section{at: p.next + 1}
	first := p.peek(p.next)
	p.next++
	header := p.extendedHeader()
	s.oldMode = cmp.Or(header["old mode"], header["deleted file mode"])
	s.newMode = cmp.Or(header["new mode"], header["new file mode"])
	hashes, mode, _ := strings.Cut(header["index"], " ")
	s.oldHash, s.newHash, _ = strings.Cut(hashes, "..")
	s.oldMode, s.newMode = cmp.Or(s.oldMode, mode), cmp.Or(s.newMode, mode)
	s.copied = header["copy from"] != ""

	oldName, newName := gitNames(first)
	unprefixed := oldName != "" && oldName == newName
	added, deleted := header["new file mode"] != "", header["deleted file mode"] != ""
	if strings.HasPrefix(p.peek(p.next), "--- ") && strings.HasPrefix(p.peek(p.next+1), "+++ ") {
		from, to := p.fileHeader()
		added, deleted = added || from.absent, deleted || to.absent
		// Only the first line has both prefixes when one side is absent.
		if !from.absent && !to.absent || oldName == "" {
			oldName, newName = from.name, to.name
		} else if named := cmp.Or(from.name, to.name); dropPrefix(named) != dropPrefix(oldName) && dropPrefix(named) != dropPrefix(newName) {
			return s, p.malformed(named, s.at-1, "the header names different files")
		}
	}
	if from := cmp.Or(header["rename from"], header["copy from"]); from != "" {
		s.oldPath, s.newPath = unquote(from), unquote(cmp.Or(header["rename to"], header["copy to"]))
		if s.newPath == "" {
			return s, p.malformed(s.oldPath, s.at-1, "a rename or copy has no target")
		}
	} else {
		s.name(oldName, newName, added, deleted)
	}
	if unprefixed && added {
		s.newPath, s.aliases = newName, nil
	}
	if s.path() == "" {
		return s, p.malformed("", s.at-1, "no file name can be read from %s", excerpt(first))
	}
	if l := p.peek(p.next); l == "GIT binary patch" || isBinaryNotice(l) {
		s.opaque = "binary:" + cmp.Or(hashes, l)
		p.skipBinary()
		return s, nil
	}
	return s, p.hunks(&s)
}

func (p *parser) extendedHeader() map[string]string {
	keys := []string{
		"old mode", "new mode", "deleted file mode", "new file mode", "index",
		"rename from", "rename to", "copy from", "copy to", "similarity index", "dissimilarity index",
	}
	header := map[string]string{}
	for ; ; p.next++ {
		l := p.peek(p.next)
		i := slices.IndexFunc(keys, func(key string) bool { return strings.HasPrefix(l, key+" ") })
		if i < 0 {
			return header
		}
		header[keys[i]] = l[len(keys[i])+1:]
	}
}

// skipBinary passes a notice, or a patch in base 85, whose lines start with a letter and hold no space.
func (p *parser) skipBinary() {
	for p.next++; p.next < len(p.lines); p.next++ {
		l := p.peek(p.next)
		if !hasPrefix(l, "literal ", "delta ") && l != "" && (strings.Contains(l, " ") || l[0] < 'A' || isFence(l)) {
			return
		}
	}
}

// gitNames returns the two names of a "diff --git" line, or none if spaces hide where they part.
func gitNames(first string) (oldName, newName string) {
	// go-diff gives the names only for a few exact sets of headers, of which this is one.
	header, err := diff.NewFileDiffReader(strings.NewReader(first + "\nold mode 0\nnew mode 0\n")).ReadAllHeaders()
	if err != nil {
		return "", ""
	}
	return header.OrigName, header.NewName
}

type label struct {
	name   string
	absent bool
}

// fileHeader reads the "---" and "+++" lines.
func (p *parser) fileHeader() (from, to label) {
	from, to = readLabel(p.peek(p.next)), readLabel(p.peek(p.next+1))
	p.next += 2
	return from, to
}

func readLabel(l string) label {
	name, stamp, _ := strings.Cut(strings.TrimSpace(l[len("--- "):]), "\t")
	if name = unquote(name); !strings.Contains(name, "/") {
		name = strings.ReplaceAll(name, `\`, "/") // written on Windows
	}
	if name == devNull || name == "a"+devNull || name == "b"+devNull {
		return label{absent: true}
	}
	// diff -N dates a missing file at the epoch, in local time; so do some build tools real files.
	return label{name: name, absent: stamp == "(nonexistent)" || hasPrefix(stamp, "1970-01-01 ", "1969-12-31 ")}
}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// plainSection reads a file that starts with "---".
func (p *parser) plainSection() (section, error) {
	s := section{at: p.next + 1}
	from, to := p.fileHeader()
	s.name(from.name, to.name, false, false)
	if s.path() == "" {
		return s, p.malformed("", s.at-1, "the header names no file")
	}
	if err := p.hunks(&s); err != nil {
		return s, err
	}
	lacks := func(op byte) bool { return len(s.hunks) == 1 && len(s.hunks[0].side(op)) == 0 }
	s.name(from.name, to.name, from.absent && (from.name == "" || lacks('-')), to.absent && (to.name == "" || lacks('+')))
	return s, nil
}

// binarySection reads the notice of diff -r.
func (p *parser) binarySection() (section, error) {
	l := p.peek(p.next)
	s := section{at: p.next + 1, opaque: "binary:" + source.Hash([]byte(l))}
	names := strings.Split(strings.TrimSuffix(strings.TrimPrefix(l, "Binary files "), " differ"), " and ")
	if len(names) != 2 || names[0] == "" || names[1] == "" {
		return s, p.malformed("", p.next, "no file name can be read from %s", excerpt(l))
	}
	p.next++
	s.name(names[0], names[1], false, false)
	return s, nil
}

// name sets the section's paths from the two names of its header.
func (s *section) name(oldName, newName string, added, deleted bool) {
	s.aliases = nil
	oldName, newName = cmp.Or(oldName, newName), cmp.Or(newName, oldName)
	oldRest, newRest := dropPrefix(oldName), dropPrefix(newName)
	prefixed := oldRest != oldName && newRest != newName && oldName[0] != newName[0]
	switch {
	case prefixed && oldRest == newRest:
		s.oldPath, s.newPath = newRest, newRest
	case isBackup(oldRest, newRest):
		s.aliases = []string{newRest, newName}
	case isBackup(newRest, oldRest):
		s.aliases = []string{oldRest, oldName}
	case prefixed:
		s.oldPath, s.newPath = oldRest, newRest
	case oldName == newName && !hasPrefix(newName, "a/", "b/"):
		s.oldPath, s.newPath = newName, newName
	case oldName == newName && added:
		s.aliases = []string{newRest, newName}
	case oldName == newName:
		s.aliases = []string{newName, newRest}
	default:
		s.aliases = slices.DeleteFunc([]string{commonTail(oldName, newName), newName, oldName}, func(name string) bool { return name == "" })
	}
	if len(s.aliases) > 0 {
		s.oldPath, s.newPath = s.aliases[0], s.aliases[0]
	}
	if added {
		s.oldPath = ""
	} else if deleted {
		s.newPath = ""
	}
}

// dropPrefix removes git's a/ and b/, or what diff.mnemonicPrefix puts in their place.
func dropPrefix(name string) string {
	if len(name) > 2 && name[1] == '/' && strings.Contains("abciwo12", name[:1]) {
		return name[2:]
	}
	return name
}

func isBackup(name, of string) bool {
	suffix, ok := strings.CutPrefix(name, of)
	return ok && slices.Contains([]string{".orig", ".bak", ".old", ".new", "~"}, suffix)
}

// commonTail returns the path that two names end in, as for diff -r on two folders.
func commonTail(a, b string) string {
	x, y := strings.Split(a, "/"), strings.Split(b, "/")
	n := 0
	for n < min(len(x), len(y)) && x[len(x)-1-n] == y[len(y)-1-n] {
		n++
	}
	return strings.Join(x[len(x)-n:], "/")
}
