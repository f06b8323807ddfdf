package config

import (
	"strconv"
	"strings"
)

// properties reads java.util.Properties, with the "#---" by which Spring separates documents.
func properties(text string) [][]Entry {
	documents := [][]Entry{nil}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	for i := 0; i < len(lines); i++ {
		line, number := strings.TrimLeft(lines[i], " \t\f"), i+1
		if mark := strings.TrimRight(lines[i], " \t"); mark == "#---" || mark == "!---" {
			documents = append(documents, nil)
		}
		if line == "" || line[0] == '#' || line[0] == '!' {
			continue
		}
		var logical strings.Builder
		for ; continued(line) && i+1 < len(lines); i++ {
			logical.WriteString(line[:len(line)-1])
			line = strings.TrimLeft(lines[i+1], " \t\f")
		}
		key, value := keyAndValue(logical.String() + line)
		last := &documents[len(documents)-1]
		*last = append(*last, Entry{Key: unescape(key), Value: unescape(value), Line: number})
	}
	return documents
}

func continued(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }

func keyAndValue(line string) (key, value string) {
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '=', ':', ' ', '\t', '\f':
			value = strings.TrimLeft(line[i:], " \t\f")
			if value != "" && (value[0] == '=' || value[0] == ':') {
				value = value[1:]
			}
			return line[:i], strings.TrimSpace(value)
		}
	}
	return line, ""
}

func unescape(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found || after == "" {
			return out.String()
		}
		if r, _, rest, err := strconv.UnquoteChar(`\`+after, 0); err == nil && strings.IndexByte("utnrf", after[0]) >= 0 {
			out.WriteRune(r)
			text = rest
		} else {
			out.WriteByte(after[0])
			text = after[1:]
		}
	}
}
