package knowledge

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// maxPassage is the size in bytes at which a section is cut, at a paragraph if there is one. It is about 300 tokens.
const maxPassage = 1200

// section is a run of text under one heading.
type section struct {
	// headings leads from the outermost to its own.
	headings []string
	line     int
	text     string
}

func (s section) heading() string {
	if len(s.headings) == 0 {
		return ""
	}
	return s.headings[len(s.headings)-1]
}

// split cuts Markdown at its headings, but for those inside fenced code. First is the number of the first line.
func split(lines []string, first int) (sections []section) {
	var headings []string
	var levels []int
	start, fence := 0, ""
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if fence != "" {
			if strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == "" {
				fence = ""
			}
			continue
		}
		if fence = openingFence(line); fence != "" {
			continue
		}
		title, level, height := headingAt(lines, i, i == start || strings.TrimSpace(lines[i-1]) == "")
		if level == 0 {
			continue
		}
		sections = append(sections, cut(headings, first+start, strings.Join(lines[start:i], "\n"))...)
		depth, _ := slices.BinarySearch(levels, level)
		headings, levels = append(slices.Clone(headings[:depth]), title[:boundary(title, maxPassage/4)]), append(levels[:depth], level)
		start = i + height
		i = start - 1
	}
	return append(sections, cut(headings, first+start, strings.Join(lines[start:], "\n"))...)
}

func openingFence(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	rest := strings.TrimLeft(line, line[:1])
	if strings.Contains(rest, "`") {
		return ""
	}
	return line[:len(line)-len(rest)]
}

// headingAt returns the heading that starts on a line, and how many lines it takes. Its level is zero if there is none.
func headingAt(lines []string, i int, opensParagraph bool) (title string, level, height int) {
	line := strings.TrimSpace(lines[i])
	if line == "" || strings.HasPrefix(lines[i], "    ") || strings.HasPrefix(lines[i], "\t") {
		return "", 0, 0
	}
	title = strings.TrimLeft(line, "#")
	if level = len(line) - len(title); level > 0 && level <= 6 && strings.TrimSpace(title) != title {
		if open := strings.TrimRight(title, "#"); strings.HasSuffix(open, " ") {
			title = open
		}
		return strings.TrimSpace(title), level, 1
	}
	if opensParagraph && i+1 < len(lines) {
		if below := strings.TrimSpace(lines[i+1]); len(below) > 1 && strings.Trim(below, below[:1]) == "" {
			return line, strings.Index("=-", below[:1]) + 1, 2
		}
	}
	return "", 0, 0
}

func cut(headings []string, line int, text string) (sections []section) {
	for text != "" {
		end := boundary(text, maxPassage)
		if piece := strings.TrimSpace(text[:end]); piece != "" {
			sections = append(sections, section{headings, line + strings.Count(text[:strings.Index(text, piece)], "\n"), piece})
		}
		line, text = line+strings.Count(text[:end], "\n"), text[end:]
	}
	return sections
}

// boundary returns the best place at which to end a text within a limit.
func boundary(text string, limit int) int {
	if len(text) <= limit {
		return len(text)
	}
	for _, mark := range []string{"\n\n", "\n", ". ", "。", " "} {
		if at := strings.LastIndex(text[:limit], mark); at > limit/4 {
			return at + len(mark)
		}
	}
	for limit > 1 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return limit
}
