package shell

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"bizguard/guard/internal/paths"
)

// scope expands the words of one command. Its substitutions have been followed already, once,
// so a word may be expanded late or never.
type scope struct {
	*analysis
	state   *state
	outputs map[syntax.Node]stream
	// doubt is the kind of unknown value, if any, that the current word has read.
	doubt string
	// escaped means that a glob has passed a folder such as '[id]', which expand leaves as \[id].
	escaped bool
}

func (a *analysis) scope(node syntax.Node, s *state, io streams) *scope {
	w := &scope{analysis: a, state: s}
	syntax.Walk(node, func(node syntax.Node) bool {
		var stmts []*syntax.Stmt
		switch node := node.(type) {
		case *syntax.CmdSubst:
			stmts = node.Stmts
		case *syntax.ProcSubst:
			stmts = node.Stmts
		case *syntax.ParamExp:
			assigns := node.Exp != nil && (node.Exp.Op == syntax.AssignUnset || node.Exp.Op == syntax.AssignUnsetOrNull)
			if assigns && node.Param != nil && w.variable(node.Param.Value).Str == "" {
				w.state = w.state.with(node.Param.Value, text(unknown))
			}
			return true
		default:
			return true
		}
		out := &sink{}
		a.subshell(stmts, s, streams{io.in, out})
		if w.outputs == nil {
			w.outputs = map[syntax.Node]stream{}
		}
		w.outputs[node] = out.stream()
		return false
	})
	return w
}

// Get implements expand.Environ.
func (w *scope) Get(name string) expand.Variable {
	value := w.variable(name)
	if name != "PWD" && name != "IFS" {
		w.notice(value.Str)
	}
	return value
}

// Each implements expand.Environ.
func (w *scope) Each(func(string, expand.Variable) bool) {}

func (w *scope) notice(value string) {
	if strings.Contains(value, unknown) {
		w.doubt = unknown
	} else if strings.Contains(value, anyName) && w.doubt == "" {
		w.doubt = anyName
	}
}

func (w *scope) variable(name string) expand.Variable {
	if w.aliased[name] {
		return text(unknown)
	}
	if value, ok := w.state.lookup(name); ok {
		return value
	}
	arguments := w.state.arguments()
	if position, err := strconv.Atoi(name); err == nil && position > 0 && !slices.Contains(arguments, unknown) {
		if position > len(arguments) {
			return expand.Variable{}
		}
		return text(arguments[position-1])
	}
	switch name {
	case "@", "*":
		return array(arguments)
	case "$", "?", "!", "#", "RANDOM", "PPID", "BASHPID", "SECONDS", "EPOCHSECONDS", "LINENO", "UID":
		return text(anyName)
	case "IFS":
		return text(" \t\n")
	case "HOME +": // how expand asks for ~+
		return text(w.state.dir)
	case "OLDPWD", "HOME -", "_":
		return text(unknown)
	}
	if value, ok := w.getenv(name); ok {
		return text(value)
	}
	if name == "TMPDIR" || strings.HasPrefix(name, "XDG_") || strings.HasPrefix(name, "HOME ") {
		return expand.Variable{}
	}
	// The agent's shell may have set it in an earlier command.
	return text(unknown)
}

func (a *analysis) getenv(name string) (string, bool) {
	for _, pair := range slices.Backward(a.environ) {
		if len(pair) > len(name) && pair[len(name)] == '=' && pair[:len(name)] == name {
			return pair[len(name)+1:], true
		}
	}
	return "", false
}

func (w *scope) config() *expand.Config {
	w.doubt, w.escaped = "", false
	cfg := &expand.Config{
		Env: w, GlobStar: true, ExtGlob: true, DotGlob: w.dotGlob,
		CmdSubst: func(out io.Writer, node *syntax.CmdSubst) error {
			value := w.outputs[node].String()
			w.notice(value)
			_, err := io.WriteString(out, value)
			return err
		},
		ProcSubst: func(node *syntax.ProcSubst) (string, error) {
			path := fmt.Sprintf("/dev/fd/%d", 63+len(w.written))
			remember(&w.written, path, w.outputs[node])
			return path, nil
		},
	}
	if known(w.state.dir) {
		cfg.ReadDir2 = func(dir string) ([]fs.DirEntry, error) {
			w.escaped = w.escaped || strings.Contains(dir, `\`)
			entries, err := w.readDir(w.unescape(dir))
			if errors.Is(err, errTooManyFiles) {
				w.doubt = unknown
			} else if errors.Is(err, fs.ErrNotExist) && filepath.Clean(dir) == w.state.dir { // the line is about to make it
				return nil, nil
			}
			return entries, err
		}
	}
	return cfg
}

var errTooManyFiles = errors.New("too many files")

func (a *analysis) readDir(dir string) ([]fs.DirEntry, error) {
	if a.visits > maxVisits || time.Now().After(a.deadline) {
		return nil, errTooManyFiles
	}
	entries, err := os.ReadDir(dir)
	a.visits += len(entries) + 1
	return entries, err
}

// settle keeps an unknown from being trimmed away, as by ${name%?}.
func (w *scope) settle(value string, err error) string {
	switch {
	case err != nil, len(value) > maxReadBytes:
		return unknown
	case known(value):
		return value + w.doubt
	}
	return value
}

// unescape takes the backslashes out of each name in a path that is not on the disk with them.
func (w *scope) unescape(path string) string {
	if !w.escaped {
		return path
	}
	names := strings.Split(path, "/")
	for i, name := range names {
		if strings.Contains(name, `\`) && !paths.Exists(paths.Join(w.state.dir, strings.Join(names[:i+1], "/"))) {
			names[i] = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(name)
		}
	}
	return strings.Join(names, "/")
}

// requoted spells each \c as 'c', since expand keeps the backslash in an assignment and globs on the character.
func requoted(word *syntax.Word) *syntax.Word {
	if word == nil {
		return nil
	}
	var parts []syntax.WordPart
	for _, part := range word.Parts {
		if glob, ok := part.(*syntax.ExtGlob); ok { // expand takes !(a) for a pattern only if it holds a *, ? or [
			part = &syntax.ExtGlob{Op: glob.Op, Pattern: &syntax.Lit{Value: glob.Pattern.Value + "|[\x7f]"}}
		}
		lit, ok := part.(*syntax.Lit)
		if !ok || !strings.Contains(lit.Value, `\`) {
			parts = append(parts, part)
			continue
		}
		for rest := lit.Value; rest != ""; {
			plain, after, _ := strings.Cut(rest, `\`)
			_, size := utf8.DecodeRuneInString(after)
			parts, rest = append(parts, &syntax.Lit{Value: plain}, &syntax.SglQuoted{Value: after[:size]}), after[size:]
		}
	}
	return &syntax.Word{Parts: parts}
}

// namedByNegation recognises dir/!(a), which expand lets match hidden files and a shell does not.
func namedByNegation(word *syntax.Word) bool {
	glob, ok := word.Parts[len(word.Parts)-1].(*syntax.ExtGlob)
	if !ok || glob.Op != syntax.GlobExcept || len(word.Parts) == 1 {
		return ok && glob.Op == syntax.GlobExcept
	}
	before, ok := word.Parts[len(word.Parts)-2].(*syntax.Lit)
	return ok && strings.HasSuffix(before.Value, "/")
}

func (w *scope) literal(word *syntax.Word) string {
	return w.settle(expand.Literal(w.config(), requoted(word)))
}

func (w *scope) fields(words []*syntax.Word) []string {
	var all []string
	for _, word := range words {
		if plain := word.Lit(); plain != "" && !strings.ContainsAny(plain, `\*?[{~`) {
			all = append(all, plain)
			continue
		}
		fields, err := expand.Fields(w.config(), requoted(word))
		for i, field := range fields {
			fields[i] = w.unescape(field)
		}
		if !w.dotGlob && namedByNegation(word) {
			fields = slices.DeleteFunc(fields, func(field string) bool { return strings.HasPrefix(filepath.Base(field), ".") })
		}
		switch {
		case err != nil:
			fields = []string{unknown}
		case w.doubt != "" && !slices.ContainsFunc(fields, func(field string) bool { return !known(field) }):
			if len(fields) == 1 {
				fields[0] += w.doubt
			} else {
				fields = append(fields, unknown)
			}
		}
		all = append(all, fields...)
	}
	return all
}

func (w *scope) hereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) { // quoted: the body is taken as it is
		return r.Hdoc.Lit()
	}
	return w.settle(expand.Document(w.config(), r.Hdoc))
}

func (w *scope) assign(assign *syntax.Assign) *state {
	if assign.Name == nil || assign.Naked {
		return w.state
	}
	name, old := assign.Name.Value, expand.Variable{}
	if assign.Append || assign.Index != nil {
		old = w.variable(name)
	}
	switch {
	case assign.Array != nil:
		values := slices.Clone(old.List)
		for _, element := range assign.Array.Elems {
			if element.Value != nil {
				values = append(values, w.fields([]*syntax.Word{element.Value})...)
			}
		}
		return w.state.with(name, array(values))
	case assign.Index != nil:
		return w.state.with(name, text(unknown))
	}
	return w.state.with(name, text(old.Str+w.literal(assign.Value)))
}

// globber compiles a shell pattern in which * also matches a slash.
func globber(glob string, foldCase bool) func(string) bool {
	mode := pattern.EntireString
	if foldCase {
		mode |= pattern.NoGlobCase
	}
	if expression, err := pattern.Regexp(glob, mode); err == nil {
		if compiled, err := regexp.Compile(expression); err == nil {
			return compiled.MatchString
		}
	}
	return func(s string) bool { return s == glob }
}

func matchGlob(glob, s string, foldCase bool) bool { return globber(glob, foldCase)(s) }
