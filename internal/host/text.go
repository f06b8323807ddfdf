package host

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/pelletier/go-toml/v2"
)

// appended puts a block at the end of a text, after an empty line.
func appended(text, block string) string {
	if strings.TrimSpace(text) == "" {
		return block
	}
	return strings.TrimSuffix(text, "\n") + "\n\n" + block
}

// joined closes the gap that a block leaves.
func joined(before, after string) string {
	if before == "" {
		return strings.TrimPrefix(after, "\n")
	}
	if strings.HasSuffix(before, "\n\n") {
		before = before[:len(before)-1]
	}
	return before + after
}

func markedSection(text string, connect bool) (string, error) {
	const begin, end = "<!-- bizguard:begin -->", "<!-- bizguard:end -->"
	before, rest, begun := strings.Cut(text, begin)
	_, after, ended := strings.Cut(rest, end)
	block, after := begin+"\n"+protocol+end+"\n", strings.TrimPrefix(after, "\n")
	switch {
	case begun && !ended:
		return "", fmt.Errorf("it has %s without %s", begin, end)
	case begun && connect:
		return before + block + after, nil
	case begun:
		return joined(before, after), nil
	case connect:
		return appended(text, block), nil
	}
	return text, nil
}

// blocks cuts a text before each line that opens a block. The comments and empty lines that end one are a piece of their own.
func blocks(text string, opens func(line string) bool) (pieces []string) {
	var block, gap strings.Builder
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
			gap.WriteString(line)
			continue
		}
		if opens(line) {
			pieces = append(pieces, block.String(), gap.String())
			block.Reset()
		} else {
			block.WriteString(gap.String())
		}
		gap.Reset()
		block.WriteString(line)
	}
	return append(pieces, block.String(), gap.String())
}

// replaced takes our blocks out of a text and, to connect, puts the wanted ones at its end unless they are there already.
// It goes by content and not by marks, since hosts rewrite these files.
func replaced(text string, opens, ours func(string) bool, wanted string, connect bool) string {
	rest, found := "", []string{}
	for _, piece := range blocks(text, opens) {
		if ours(piece) {
			rest, found = joined(rest, ""), append(found, piece)
		} else {
			rest += piece
		}
	}
	switch {
	case connect && strings.Join(found, "\n") == wanted, !connect && len(found) == 0:
		return text
	case connect:
		return appended(joined("", rest), wanted)
	case strings.TrimSpace(rest) == "":
		return ""
	}
	return joined("", rest)
}

func opensTable(line string) bool { return strings.HasPrefix(line, "[") }

func tomlTables(ours func(table string) bool, wanted string) edit {
	return func(text string, connect bool) (string, error) {
		if err := toml.Unmarshal([]byte(text), new(object)); err != nil {
			return "", err
		}
		if connect && strings.HasPrefix(wanted, "[[hooks]]") {
			// An empty list, as the host writes it, cannot be added to.
			text = strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool { return line == "hooks = []\n" }), "")
		}
		text = replaced(text, opensTable, ours, wanted, connect)
		return text, toml.Unmarshal([]byte(text), new(object))
	}
}

// tomlServer is jsonServer for a TOML table, whose line for the program is command.
func tomlServer(header, wanted, command string) edit {
	return func(text string, connect bool) (string, error) {
		pieces := blocks(text, opensTable)
		at := slices.IndexFunc(pieces, func(piece string) bool { return strings.HasPrefix(piece, header) })
		if at >= 0 {
			lines := strings.Split(pieces[at], "\n")
			line := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.ReplaceAll(line, " ", ""), "command=") })
			if line < 0 {
				return text, nil
			}
			if connect {
				lines[line] = command
				pieces[at] = strings.Join(lines, "\n")
				return strings.Join(pieces, ""), nil
			}
		}
		return tomlTables(func(table string) bool {
			return strings.HasPrefix(table, header) || strings.HasPrefix(table, strings.TrimSuffix(header, "]")+".")
		}, wanted)(text, connect)
	}
}

// yamlItem is an item of a file's top list, known by its head.
func yamlItem(head, body string) edit {
	return func(text string, connect bool) (string, error) {
		const empty = "[]\n"
		original := text
		if rest, ok := strings.CutSuffix(strings.TrimSpace(text), "[]"); ok && (rest == "" || strings.HasSuffix(rest, "\n")) {
			text = rest
		}
		opens := func(line string) bool { return strings.HasPrefix(line, "-") }
		ours := func(item string) bool { return strings.HasPrefix(item, head) && strings.Count(item, "- id:") == 1 }
		changed := replaced(text, opens, ours, head+body, connect)
		if changed == text {
			return original, nil
		}
		var items []any
		if err := yaml.Unmarshal([]byte(changed), &items); err != nil {
			return "", errors.New("it is not a YAML list that can be added to")
		}
		if len(items) == 0 && changed != "" {
			changed += empty
		}
		return changed, nil
	}
}
