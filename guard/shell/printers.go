package shell

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"bizguard/guard/internal/paths"
)

// printer returns the handler of a program whose output can be foreseen, or nil. A list of paths
// that is printed may hold more than the real one, and never less.
func printer(name string) func(*call) {
	switch name {
	case "echo", "printf":
		return func(c *call) { c.io.out.add(stream{c.echo, true}) }
	case "cat":
		return concatenate
	case "true", "false", ":", "test", "[", "touch", "sleep", "wait", "rmdir":
		return func(*call) {}
	case "ssh-agent", "direnv", "pyenv", "rbenv", "nodenv", "jenv", "conda", "brew", "fnm", "mise", "opam", "minikube", "dircolors":
		return prints(func(*call) string { return "" }) // given to eval, their output only sets variables
	case "date", "whoami", "hostname", "uname", "uuidgen", "id", "nproc", "seq":
		return prints(func(*call) string { return anyName })
	case "pwd":
		return prints(func(c *call) string { return c.state.dir + "\n" })
	case "which":
		return prints(func(c *call) string { return last(c.args()) + "\n" })
	case "printenv":
		return prints((*call).printenv)
	case "mktemp":
		return makeTemp
	case "dirname", "basename", "realpath", "readlink":
		return prints((*call).pathPart)
	case "ls":
		return prints((*call).listing)
	case "grep", "egrep":
		return prints((*call).grep)
	case "sort", "uniq", "head", "tail", "tac":
		return selectLines
	case "base64":
		return prints((*call).base64)
	case "jq", "tr", "cut", "xxd", "openssl":
		return prints(func(c *call) string { return unknown + c.io.input() }) // changed, but it may still carry a secret
	}
	return nil
}

func prints(output func(*call) string) func(*call) {
	return func(c *call) { c.print(func() string { return output(c) }) }
}

func (c *call) echo() string {
	args := c.args()
	if c.name == "printf" {
		return printf(leadingFlags(args, "").operands)
	}
	end, escapes := "\n", false
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		if escapes = escapes || strings.Contains(args[0], "e"); strings.Contains(args[0], "n") {
			end = ""
		}
	}
	if escapes {
		return printf([]string{"%b", strings.Join(args, " ")}) + end
	}
	return strings.Join(args, " ") + end
}

func printf(args []string) string {
	if len(args) == 0 {
		return ""
	}
	var out strings.Builder
	for format, rest := args[0], args[1:]; ; {
		formatted, used, err := expand.Format(nil, format, append([]string{}, rest...))
		if err != nil {
			return unknown + strings.Join(args, " ")
		}
		out.WriteString(formatted)
		if rest = from(rest, used); used == 0 || len(rest) == 0 {
			return out.String()
		}
	}
}

func concatenate(c *call) {
	if c.io.out == nil {
		return
	}
	operands := parseFlags(c.args(), "").operands
	if len(operands) == 0 {
		operands = []string{"-"}
	}
	for _, operand := range operands {
		c.io.out.add(c.file(operand))
	}
}

func (c *call) printenv() string {
	if len(c.args()) == 0 {
		return c.environment()
	}
	return (&scope{analysis: c.analysis, state: c.state}).variable(last(c.args())).Str + "\n"
}

// makeTemp prints a path that nothing has yet.
func makeTemp(c *call) {
	f := parseFlags(c.args(), "-p --suffix")
	dir, template := f.value("-p", "--tmpdir"), f.operand(0)
	if dir == "" && (template == "" || f.has("-t", "--tmpdir")) {
		dir = cmp.Or((&scope{analysis: c.analysis, state: c.state}).variable("TMPDIR").Str, "/tmp")
	}
	path := filepath.Join(dir, fmt.Sprintf("%s.not-yet-made-%d", cmp.Or(template, "tmp"), len(c.made)))
	remember(&c.made, filepath.Clean(c.abs(path)), true)
	c.print(func() string { return path + "\n" })
}

func (c *call) pathPart() string {
	f := parseFlags(c.args(), "")
	path := f.operand(0)
	switch {
	case c.name == "basename" && !known(path):
		return anyName
	case !known(path), c.name == "readlink" && !f.has("-f", "-e", "-m"), f.has("--relative-to", "-a", "-s"):
		return unknown
	case c.name == "dirname":
		return filepath.Dir(strings.TrimRight(path, "/")) + "\n"
	case c.name == "basename":
		return strings.TrimSuffix(filepath.Base(path), f.operand(1)) + "\n"
	case !known(c.state.dir):
		return unknown
	}
	return paths.Real(c.abs(path)) + "\n"
}

func (c *call) listing() string {
	f := parseFlags(c.args(), "")
	if slices.ContainsFunc(f.given, func(g flag) bool { return !strings.Contains("-1-a-A-d-t-r-S", g.name) }) {
		return unknown
	}
	if len(f.operands) == 0 {
		f.operands = []string{"."}
	}
	var lines []string
	for _, operand := range f.operands {
		path := c.abs(operand)
		if !known(path) {
			return unknown
		}
		if f.has("-d") || !paths.IsDir(path) {
			lines = append(lines, operand)
			continue
		}
		entries, err := c.readDir(path)
		if err != nil {
			return unknown
		}
		for _, entry := range entries {
			if entry.Name()[0] != '.' || f.has("-a", "-A") {
				lines = append(lines, entry.Name())
			}
		}
	}
	return joinLines(lines, "\n")
}

func joinLines(lines []string, end string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, end) + end
}

// grep filters its input where the pattern means the same in every dialect.
func (c *call) grep() string {
	f := parseFlags(c.args(), "-e -m -A -B -C")
	if f.has("-e") {
		f.operands = append(f.values("-e"), f.operands...)
	}
	if f.has("-l", "-L", "-r", "-R", "-c", "-q") || len(f.operands) == 0 || len(f.operands) > 2 {
		return unknown
	}
	input, expression := c.contents(cmp.Or(f.operand(1), "-")), f.operands[0]
	if f.has("-F") {
		expression = regexp.QuoteMeta(expression)
	} else if !f.has("-E") && c.name != "egrep" && strings.ContainsAny(expression, "+?|(){}") {
		return unknown + "\n" + input
	}
	if f.has("-i") {
		expression = "(?i)" + expression
	}
	compiled, err := regexp.Compile(expression)
	if err != nil || !known(expression) || slices.ContainsFunc(f.given, func(g flag) bool { return !strings.Contains("-v-i-E-F-e", g.name) }) {
		return unknown + "\n" + input
	}
	return joinLines(slices.DeleteFunc(split(input, "\n"), func(line string) bool {
		return known(line) && compiled.MatchString(line) == f.has("-v")
	}), "\n")
}

// selectLines passes every line on, since which ones are picked is not worked out.
func selectLines(c *call) {
	f := parseFlags(c.args(), "-n -c -k -t -o --output")
	if c.name == "sort" {
		f = parseFlags(c.args(), "-k -t -o --output")
		c.open(f.value("-o", "--output"), false)
	}
	if c.name == "uniq" {
		f = parseFlags(c.args(), "-f -s -w")
		c.open(f.operand(1), false)
	}
	source := c.file(cmp.Or(f.operand(0), "-"))
	c.print(func() string {
		all := source.String()
		// The leading line break tells touch that a word such as "$(ls | head -1)" is any one of the lines.
		if lines := split(all, "\n"); len(lines) > 1 && (c.name == "head" || c.name == "tail") && known(all) {
			return "\n" + all
		}
		return all
	})
}

func (c *call) base64() string {
	f := parseFlags(c.args(), "-w")
	input := c.contents(cmp.Or(f.operand(0), "-"))
	if decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(input)); err == nil && f.has("-d", "-D", "--decode") {
		return string(decoded)
	}
	return unknown + input
}
