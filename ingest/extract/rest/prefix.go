package rest

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// prefixRule gives a prefix to the controllers that a predicate takes. Of the predicate only what
// it mentions is read: classes, which a controller must have as annotation or supertype, and packages.
type prefixRule struct {
	prefix   string
	marks    []*link.Class
	packages []string
}

// pathPrefix returns what addPathPrefix or setPathPrefixes puts before a controller's paths in a service.
func pathPrefix(p *link.Program, s *link.Service, c *link.Class) string {
	type key struct{ *link.Service }
	for _, rule := range link.Memo(p, key{s}, func() []prefixRule { return prefixRules(p, s) }) {
		marked := func(mark *link.Class) bool { return c.Inherited(mark.Name) != nil || c.Extends(mark) }
		inside := func(pkg string) bool { return inPackage(c.File.Facts.Package, p.Expand(s, pkg)) }
		if (rule.marks == nil || slices.ContainsFunc(rule.marks, marked)) && (rule.packages == nil || slices.ContainsFunc(rule.packages, inside)) {
			return rule.prefix
		}
	}
	return ""
}

// inPackage takes a pattern such as **.admin.**, or a part of a package's name.
func inPackage(pkg, pattern string) bool {
	rest := "." + pkg + "."
	for part := range strings.SplitSeq(pattern, "*") {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			return false
		}
	}
	return true
}

func prefixRules(p *link.Program, s *link.Service) []prefixRule {
	var rules []prefixRule
	for _, path := range slices.Sorted(slices.Values(p.PathsUsing(link.PathConfigurer))) {
		if link.IsTestPath(path) || !slices.Contains(s.Modules, p.Project().ModuleOf(path).Dir) {
			continue
		}
		type key string
		rules = append(rules, link.Memo(p, key(path), func() (rules []prefixRule) {
			eachCall(p.File(path), func(b *link.Body, call *facts.Node) {
				if call.Op != facts.Call || len(call.Args()) != 2 {
					return
				}
				predicate := call.Args()[1]
				isPredicate := predicate.Op == facts.Lambda || b.ChainType(predicate).Is("HandlerTypePredicate")
				if call.Text == "addPathPrefix" || isPredicate && (call.Text == "put" || call.Text == "of" || call.Text == "singletonMap") {
					rules = append(rules, readPrefixRules(b, call.Args()[0], predicate)...)
				}
			})
			return rules
		})...)
	}
	return rules
}

func readPrefixRules(b *link.Body, prefix, predicate *facts.Node) []prefixRule {
	var shared prefixRule
	texts := []*facts.Node{prefix}
	for n := range predicate.All() {
		if n.Op != facts.Call {
			continue
		}
		for _, arg := range n.Args() {
			switch t := b.TypeOf(arg); {
			case arg.Op != facts.ClassLiteral && t.Is("String"):
				texts = append(texts, arg)
			case arg.Op != facts.ClassLiteral || t.Arg(0) == nil:
			case strings.HasSuffix(n.Text, "PackageClass") && t.Arg(0).Class.InWorkspace():
				shared.packages = append(shared.packages, t.Arg(0).Class.File.Facts.Package)
			default:
				shared.marks = append(shared.marks, t.Arg(0).Class)
			}
		}
	}
	var rules []prefixRule
	for _, values := range b.StringsTogether(texts...) {
		packages := slices.DeleteFunc(slices.Concat(values[1:]...), func(pkg string) bool { return strings.Contains(pkg, link.Hole) })
		if len(values[0]) == 1 && !strings.Contains(values[0][0], link.Hole) {
			rules = append(rules, prefixRule{values[0][0], shared.marks, slices.Concat(shared.packages, packages)})
		}
	}
	return rules
}

func eachCall(f *link.File, visit func(*link.Body, *facts.Node)) {
	for _, m := range f.Members() {
		if b := m.Body(); b != nil {
			for _, call := range b.Calls {
				visit(b, call)
			}
		}
	}
}
