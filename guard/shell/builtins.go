package shell

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"bizguard/guard/internal/paths"
)

// builtin returns the handler of a command that changes the shell's own state, or nil.
func builtin(name string) func(*call) outcome {
	switch name {
	case "cd", "pushd", "popd":
		return changeDir
	case "eval":
		return func(c *call) outcome { return c.evaluate(strings.Join(c.args(), " "), c.state) }
	case "source", ".":
		return func(c *call) outcome {
			if len(c.args()) > 0 {
				return c.scriptFile(c.args()[0], c.state)
			}
			return either(c.state)
		}
	case "command", "builtin":
		return runBuiltin
	case "exit", "return", "break", "continue":
		return leave
	case "read", "mapfile", "readarray", "getopts", "unset":
		return forget
	case "set", "shift", "shopt", "setopt":
		return setOptions
	case "trap":
		return func(c *call) outcome {
			if args := leadingFlags(c.args(), "").operands; len(args) > 1 {
				c.traps = append(c.traps, args[0])
			}
			return succeeds(c.state)
		}
	case "alias":
		return defineAlias
	}
	return nil
}

func runBuiltin(c *call) outcome {
	f := leadingFlags(c.args(), "")
	if len(f.operands) == 0 || f.has("-v", "-V") {
		c.print(func() string { return f.operand(0) + "\n" })
		return either(c.state)
	}
	if handle := builtin(f.operands[0]); handle != nil {
		return handle(&call{c.analysis, f.operands[0], func() []string { return f.operands[1:] }, c.state, c.io})
	}
	c.exec(f.operands, c.state, c.io)
	return either(c.state)
}

func changeDir(c *call) outcome {
	const stackName = " folders"
	s, words := c.state, &scope{analysis: c.analysis, state: c.state}
	stack, _ := s.lookup(stackName)
	operands := parseFlags(c.args(), "").operands
	target := last(operands)
	switch {
	case c.name == "popd" && len(stack.List) > 0:
		target, s = last(stack.List), s.with(stackName, array(stack.List[:len(stack.List)-1]))
	case c.name == "popd":
		target = unknown
	case target == "-":
		target = words.variable("OLDPWD").Str
	case len(operands) == 0:
		target = words.variable("HOME").Str
	}
	if c.name == "pushd" {
		s = s.with(stackName, array(append(slices.Clone(stack.List), s.dir)))
	}
	dir := c.abs(target + "/.")
	if target == "" {
		dir = s.dir
	} else if known(dir) {
		dir = filepath.Clean(dir)
	}
	moved := s.with("OLDPWD", text(s.dir)).in(dir)
	if !known(dir) || c.made[dir] || paths.IsDir(dir) {
		return succeeds(moved)
	}
	// It may be made in time, or the cd fails and whatever follows a ";" runs here.
	return outcome{ok: []*state{moved}, failed: []*state{c.state}}
}

func leave(c *call) outcome {
	here := []*state{c.state}
	switch c.name {
	case "exit":
		c.exited = union(c.exited, here)
	case "return":
		c.returned = union(c.returned, here)
	default:
		c.broke = union(c.broke, here)
	}
	return outcome{}
}

func forget(c *call) outcome {
	s, value := c.state, text(unknown)
	if c.name == "unset" {
		value = expand.Variable{}
	}
	for _, arg := range c.args() {
		if syntax.ValidName(arg) {
			s = s.with(arg, value)
		}
	}
	return either(s)
}

func setOptions(c *call) outcome {
	args := c.args()
	switch {
	case c.name == "shift":
		count, err := strconv.Atoi(last(args))
		if err != nil || count < 0 {
			count = 1
		}
		if arguments := c.state.arguments(); !slices.Contains(arguments, unknown) {
			return succeeds(c.state.with("@", array(from(arguments, count))))
		}
	case c.name != "set":
		c.dotGlob = c.dotGlob || slices.Contains(args, "dotglob") || slices.Contains(args, "globdots")
	case len(args) == 0:
		c.print(c.environment)
	default:
		if f := leadingFlags(args, "-o"); f.dashes >= 0 || len(f.operands) > 0 && !strings.HasPrefix(f.operands[0], "+") {
			return succeeds(c.state.with("@", array(f.operands)))
		}
	}
	return succeeds(c.state)
}

// defineAlias treats an alias as a function that passes its arguments on.
func defineAlias(c *call) outcome {
	for _, definition := range c.args() {
		name, value, _ := strings.Cut(definition, "=")
		if strings.HasPrefix(value+" ", name+" ") {
			value = "command " + value
		}
		if file, err := parse(value+` "$@"`, syntax.LangBash); err == nil && value != "" && len(file.Stmts) > 0 {
			remember(&c.functions, name, &syntax.Stmt{Cmd: &syntax.Block{Stmts: file.Stmts}})
		}
	}
	return succeeds(c.state)
}

// evaluate follows text that is run as shell code.
func (c *call) evaluate(code string, s *state) outcome {
	if strings.Trim(code, unknown+" \n") == "" && !known(code) {
		c.cannotKnow("runs text that is not known before the command runs")
		return either(s)
	}
	return c.source(code, s, c.io)
}

// scriptFile follows a script. One that was on the disk before is somebody's program: what it is
// seen to destroy is kept, and what cannot be known passes, as it does for any unknown program.
func (c *call) scriptFile(operand string, s *state) outcome {
	const maxScriptBytes = 64 << 10
	if _, fresh := c.written[filepath.Clean(c.abs(operand))]; fresh || operand == "/dev/stdin" {
		return c.evaluate(c.contents(operand), s)
	}
	code := c.contents(operand)
	if !known(code) || len(code) > maxScriptBytes {
		return either(s)
	}
	before, exhausted, exited := len(c.effects), c.exhausted, c.exited
	self := text(operand)
	end := c.source(code, s.with("0", self).with("BASH_SOURCE", self), c.io).all()
	seen := slices.DeleteFunc(c.effects[before:], func(e Effect) bool { return e.Kind == Unknown || e.Kind == Send })
	for i := range seen {
		seen[i].InScript = true
	}
	c.effects, c.exhausted, c.exited = c.effects[:before+len(seen)], exhausted, exited
	if len(end) == 0 {
		return either(s)
	}
	return either(merge(end))
}

// executable follows a program given by path if it is a shell script.
func (c *call) executable(path string) {
	_, fresh := c.written[filepath.Clean(c.abs(path))]
	if fresh || strings.HasSuffix(path, ".sh") {
		if first, _, _ := strings.Cut(c.contents(path), "\n"); !strings.HasPrefix(first, "#!") || strings.Contains(first, "sh") {
			if !fresh || known(first) {
				c.scriptFile(path, c.state.with("@", array(c.args())))
			}
		}
	}
}

func runShell(c *call) {
	args := slices.Clone(c.args())
	for i := 0; i < len(args) && args[i] != "-c"; i++ {
		if len(args[i]) == 2 && args[i][0] == '+' && args[i] != "+n" { // +x switches off what -x switches on
			args[i] = "-" + args[i][1:]
		}
	}
	f := leadingFlags(args, "-o -O --rcfile --init-file")
	switch {
	case f.has("-n", "--version", "--help"):
	case f.has("-c", "--command"):
		s := c.state.with("0", text(f.operand(1))).with("@", array(from(f.operands, 2)))
		c.shellCode(f.operand(0)+f.value("--command"), s)
	case len(f.operands) > 0 && f.operands[0] != "-" && !f.has("-s"):
		c.scriptFile(f.operands[0], c.state.with("@", array(f.operands[1:])))
	case c.io.in != nil:
		code := c.io.input()
		c.io.in = nil
		c.shellCode(code, c.state.with("@", array(f.operands)))
	}
}

// shellCode follows code in a shell of its own.
func (c *call) shellCode(code string, s *state) {
	if strings.HasPrefix(strings.TrimSpace(code), unknown) {
		c.cannotKnow("runs text that is not known before the command runs")
	}
	c.script(code, s, c.io)
}
