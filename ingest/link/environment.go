package link

import (
	"slices"
	"strings"

	"bizguard/ingest/format/config"
)

// Setting is one value of a key, and where it is given.
type Setting struct {
	config.Entry
	File string
	// Variable marks one of the process's environment.
	Variable bool
}

// Environment is a service's settings under some profiles and one deployment. Keys are matched
// as Spring binds them, without regard to case and separators.
type Environment struct {
	// settings are in rising precedence, and values maps a relaxed key to the one that wins.
	settings []Setting
	values   map[string]int
}

func relaxed(key string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(`._-/"[]`, r) {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

// newEnvironment activates the profile, or if it is empty those that the settings themselves do.
func newEnvironment(files, deployed []Setting, profile string) *Environment {
	under := func(active []string) *Environment {
		env := &Environment{values: map[string]int{}}
		for _, layer := range [][]Setting{files, deployed} {
			for _, conditional := range []bool{false, true} {
				for _, s := range layer {
					if (s.Profile != "") == conditional && holds(s.Profile, active) {
						env.values[relaxed(s.Key)] = len(env.settings)
						env.settings = append(env.settings, s)
					}
				}
			}
		}
		return env
	}
	plain := under(nil)
	active := profileNames(profile)
	if len(active) == 0 {
		active = plain.list("spring.profiles.active")
	}
	if len(active) == 0 {
		active = append(plain.list("spring.profiles.default"), "default")
	}
	for _, name := range active {
		active = append(active, plain.list("spring.profiles.group."+name)...)
	}
	active = append(active, plain.list("spring.profiles.include")...)
	if !slices.ContainsFunc(slices.Concat(files, deployed), func(s Setting) bool { return s.Profile != "" }) {
		return plain
	}
	return under(active)
}

func (env *Environment) list(key string) []string {
	names := profileNames(env.Expand("${" + key + ":}"))
	for _, item := range env.Under(key + "[") {
		names = append(names, item.Value)
	}
	return names
}

func profileNames(expression string) []string {
	return strings.FieldsFunc(expression, func(r rune) bool { return strings.ContainsRune(" ,|&!()"+Hole, r) })
}

// holds evaluates a profile expression, taking no account of its parentheses.
func holds(expression string, active []string) bool {
	fails := func(term string) bool {
		name, negated := strings.CutPrefix(strings.Trim(term, " ()"), "!")
		return slices.Contains(active, name) == negated
	}
	return expression == "" || slices.ContainsFunc(strings.Split(strings.ReplaceAll(expression, "|", ","), ","), func(option string) bool {
		return !slices.ContainsFunc(strings.Split(option, "&"), fails)
	})
}

// Get returns the value of a key as written.
func (env *Environment) Get(key string) (string, bool) {
	at, ok := env.values[relaxed(key)]
	if !ok {
		return "", false
	}
	// A variable sets a key, but server.port does not set ${SERVER_PORT}.
	if s := env.settings[at]; s.Variable || key != strings.ToUpper(key) || s.Key == strings.ToUpper(s.Key) {
		return s.Value, true
	}
	return "", false
}

// Under returns the settings whose keys start with a prefix, in their order and without that prefix.
// Where it ends in "[" they are a list, which the last file or profile to give one replaces whole.
func (env *Environment) Under(prefix string) []Setting {
	var found []Setting
	for _, s := range env.settings {
		if len(s.Key) < len(prefix) || !strings.EqualFold(s.Key[:len(prefix)], prefix) {
			continue
		}
		if len(found) > 0 && strings.HasSuffix(prefix, "[") && (found[0].File != s.File || found[0].Profile != s.Profile) {
			found = nil
		}
		s.Value, s.Key = env.settings[env.values[relaxed(s.Key)]].Value, s.Key[len(prefix):]
		found = append(found, s)
	}
	return found
}

// Expand fills in ${key:default} placeholders. One with no value becomes a Hole.
func (env *Environment) Expand(text string) string { return expand(text, env.Get, nil) }

// Bounds on values that refer to each other.
const (
	maxNesting  = 6
	maxExpanded = 4096
)

// expand takes a key that is needed for its own value, as in X=${X:default}, to have none.
func expand(text string, lookup func(string) (string, bool), active []string) string {
	var out strings.Builder
	for count := 0; ; count++ {
		before, key, fallback, after, found := CutPlaceholder(text)
		if out.WriteString(before); !found {
			return strings.ReplaceAll(out.String(), Hole+Hole, Hole)
		}
		if len(active) > maxNesting || out.Len() > maxExpanded || len(active) > 0 && count > maxNesting {
			return out.String() + Hole
		}
		key = expand(key, lookup, active)
		if value, ok := lookup(key); ok && !slices.Contains(active, key) {
			out.WriteString(expand(value, lookup, append(slices.Clip(active), key)))
		} else {
			out.WriteString(expand(fallback, lookup, active))
		}
		text = after
	}
}

// CutPlaceholder finds the first ${key:fallback}. Where none is given the fallback is a Hole.
func CutPlaceholder(text string) (before, key, fallback, after string, found bool) {
	before, rest, _ := strings.Cut(text, "${")
	depth, colon := 0, -1
	for i, c := range []byte(rest) {
		switch {
		case c == '{':
			depth++
		case c == ':' && depth == 0 && colon < 0:
			colon = i
		case c == '}' && depth > 0:
			depth--
		case c == '}' && colon < 0:
			return before, rest[:i], Hole, rest[i+1:], true
		case c == '}':
			return before, rest[:colon], rest[colon+1 : i], rest[i+1:], true
		}
	}
	return text, "", "", "", false
}
