package jackson

import (
	"slices"
	"strings"
	"unicode"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// codedSettings returns what a service's own configuration classes do to the mapper that Spring uses.
func codedSettings(p *link.Program, s *link.Service) []func(*settings) {
	type key struct{ *link.Service }
	return link.Memo(p, key{s}, func() []func(*settings) {
		var overrides []func(*settings)
		for _, port := range p.Ports(beansKey) {
			if slices.Contains(s.Modules, p.Project().ModuleOf(port.File).Dir) {
				overrides = append(overrides, readBean(p.Member(port.Method).Body())...)
			}
		}
		return overrides
	})
}

const beansKey, plainTemplateKey = "jackson mapper", "jackson plain template"

// Extractor notes the beans that make or customise a mapper. For needs it to have run.
var Extractor = link.Extractor{Name: "jackson", Link: func(u *link.Unit) {
	if u.File.Test {
		return
	}
	for _, b := range u.Bodies() {
		port := link.Port{Role: link.Declares, Via: "jackson"}
		switch m := b.Member; {
		case m.Annotations().Find("Bean") == nil:
			continue
		case m.Type().Is("ObjectMapper", "JsonMapper", "Jackson2ObjectMapperBuilder", "Jackson2ObjectMapperBuilderCustomizer"):
			port.Keys = []string{beansKey}
		case makesPlainTemplate(b):
			port.Keys = []string{plainTemplateKey}
		default:
			continue
		}
		port.Method, port.Line = b.Member.ID(), b.Member.Line()
		u.Port(port)
	}
}}

func makesPlainTemplate(b *link.Body) bool {
	return b != nil && slices.ContainsFunc(b.Calls, func(n *facts.Node) bool { return n.Op == facts.New && b.TypeOf(n).Is("RestTemplate") }) &&
		!slices.ContainsFunc(b.Calls, func(n *facts.Node) bool { return strings.Contains(n.Text+n.Type.String(), "Converter") })
}

// IgnoresSettings reports whether a call is made on a RestTemplate that was made with new, and so
// has a mapper of its own, which is that of no service.
func IgnoresSettings(s *link.Service, b *link.Body, call *facts.Node) bool {
	if s == nil || call == nil || call.Op != facts.Call || !b.Receiver(call).Is("RestTemplate") {
		return false
	}
	p, field := b.Program(), b.Target(call.Kids[0])
	return makesPlainTemplate(b) || field.InWorkspace() && makesPlainTemplate(field.Body()) ||
		slices.ContainsFunc(p.Ports(plainTemplateKey), func(port *link.Port) bool { return slices.Contains(s.Modules, p.Project().ModuleOf(port.File).Dir) })
}

// MakesStrictMapper reports whether a class makes an ObjectMapper and leaves it refusing unknown fields.
func MakesStrictMapper(c *link.Class) bool {
	type key struct{ *link.Class }
	return link.Memo(c.Program(), key{c}, func() bool {
		var made settings
		var overrides []func(*settings)
		for _, m := range c.Members() {
			if b := m.Body(); b != nil {
				overrides = append(overrides, readBean(b)...)
			}
		}
		for _, override := range overrides {
			was := made.strict
			if override(&made); was && !made.strict {
				return false
			}
		}
		return made.strict
	})
}

func readBean(b *link.Body) []func(*settings) {
	var overrides []func(*settings)
	for n := range b.Root.All() {
		switch {
		case n.Op == facts.New && b.TypeOf(n).Is("ObjectMapper", "JsonMapper"):
			// Jackson's own default, which Spring's builder turns off. Calls in a chain come before it here.
			overrides = slices.Insert(overrides, 0, func(s *settings) { *s = settings{side: s.side, strict: true} })
		case n.Op != facts.Call || len(n.Args()) == 0:
		case n.Text == "setPropertyNamingStrategy" || n.Text == "propertyNamingStrategy":
			named := n.Args()[0].Dotted() + n.Args()[0].Type.String()
			overrides = append(overrides, func(s *settings) { s.naming = named })
		case n.Text == "failOnUnknownProperties":
			overrides = append(overrides, func(s *settings) { s.strict = n.Args()[0].Text == "true" })
		default:
			on := strings.Contains(strings.ToLower(n.Text), "enable") || n.Args()[len(n.Args())-1].Text == "true"
			for _, arg := range n.Args() {
				switch arg.Text {
				case "FAIL_ON_UNKNOWN_PROPERTIES":
					overrides = append(overrides, func(s *settings) { s.strict = on })
				case "READ_UNKNOWN_ENUM_VALUES_AS_NULL":
					overrides = append(overrides, func(s *settings) { s.anyValue = on })
				case "READ_UNKNOWN_ENUM_VALUES_USING_DEFAULT_VALUE":
					overrides = append(overrides, func(s *settings) { s.defaultValue = on })
				}
			}
		}
	}
	return overrides
}

// rename applies a naming strategy, given as a constant or a class, to a property's Java name.
func rename(strategy, name string) string {
	strategy = strings.ToLower(strings.ReplaceAll(strategy, "_", ""))
	switch has := func(word string) bool { return strings.Contains(strategy, word) }; {
	case strategy == "" || has("lowercamel"):
		return name
	case has("uppersnake"):
		return strings.ToUpper(separate(name, '_'))
	case has("snake") || has("underscores"):
		return separate(name, '_')
	case has("kebab"):
		return separate(name, '-')
	case has("lowerdot"):
		return separate(name, '.')
	case has("uppercamel") || has("pascal"):
		return facts.Capital(name)
	case has("lowercase"):
		return strings.ToLower(name)
	}
	return name
}

// separate starts a word at each run of capitals, so that theURL becomes the_url.
func separate(name string, separator rune) string {
	var out strings.Builder
	inWord := false
	for _, r := range name {
		if unicode.IsUpper(r) && inWord {
			out.WriteRune(separator)
		}
		inWord = !unicode.IsUpper(r) && r != separator
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

// Property returns the name that Jackson gives to an accessor with a prefix, or "": getURL gives url.
func Property(method, prefix string) string {
	rest, ok := strings.CutPrefix(method, prefix)
	if !ok {
		return ""
	}
	tail := strings.TrimLeftFunc(rest, unicode.IsUpper)
	return strings.ToLower(rest[:len(rest)-len(tail)]) + tail
}
