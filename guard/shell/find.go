package shell

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"bizguard/guard/internal/paths"
)

// truth has a third value for tests that are not worked out, so that they select a file and never hide one.
type truth int

const (
	no truth = iota
	maybe
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

// visit is one file under test.
type visit struct {
	shown, path string
	info        fs.FileInfo
	// certain is false while a test that may have failed stands before the current one.
	certain, pruned bool
}

type predicate func(*visit) truth

// search is one find command.
type search struct {
	*call
	words              []string
	minDepth, maxDepth int
	follows, deletes   bool
	hasAction          bool
	commands           [][]string
	printed            strings.Builder
	// printing is true on the walk that works out the output, which has no effects.
	printing bool
}

func find(c *call) {
	s := &search{call: c, words: c.args(), maxDepth: 1 << 30}
	for len(s.words) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-x"}, s.words[0]) {
		s.follows = s.follows || s.words[0] == "-L" || s.words[0] == "-H"
		s.next()
	}
	var roots []string
	for len(s.words) > 0 && !strings.HasPrefix(s.words[0], "-") && s.words[0] != "(" && s.words[0] != "!" {
		roots = append(roots, s.next())
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	if !s.follows && slices.Equal(s.words, []string{"-delete"}) { // all goes, so there is nothing to search for
		for _, root := range roots {
			c.remove(root, true)
		}
		return
	}
	expression := s.alternatives()
	if !s.hasAction {
		expression = both(expression, s.printer("\n"))
	}
	walk := func() {
		for _, root := range roots {
			if !known(c.abs(root)) || !s.walk(root, 0, expression) {
				s.actOnUnknown(root)
			}
		}
	}
	if s.deletes || c.matters(func() { s.actOnUnknown(unknown) }) {
		walk()
	}
	c.print(func() string {
		if len(s.commands) > 0 {
			return unknown
		}
		s.printing = true
		s.printed.Reset()
		walk()
		return s.printed.String()
	})
}

func (s *search) actOnUnknown(root string) {
	path := root + "/" + unknown
	if s.printing {
		s.printed.WriteString(path + "\n")
		return
	}
	if s.deletes {
		s.remove(path, true)
	}
	for _, argv := range s.commands {
		s.exec(substitute(argv, "{}", path), s.state, streams{})
	}
}

// walk reports whether it saw everything.
func (s *search) walk(shown string, depth int, expression predicate) bool {
	v := &visit{shown: shown, path: s.abs(shown), certain: true}
	var err error
	if v.info, err = os.Stat(v.path); err != nil || !s.follows {
		if v.info, err = os.Lstat(v.path); err != nil {
			return true
		}
	}
	if depth >= s.minDepth {
		expression(v)
	}
	if !v.info.IsDir() || v.pruned && !s.deletes || depth >= s.maxDepth {
		return true
	}
	entries, err := s.readDir(v.path)
	if errors.Is(err, errTooManyFiles) {
		return false
	}
	for _, entry := range entries {
		if !s.walk(strings.TrimSuffix(shown, "/")+"/"+entry.Name(), depth+1, expression) {
			return false
		}
	}
	return true
}

func (s *search) next() string {
	if len(s.words) == 0 {
		return ""
	}
	word := s.words[0]
	s.words = s.words[1:]
	return word
}

func (s *search) at(words ...string) bool {
	return len(s.words) > 0 && slices.Contains(words, s.words[0])
}

func (s *search) alternatives() predicate {
	left := s.sequence()
	for s.at("-o", "-or", ",") {
		first := left
		if s.next() == "," {
			first = both(first, constant(no))
		}
		left = not(both(not(first), not(s.sequence())))
	}
	return left
}

func (s *search) sequence() predicate {
	all := constant(yes)
	for len(s.words) > 0 && !s.at("-o", "-or", ",", ")") {
		all = both(all, s.primary())
	}
	return all
}

func constant(t truth) predicate { return func(*visit) truth { return t } }
func not(p predicate) predicate  { return func(v *visit) truth { return yes - p(v) } }

func both(left, right predicate) predicate {
	return func(v *visit) truth {
		first := left(v)
		if first == no {
			return no
		}
		certain := v.certain
		v.certain = certain && first == yes
		second := right(v)
		v.certain = certain
		return min(first, second)
	}
}

func (s *search) primary() predicate {
	switch word := s.next(); word {
	case "(":
		defer s.next()
		return s.alternatives()
	case "!", "-not":
		return not(s.primary())
	case "-maxdepth", "-mindepth":
		if depth, err := strconv.Atoi(s.next()); err == nil && word == "-maxdepth" {
			s.maxDepth = depth
		} else if err == nil {
			s.minDepth = depth
		}
		return constant(yes)
	case "-a", "-and", "-true", "-depth", "-xdev", "-mount", "-noleaf":
		return constant(yes)
	case "-prune":
		return func(v *visit) truth { v.pruned = v.pruned || v.certain; return yes }
	case "-print":
		return s.printer("\n")
	case "-print0":
		return s.printer(nul)
	case "-printf", "-ls":
		s.hasAction, s.commands = true, append(s.commands, nil) // its output is not known
		return constant(yes)
	case "-delete":
		s.hasAction, s.deletes = true, true
		return s.action(func(v *visit) {
			if v.shown != "." || s.minDepth == 0 && s.maxDepth > 0 {
				s.remove(v.path, true)
			}
		})
	case "-exec", "-execdir", "-ok", "-okdir":
		return s.command(strings.HasSuffix(word, "dir"))
	default:
		return s.test(word)
	}
}

func (s *search) printer(end string) predicate {
	s.hasAction = true
	return func(v *visit) truth {
		if s.printing {
			s.printed.WriteString(v.shown + end)
		}
		return yes
	}
}

func (s *search) action(act func(*visit)) predicate {
	return func(v *visit) truth {
		if !s.printing {
			act(v)
		}
		return maybe
	}
}

func (s *search) command(inParent bool) predicate {
	var argv []string
	for len(s.words) > 0 && !s.at(";") && (!s.at("+") || last(argv) != "{}") {
		argv = append(argv, s.next())
	}
	s.next()
	s.hasAction, s.commands = true, append(s.commands, argv)
	return s.action(func(v *visit) {
		if inParent {
			s.exec(substitute(argv, "{}", "./"+filepath.Base(v.path)), s.state.in(filepath.Dir(v.path)), streams{})
		} else {
			s.exec(substitute(argv, "{}", v.shown), s.state, streams{})
		}
	})
}

func (s *search) test(word string) predicate {
	if word == "-empty" {
		gone := map[string]bool{}
		for _, e := range s.effects {
			gone[e.Path] = gone[e.Path] || e.Kind == Delete || e.Kind == Move
		}
		return func(v *visit) truth { return s.empty(paths.Entry(v.path), v.info, gone) }
	}
	takesValue := strings.Contains(" -name -iname -path -ipath -wholename -type -size -mtime -mmin -perm ", " "+word+" ")
	if !takesValue && (len(s.words) == 0 || strings.HasPrefix(s.words[0], "-") || s.at("(", ")", "!")) {
		return constant(maybe)
	}
	value := s.next()
	if !known(value) {
		return constant(maybe)
	}
	switch word {
	case "-name", "-iname":
		matches := globber(value, word == "-iname")
		return func(v *visit) truth { return truthOf(matches(filepath.Base(v.shown))) }
	case "-path", "-ipath", "-wholename":
		matches := globber(value, word == "-ipath")
		return func(v *visit) truth { return truthOf(matches(v.shown)) }
	case "-type":
		return func(v *visit) truth {
			letter := map[fs.FileMode]string{0: "f", fs.ModeDir: "d", fs.ModeSymlink: "l", fs.ModeNamedPipe: "p", fs.ModeSocket: "s"}
			return truthOf(strings.Contains(value, cmp.Or(letter[v.info.Mode().Type()], "c")))
		}
	case "-size":
		unit := map[string]int64{"c": 1, "": 512, "b": 512, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}[strings.TrimLeft(value, "+-0123456789")]
		return func(v *visit) truth {
			if unit == 0 {
				return maybe
			}
			return compare((v.info.Size()+unit-1)/unit, strings.TrimRight(value, "cbkMG"), 0)
		}
	case "-mtime":
		return func(v *visit) truth { return compare(int64(time.Since(v.info.ModTime()).Hours()/24), value, 0) }
	case "-mmin":
		return func(v *visit) truth { return compare(int64(time.Since(v.info.ModTime()).Minutes()), value, 2) }
	}
	return constant(maybe)
}

// empty allows for a folder that the line, or this very search, empties first.
func (s *search) empty(path string, info fs.FileInfo, gone map[string]bool) truth {
	if !info.IsDir() {
		return truthOf(info.Mode().IsRegular() && info.Size() == 0)
	}
	entries, _ := s.readDir(path)
	for _, entry := range entries {
		below := filepath.Join(path, entry.Name())
		if info, err := entry.Info(); err == nil && !gone[below] && s.empty(below, info, gone) == no {
			return no
		}
	}
	return max(maybe, truthOf(len(entries) == 0))
}

// compare applies find's +N, -N or N. Within slack of N, the answer may change before the command runs.
func compare(actual int64, spec string, slack int64) truth {
	bound, err := strconv.ParseInt(strings.TrimLeft(spec, "+-"), 10, 64)
	switch {
	case err != nil, actual > bound-slack && actual < bound+slack:
		return maybe
	case spec[0] == '+':
		return truthOf(actual > bound)
	case spec[0] == '-':
		return truthOf(actual < bound)
	}
	return truthOf(actual == bound)
}

// fastFind follows fd, whose matches are not worked out.
func fastFind(c *call) {
	args := c.args()
	c.io.out.add(stream{})
	if i := slices.IndexFunc(args, func(arg string) bool { return arg == "-x" || arg == "-X" || strings.HasPrefix(arg, "--exec") }); i >= 0 {
		argv := args[i+1:]
		if !slices.Contains(argv, "{}") {
			argv = append(slices.Clone(argv), "{}")
		}
		root := "."
		if folder := last(args[:i]); i > 1 && paths.IsDir(c.abs(folder)) {
			root = folder
		}
		c.exec(substitute(argv, "{}", root+"/"+unknown), c.state, streams{})
	}
}
