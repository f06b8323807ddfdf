package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// state is one way in which the shell may stand: an immutable chain of assignments.
type state struct {
	dir    string
	name   string
	value  expand.Variable
	parent *state
	length int
	// found spares a long chain, as a loop makes, a walk to its start for every look-up.
	found map[string]*state
}

func (s *state) with(name string, value expand.Variable) *state {
	return &state{dir: s.dir, name: name, value: value, parent: s, length: s.length + 1}
}

func (s *state) in(dir string) *state {
	next := s.with("PWD", text(dir))
	next.dir = dir
	return next
}

func (s *state) lookup(name string) (expand.Variable, bool) {
	const stride = 32
	var milestone *state
	for s != nil && s.name != name {
		if earlier, ok := s.found[name]; ok {
			s = earlier
			break
		}
		if milestone == nil && s.length > 0 && s.length%stride == 0 {
			milestone = s
		}
		s = s.parent
	}
	if milestone != nil {
		remember(&milestone.found, name, s)
	}
	if s == nil {
		return expand.Variable{}, false
	}
	return s.value, true
}

func (s *state) arguments() []string {
	if value, ok := s.lookup("@"); ok {
		return value.List
	}
	return []string{unknown}
}

// merge returns one state that stands for all: whatever they disagree on is unknown.
func merge(states []*state) *state {
	first := states[0]
	merged, seen := first, map[string]bool{}
	inFirst := map[*state]bool{}
	for s := first; s != nil; s = s.parent {
		inFirst[s] = true
	}
	for _, other := range states[1:] {
		var names []string
		common := other
		for ; common != nil && !inFirst[common]; common = common.parent {
			names = append(names, common.name)
		}
		for s := first; s != common; s = s.parent {
			names = append(names, s.name)
		}
		for _, name := range names {
			mine, _ := first.lookup(name)
			theirs, _ := other.lookup(name)
			if seen[name] || mine.Set == theirs.Set && mine.Str == theirs.Str && slices.Equal(mine.List, theirs.List) {
				continue
			}
			seen[name] = true
			switch {
			case name == "PWD":
				merged = merged.in(unknown)
			case mine.Kind == expand.Indexed || theirs.Kind == expand.Indexed:
				merged = merged.with(name, array([]string{unknown}))
			case isNumber(mine.Str) && isNumber(theirs.Str):
				merged = merged.with(name, text(anyName))
			default:
				merged = merged.with(name, text(unknown))
			}
		}
	}
	return merged
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789"+anyName) == "" }

func union(groups ...[]*state) []*state {
	var all []*state
	for _, group := range groups {
		for _, s := range group {
			if !slices.Contains(all, s) {
				all = append(all, s)
			}
		}
	}
	if len(all) > maxStates {
		return []*state{merge(all)}
	}
	return all
}

// outcome holds the states after a command, by whether it succeeded.
type outcome struct{ ok, failed []*state }

func either(states ...*state) outcome { return outcome{states, states} }
func succeeds(s *state) outcome       { return outcome{ok: []*state{s}} }

func (o outcome) all() []*state { return union(o.ok, o.failed) }

func (o outcome) or(other outcome) outcome {
	return outcome{union(o.ok, other.ok), union(o.failed, other.failed)}
}

// stream is text that a command prints. It is worked out only if something depends on it.
type stream struct {
	read func() string
	// typed means that the text was spelled out in the command.
	typed bool
}

func (s stream) String() string {
	if s.read == nil {
		return unknown
	}
	return s.read()
}

// sink collects a command's output; a nil sink drops it.
type sink struct{ parts []stream }

func (k *sink) add(s stream) {
	if k != nil {
		k.parts = append(k.parts, s)
	}
}

func (k *sink) len() int {
	if k == nil {
		return 0
	}
	return len(k.parts)
}

// doubtSince marks the output as uncertain if alternatives have added to it.
func (k *sink) doubtSince(length int) {
	if k.len() > length {
		k.add(stream{})
	}
}

func (k *sink) stream() stream {
	var all strings.Builder
	done := false
	return stream{
		typed: slices.ContainsFunc(k.parts, func(s stream) bool { return s.typed }),
		read: func() string {
			for i := 0; !done && i < len(k.parts); i++ {
				if all.Len() > maxReadBytes {
					all.WriteString(unknown)
					break
				}
				all.WriteString(k.parts[i].String())
			}
			done = true
			return all.String()
		},
	}
}

// streams is a command's input, nil when nothing is fed to it, and its output.
type streams struct {
	in  *stream
	out *sink
}

func (io streams) input() string {
	if io.in == nil {
		return unknown
	}
	return io.in.String()
}
