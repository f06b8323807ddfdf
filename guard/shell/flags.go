package shell

import (
	"slices"
	"strings"
)

type flag struct{ name, value string }

// flags is a command line as getopt_long reads it.
type flags struct {
	given    []flag
	operands []string
	// dashes is the number of operands before "--", or -1.
	dashes int
}

// parseFlags reads options anywhere among the operands. valued lists, separated by spaces, the options that take a value.
func parseFlags(args []string, valued string) flags { return readFlags(args, valued, false) }

// leadingFlags stops at the first operand, as a program that runs another does.
func leadingFlags(args []string, valued string) flags { return readFlags(args, valued, true) }

func readFlags(args []string, valued string, stopAtOperand bool) flags {
	f, takesValue := flags{dashes: -1}, strings.Fields(valued)
	for i := 0; i < len(args); i++ {
		arg := args[i]
		next := func() string {
			if i++; i < len(args) {
				return args[i]
			}
			return ""
		}
		switch {
		case arg == "--":
			f.dashes, f.operands = len(f.operands), append(f.operands, args[i+1:]...)
			return f
		case len(arg) < 2 || arg[0] != '-':
			if stopAtOperand {
				f.operands = args[i:]
				return f
			}
			f.operands = append(f.operands, arg)
		case arg[1] == '-' || len(arg) > 2 && slices.Contains(takesValue, arg):
			name, value, joined := strings.Cut(arg, "=")
			if !joined && slices.Contains(takesValue, name) {
				value = next()
			}
			f.given = append(f.given, flag{name, value})
		default:
			for j := 1; j < len(arg); j++ {
				option := flag{name: "-" + arg[j:j+1]}
				if slices.Contains(takesValue, option.name) {
					if option.value, j = arg[j+1:], len(arg); option.value == "" {
						option.value = next()
					}
				}
				f.given = append(f.given, option)
			}
		}
	}
	return f
}

// is accepts an abbreviated long option, as git and the GNU tools do.
func (g flag) is(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return g.name == name || len(g.name) > 3 && g.name[1] == '-' && strings.HasPrefix(name, g.name)
	})
}

func (f flags) has(names ...string) bool {
	return slices.ContainsFunc(f.given, func(g flag) bool { return g.is(names) })
}

func (f flags) values(names ...string) []string {
	var values []string
	for _, g := range f.given {
		if slices.Contains(names, g.name) {
			values = append(values, g.value)
		}
	}
	return values
}

func (f flags) value(names ...string) string { return last(f.values(names...)) }

func (f flags) operand(i int) string {
	if i < len(f.operands) {
		return f.operands[i]
	}
	return ""
}

func last(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

func from(values []string, i int) []string { return values[min(i, len(values)):] }
