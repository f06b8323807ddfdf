package link

import (
	"strconv"
	"strings"

	"bizguard/ingest/facts"
)

func (e *evaluation) called(f *frame, call *facts.Node) []string {
	if target := f.Target(call); target.InWorkspace() && call.Op == facts.Call {
		return e.helper(f, call, target)
	}
	if values := e.address(f, call); values != nil {
		return values
	}
	receiver, args := call.Kids[0], call.Args()
	if call.Op == facts.New {
		if !f.TypeOf(call).Is("String", "StringBuilder", "StringBuffer", "URI", "URL") || len(args) > 1 {
			return unknownValue
		}
		if len(args) == 0 || f.TypeOf(args[0]).isPrimitive() {
			return []string{""}
		}
		return e.value(f, args[0])
	}
	isStatic := f.IsType(receiver) || receiver.Op == facts.Nothing
	switch name := call.Text; {
	case len(args) == 0 && !isStatic && (name == "toString" || name == "name" || name == "intern"):
		return e.value(f, receiver)
	case len(args) == 0 && !isStatic && name == "trim":
		return mapValues(e.value(f, receiver), strings.TrimSpace)
	case name == "toLowerCase" && !isStatic:
		return mapValues(e.value(f, receiver), strings.ToLower)
	case len(args) == 1 && !isStatic && (name == "concat" || name == "append"):
		return concatenate(e.value(f, receiver), e.value(f, args[0]))
	case len(args) == 1 && isStatic && (name == "valueOf" && f.Receiver(call).Is("String") || name == "create" && f.Receiver(call).Is("URI")):
		return e.value(f, args[0])
	case len(args) == 0 && name == "builder" && f.Receiver(call).Is("StrUtil", "CharSequenceUtil"):
		return []string{""}
	case len(args) == 1 && (name == "resolvePlaceholders" || name == "resolveRequiredPlaceholders"):
		return e.value(f, args[0])
	case name == "formatted":
		return e.format(f, receiver, args)
	case len(args) > 0 && name == "format" && f.Receiver(call).Is("String"):
		return e.format(f, args[0], args[1:])
	case len(args) > 0:
		return e.utility(f, call)
	case name == "getUserInfoUri" && f.Receiver(call).Is("ResourceServerProperties"):
		return placeholder("security.oauth2.resource.user-info-uri", nil)
	case name == "toURI" || name == "toURL" || name == "toASCIIString" || name == "normalize" || name == "strip":
		return e.value(f, receiver)
	}
	return unknownValue
}

// utility evaluates the other calls with arguments that libraries offer on text and settings.
func (e *evaluation) utility(f *frame, call *facts.Node) []string {
	receiver, args, on := call.Kids[0], call.Args(), f.Receiver(call)
	only := func(n *facts.Node) (string, bool) {
		values := orUnknown(e.value(f, n))
		return values[0], len(values) == 1 && !strings.Contains(values[0], Hole)
	}
	switch name := call.Text; {
	case on.Is("System", "Environment", "ConfigurableEnvironment", "PropertyResolver") && (name == "getenv" || strings.HasSuffix(name, "Property") && strings.HasPrefix(name, "get")):
		if key, ok := only(args[0]); ok && len(args) > 1 {
			return placeholder(key, e.value(f, args[len(args)-1]))
		} else if ok {
			return placeholder(key, nil)
		}
	case name == "get" && on.Is("Map"):
		if key := e.object(f, call).key; key != "" {
			return placeholder(key, nil)
		}
	case name == "requireNonNull" && on.Is("Objects"):
		return e.value(f, args[0])
	case name == "resolve" && on.Is("URI"):
		return mapPairs(orUnknown(e.value(f, receiver)), orUnknown(e.value(f, args[0])), JoinURL)
	case name == "replace" && len(args) == 2 && on.Is("String"):
		if old, ok := only(args[0]); ok && old != "" {
			return mapPairs(orUnknown(e.value(f, receiver)), orUnknown(e.value(f, args[1])), func(text, with string) string {
				if strings.Count(text, old)*len(with) > maxLength {
					return Hole
				}
				return strings.ReplaceAll(text, old, with)
			})
		}
	case name == "join" && on.Is("String") && len(args) > 2:
		values := e.value(f, args[1])
		for _, arg := range args[2:] {
			values = concatenate(concatenate(values, e.value(f, args[0])), e.value(f, arg))
		}
		return values
	case name == "format" && on.Is("MessageFormat", "StrUtil", "CharSequenceUtil"):
		values := orUnknown(e.value(f, args[0]))
		for i, arg := range args[1:] {
			slot := "{}"
			if on.Is("MessageFormat") {
				slot = "{" + strconv.Itoa(i) + "}"
			}
			values = mapPairs(values, orUnknown(e.value(f, arg)), func(text, with string) string { return strings.Replace(text, slot, with, 1) })
		}
		return values
	}
	return unknownValue
}

// helper evaluates what a method of the workspace returns.
func (e *evaluation) helper(f *frame, call *facts.Node, target *Member) []string {
	self := f.constant(call.Kids[0])
	if call.Kids[0].Op == facts.Nothing || call.Kids[0].Op == facts.This {
		self = f.self
	}
	if field := target.Accessed(); field != nil && target.Decl.Gets != "" {
		if values := e.property(f, call, field); values != nil {
			return values
		}
		return e.field(field, self)
	}
	if key := target.ConfigKey(); key != "" {
		return placeholder(key, target.Annotations().Find("WithDefault").Strings("value"))
	}
	if !target.Type().Is("CharSequence", "URI", "URL") && !isEnum(target.Type()) && !e.isClient(target.Type()) {
		return unknownValue
	}
	var values []string
	for _, m := range e.dispatch(f, call, target) {
		body := m.Body()
		if body == nil {
			return unknownValue
		}
		values = either(values, e.outcomes(&frame{Body: body, caller: f, call: call, self: self}, body.Root, facts.Return))
	}
	return orUnknown(values)
}

// appended adds what statements before a node append to a StringBuilder variable.
func (e *evaluation) appended(f *frame, v *Variable, at *facts.Node, values []string) []string {
	if v.Type.holdsAddress() {
		return e.extended(f, v, at, values)
	}
	if !v.Type.Is("StringBuilder", "StringBuffer") {
		return values
	}
	for _, call := range f.Calls {
		statement := f.Parent(call)
		if call.Text != "append" || call.Op != facts.Call || statement == nil || statement.Op != facts.Block || call.ID > at.ID {
			continue
		}
		pieces, start := []string{""}, call
		for ; start.Op == facts.Call && len(start.Args()) == 1; start = start.Kids[0] {
			pieces = concatenate(e.value(f, start.Args()[0]), pieces)
		}
		if f.Variable(start) != v || start == at {
			continue
		}
		if longer := concatenate(values, pieces); v.Decl != nil && statement == f.Parent(v.Decl) {
			values = longer
		} else if len(values)+len(longer) <= maxValues {
			values = either(values, longer)
		} else {
			values = concatenate(values, unknownValue)
		}
	}
	return values
}

func (e *evaluation) format(f *frame, pattern *facts.Node, args []*facts.Node) []string {
	var all []string
	for _, rest := range e.value(f, pattern) {
		values, remaining := []string{""}, args
		for {
			before, after, found := strings.Cut(rest, "%")
			values = concatenate(values, []string{before})
			end := strings.IndexFunc(after, func(r rune) bool { return r == '%' || r|0x20 >= 'a' && r|0x20 <= 'z' })
			if !found || end < 0 {
				break
			}
			piece := unknownValue
			switch {
			case after[end] == '%':
				piece = []string{"%"}
			case after[end] == 'n':
				piece = []string{"\n"}
			case strings.HasSuffix(after[:end], "$"):
				if i, _ := strconv.Atoi(after[:end-1]); 0 < i && i <= len(args) {
					piece = e.value(f, args[i-1])
				}
			case len(remaining) > 0:
				if end == 0 {
					piece = e.value(f, remaining[0])
				}
				remaining = remaining[1:]
			}
			values, rest = concatenate(values, piece), after[end+1:]
		}
		all = either(all, values)
	}
	return orUnknown(all)
}

func mapValues(values []string, change func(string) string) []string {
	changed := make([]string, len(values))
	for i, value := range values {
		changed[i] = change(value)
	}
	return either(changed, nil)
}
