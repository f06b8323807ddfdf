package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// language lists the calls that matter in one-liners. A name counts on any receiver, unless it is
// written with one ("os.remove") or, for no receiver at all, with a leading dot.
type language struct {
	name, comment, interpolation string
	// code is the options that carry a script; valued is all others that take a value.
	code, valued                       string
	deletes, writes, moves, runs, open string
}

func languageOf(program string) *language {
	switch strings.TrimRight(program, "0123456789.") {
	case "python", "pypy":
		return &language{
			name: "python", comment: "#", code: "-c", valued: "-m -W -X",
			deletes: "rmtree unlink os.remove .remove removedirs", writes: "write_text write_bytes os.truncate", open: "open",
			moves: "os.rename os.replace shutil.move shutil.copy copy2 copyfile copytree",
			runs:  "system popen subprocess.run subprocess.call check_call check_output Popen getoutput execvp .run .call",
		}
	case "node", "nodejs", "bun", "deno", "tsx":
		return &language{
			name: "node", comment: "//", code: "-e -p --eval --print", valued: "-r --require --import",
			deletes: "rm rmSync rmdir rmdirSync unlink unlinkSync removeSync Deno.remove fs.remove emptyDirSync rimraf rimrafSync",
			writes:  "writeFile writeFileSync truncateSync createWriteStream writeTextFile writeTextFileSync Bun.write", open: "openSync",
			moves: "rename renameSync copyFile copyFileSync cpSync",
			runs:  "execSync spawn spawnSync execFile execFileSync .exec child_process.exec cp.exec",
		}
	case "ruby":
		return &language{
			name: "ruby", comment: "#", interpolation: "#{", code: "-e", valued: "-r -I",
			deletes: "rm rm_r rm_f rm_rf rmtree remove_dir remove_entry remove_entry_secure remove_file File.delete unlink",
			writes:  "File.write IO.write File.binwrite File.truncate", open: "open File.new",
			moves: "FileUtils.mv FileUtils.move FileUtils.cp FileUtils.cp_r File.rename", runs: ".system .exec .spawn Kernel.system popen",
		}
	case "perl":
		return &language{
			name: "perl", comment: "#", interpolation: "$", code: "-e -E", valued: "-M -m -I",
			deletes: "unlink rmtree remove_tree", writes: "truncate", open: "open", moves: "rename move copy", runs: "system exec",
		}
	case "php":
		return &language{
			name: "php", comment: "//", interpolation: "$", code: "-r", valued: "-d -c",
			deletes: "unlink", writes: "file_put_contents", open: "fopen", moves: ".rename .copy", runs: ".system .exec shell_exec passthru",
		}
	case "awk", "gawk", "mawk":
		return &language{name: "awk", comment: "#", valued: "-F -v -f -i", runs: "system"}
	}
	return nil
}

func interpret(c *call) {
	lang := languageOf(c.name)
	c.io.out.add(stream{})
	args := slices.Clone(c.args())
	if len(args) > 0 && (c.name == "deno" && args[0] == "eval" || lang.name == "node" && args[0] == "-pe") {
		args[0] = "-e"
	}
	f := leadingFlags(args, lang.code+" "+lang.valued)
	code, operands := strings.Join(f.values(strings.Fields(lang.code)...), "\n"), f.operands
	switch {
	case code != "", f.has("-m") && lang.name == "python":
	case lang.name == "awk":
		code, operands = f.operand(0), from(operands, 1)
	case len(operands) == 0 || operands[0] == "-":
		if c.io.in != nil && !f.has("--version", "-V", "-v") {
			code, operands = c.io.input(), from(operands, 1)
		}
	case c.written[filepath.Clean(c.abs(operands[0]))].typed:
		code, operands = c.contents(operands[0]), operands[1:]
	}
	if strings.HasPrefix(code, unknown) {
		c.cannotKnow("runs text that is not known before the command runs")
	}
	for i := 0; f.has("-i") && lang.name != "python" && lang.name != "node" && i < len(operands); i++ {
		c.edit(operands[i])
	}
	(&snippet{call: c, lang: lang, tokens: tokenize(code, lang), operands: operands, names: map[string]string{}}).follow()
}

// snippet is a script given on the command line or in a here-document.
type snippet struct {
	*call
	lang     *language
	tokens   []token
	operands []string
	// names holds the variables that were given a path.
	names map[string]string
	// imported holds the real names of what was imported under another.
	imported map[string]string
	// output is the file last opened for writing.
	output string
}

func (s *snippet) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{symbolToken, "\n"}
	}
	return s.tokens[i]
}

func (s *snippet) follow() {
	for i, t := range s.tokens {
		switch next := s.at(i + 1); {
		case t.kind == commandToken:
			s.shellCode(t.text, s.state)
		case s.lang.name == "awk" && t.is(">") && next.kind == stringToken && s.printing(i):
			s.open(next.text, s.at(i-1).is(">"))
		case t.kind == stringToken && s.at(i-1).is("[") && next.is("]") && s.at(i+2).is("("): // fs["rm"](...)
			s.invoke(i, arguments(s.tokens[i+3:], true))
		case t.kind != nameToken:
		case (t.text == "exec" || t.text == "eval") && !s.at(i-1).is(".") && next.is("(") && s.at(i+2).kind == stringToken && (t.text == "eval" || s.lang.name == "python"):
			inner := *s
			inner.tokens = tokenize(s.at(i+2).text, s.lang)
			s.nested(s.state, func() outcome { inner.follow(); return outcome{} })
		case (next.is(",") || next.is(")")) && s.at(i-1).is(".") && slices.Contains([]string{"os", "shutil", "fs", "Path"}, s.at(i-2).text):
			s.invoke(i, nil) // passed on, as to map
		case next == token{nameToken, "as"}:
			remember(&s.imported, s.at(i+2).text, t.text)
		case next.is("=") && !s.at(i+2).is("=") && !s.at(i-1).is("."):
			value := unknown
			if assigned := arguments(s.tokens[i+2:], false); len(assigned) > 0 {
				value = s.value(assigned[0])
			}
			s.names[t.text] = value
		case next == token{nameToken, "in"} || next == token{nameToken, "of"}:
			delete(s.names, t.text)
		case s.at(i-1) == token{nameToken, "def"} || s.at(i-1) == token{nameToken, "function"}:
		case next.is("("):
			s.invoke(i, arguments(s.tokens[i+2:], true))
		case s.lang.interpolation != "" && (next.kind != symbolToken || strings.Contains("<@;\n}", next.text)): // no brackets needed
			s.invoke(i, arguments(s.tokens[i+1:], false))
		}
	}
}

// printing reports whether the token at i lies in a print statement of awk, where > is no comparison.
func (s *snippet) printing(i int) bool {
	depth := 0
	for limit := i - 100; i > limit && !s.at(i).is("\n") && !s.at(i).is(";") && !s.at(i).is("{") && !s.at(i).is("}"); i-- {
		if s.at(i).is(")") {
			depth++
		} else if s.at(i).is("(") {
			depth--
		}
		if t := s.at(i); t.kind == nameToken && strings.HasPrefix(t.text, "print") {
			return depth == 0
		}
	}
	return false
}

// receiver returns the tokens before the dot of the call at i: a name, a call or a bracket.
func (s *snippet) receiver(i int) []token {
	if !s.at(i - 1).is(".") {
		return nil
	}
	start := i - 2
	for depth := 0; start >= 0 && i-start < 200; start-- {
		if s.at(start).is(")") {
			depth++
		} else if s.at(start).is("(") {
			depth--
		}
		if depth == 0 {
			break
		}
	}
	if s.at(start).is("(") && s.at(start-1).kind == nameToken {
		start--
	}
	return s.tokens[max(0, start) : i-1]
}

func (s *snippet) invoke(i int, args [][]token) {
	name, receiver, owner := s.tokens[i].text, s.receiver(i), ""
	for _, t := range receiver { // os, require("fs") or __import__("os")
		if t.kind != symbolToken {
			owner = strings.TrimPrefix(t.text, "node:")
		}
	}
	if name, owner = cmp.Or(s.imported[name], name), cmp.Or(s.imported[owner], owner); owner == "" && receiver != nil {
		owner = "a literal"
	}
	if name == "write" && s.output != "" && len(args) == 1 {
		s.puts(s.output, s.value(args[0]))
	}
	among := func(list string) bool {
		return strings.Contains(" "+list+" ", " "+name+" ") || strings.Contains(" "+list+" ", " "+owner+"."+name+" ")
	}
	if !among(s.lang.deletes+" "+s.lang.writes+" "+s.lang.open+" "+s.lang.moves+" "+s.lang.runs) && name != "chdir" {
		return
	}
	values := make([]string, len(args), len(args)+3)
	for j, arg := range args {
		values[j] = s.value(arg)
	}
	// The methods of a path object act on the object.
	isModule := slices.Contains([]string{"", "os", "shutil", "io", "codecs", "gzip", "File", "FileUtils", "IO"}, owner)
	if s.lang.name == "python" && !isModule && (name == "unlink" || name == "open" || strings.HasPrefix(name, "write_")) ||
		s.lang.name == "ruby" && receiver != nil && len(args) == 0 {
		values = slices.Insert(values, 0, s.value(receiver))
	}
	count := len(values)
	values = append(values, unknown, unknown, unknown)
	switch {
	case name == "chdir":
		s.state = s.state.in(s.abs(values[0]))
	case among(s.lang.deletes):
		if s.lang.name != "perl" && name != "delete" {
			count = 1
		}
		if values = values[:max(1, count)]; len(args) > 0 && len(args[0]) > 1 && args[0][0].is("[") {
			values = nil
			for _, element := range arguments(args[0][1:], true) {
				values = append(values, s.value(element))
			}
		}
		for _, path := range values {
			s.remove(path, true)
		}
	case among(s.lang.writes):
		s.edit(values[0])
		s.puts(values[0], strings.Trim(values[1], unknown))
	case among(s.lang.open):
		s.opens(values[:count], args)
	case among(s.lang.moves):
		verb := "mv"
		if strings.Contains(name, "copy") || strings.HasPrefix(name, "cp") {
			verb = "cp"
		}
		if known(values[1]) {
			s.exec([]string{verb, "--", values[0], values[1]}, s.state, streams{})
		} else {
			s.edit(values[1])
		}
	case len(args) > 0:
		s.spawn(args)
	}
}

func (s *snippet) opens(values []string, args [][]token) {
	if s.lang.name == "perl" { // open(F, ">", path) or open(F, ">path")
		if mode := strings.Join(from(values, 1), ""); strings.HasPrefix(mode, ">") && !strings.HasPrefix(mode, ">>") {
			s.edit(strings.TrimSpace(mode[1:]))
		}
		return
	}
	modes := from(values, 1)
	for _, arg := range args {
		if len(arg) == 3 && arg[0].text == "mode" {
			modes = append(slices.Clone(modes), arg[2].text)
		}
	}
	if len(values) > 0 && slices.ContainsFunc(modes, func(mode string) bool {
		return len(mode) < 5 && (strings.HasPrefix(mode, "w") || strings.HasPrefix(mode, "r+"))
	}) {
		s.edit(values[0])
		s.output = values[0]
	}
}

// spawn follows system("a b"), run(["a", "b"]), spawn("a", ["b"]) and system("a", "b").
func (s *snippet) spawn(args [][]token) {
	var argv []string
	for _, arg := range args {
		switch {
		case len(arg) > 1 && arg[0].is("["):
			for _, element := range arguments(arg[1:], true) {
				argv = append(argv, s.value(element))
			}
		case len(argv) == 0 || len(arg) == 1 && arg[0].kind == stringToken:
			argv = append(argv, s.value(arg))
		}
	}
	switch {
	case len(argv) == 0 || strings.HasPrefix(argv[0], unknown): // as any program that is not known
	case len(argv) == 1:
		s.shellCode(argv[0], s.state)
	default:
		s.exec(argv, s.state, streams{})
	}
}

// value works out a path from literals, variables, concatenation and the usual path helpers.
func (s *snippet) value(expression []token) string {
	var out strings.Builder
	if len(expression) > 2 && expression[1].is("=") && slices.Contains([]string{"path", "file", "src", "dst"}, expression[0].text) {
		expression = expression[2:]
	}
	for i := 0; i < len(expression); i++ {
		t, rest := expression[i], expression[i+1:]
		switch {
		case t.kind == stringToken:
			out.WriteString(t.text)
		case t.is("/"):
			out.WriteByte('/')
		case t.is("+"), t.is("\n"), t.is("("), t.is(")"), t.is(".") && (s.lang.name == "perl" || s.lang.name == "php"):
		case t.kind != nameToken:
			return out.String() + unknown
		case len(rest) > 0 && rest[0].is(".") && slices.Contains([]string{"os", "path", "pathlib", "tempfile", "sys", "Path", "File", "Dir", "Pathname", "process"}, t.text) && s.names[t.text] == "":
			i++
		case slices.Contains([]string{"environ", "env", "getenv", "ENV", "$ENV"}, t.text) && len(rest) > 1 && rest[0].kind == symbolToken:
			if i += 2; rest[1].text == "get" && len(rest) > 3 {
				i, rest = i+2, rest[2:]
			}
			if !rest[0].is(".") {
				i++
			}
			out.WriteString((&scope{analysis: s.analysis, state: s.state}).variable(rest[1].text).Str)
		case t.text == "argv" && s.lang.name == "python" && len(rest) == 3 && rest[1].text == "1" && len(s.operands) > 0:
			return out.String() + s.operands[0]
		case len(rest) > 0 && rest[0].is("("):
			args := arguments(rest[1:], true)
			out.WriteString(s.helper(t.text, args))
			for i += 2; len(args) > 0; args = args[1:] {
				i += len(args[0]) + min(1, len(args)-1)
			}
		case s.names[t.text] != "":
			out.WriteString(s.names[t.text])
		default:
			return out.String() + unknown
		}
	}
	return out.String()
}

func (s *snippet) helper(name string, args [][]token) string {
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i] = s.value(arg)
	}
	home, _ := s.getenv("HOME")
	switch path := strings.Join(parts, "/"); name {
	case "Path", "Pathname", "new", "join", "resolve", "abspath", "str":
		return path
	case "expanduser", "expand_path":
		if rest, ok := strings.CutPrefix(path, "~"); ok {
			return home + rest
		}
		return path
	case "home", "homedir":
		return home
	case "getcwd", "cwd":
		return s.state.dir
	case "mkdtemp", "mktmpdir":
		return "/tmp/not-yet-made"
	}
	return unknown
}
