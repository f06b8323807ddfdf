package rest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/build"
	"bizguard/ingest/format/openapi"
	"bizguard/ingest/link"
)

// A build may generate interfaces from an OpenAPI file, so that neither they nor their mappings have
// source. Their methods are named after the operations, which is how servers and clients are matched to them.

// described is one operation of an OpenAPI file.
type described struct{ file, base, verb, path string }

// describedAs returns the operation of a Java method's name, from the file nearest to the class.
func describedAs(c *link.Class, method string) (found described, ok bool) {
	type key struct{}
	p := c.Program()
	byName := link.Memo(p, key{}, func() map[string][]described {
		byName := map[string][]described{}
		documents := link.Documents[openapi.Document](p, openapi.Format)
		for _, file := range slices.Sorted(maps.Keys(documents)) {
			if documents[file].Version == "" || link.IsTestPath(file) {
				continue
			}
			api := openapi.Open(file, func(file string) *openapi.Document { return documents[file] })
			for _, op := range api.Operations {
				// An operation with no id is named after its path and verb.
				name := letters(cmp.Or(op.ID, op.Path+op.Method))
				byName[name] = append(byName[name], described{file, api.Base, strings.ToUpper(op.Method), op.Path})
			}
		}
		return byName
	})
	for _, d := range byName[letters(method)] {
		if !ok || build.SharedFolders(c.File.Path, d.file) > build.SharedFolders(c.File.Path, found.file) {
			found, ok = d, true
		}
	}
	return found, ok
}

func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-_./{} ", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// generatedAncestor returns a type with no source, among the class and its supertypes, whose name ends as a generator's do.
func generatedAncestor(c *link.Class, endings ...string) *link.Class {
	for _, t := range c.Ancestors() {
		if t.Class.File == nil && slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(t.Class.Simple, end) }) {
			return t.Class
		}
	}
	return nil
}

// generatedServer serves the operations that a class implements for a generated interface.
func generatedServer(u *link.Unit, c *link.Class) {
	if c.Decl.Kind != facts.Class || c.Decl.Has(facts.Abstract) || len(c.Decl.Supers) == 0 {
		return
	}
	api := generatedAncestor(c, "Api", "ApiDelegate", "ApiService", "Resource")
	if api == nil || c.Inherited("FeignClient", "RegisterRestClient") != nil {
		return
	}
	for _, m := range instanceMethods(c) {
		if !m.Has(facts.Public) || m.Inherited(proxyMappings...) != nil {
			continue
		}
		d, ok := describedAs(c, m.Name)
		if !ok {
			continue
		}
		op := operation{verbs: []string{d.verb}, paths: []string{d.path}, response: ref(c.Type().MemberType(m))}
		serve(u, c, methodHandler(m), op, func(s *link.Service) string {
			switch shared := c.Inherited("RequestMapping"); {
			case shared != nil:
				return springRoot + "/" + shared.Text("value", "path")
			case strings.HasSuffix(api.Simple, "Delegate"):
				return springRoot + "/" + d.base // the generated controller has it as its mapping
			}
			return springRoot + "/" + applicationPath(u.Program, s)
		})
	}
}

// generatedCall returns the operation that a call on a generated client stands for.
func generatedCall(b *link.Body, call *facts.Node) (described, bool) {
	if d, ok := kiotaCall(b, call); ok {
		return d, true
	}
	t := b.Receiver(call)
	if call.Op == facts.New || t == nil || b.Target(call) != nil || b.IsType(call.Kids[0]) || t.Class.InWorkspace() && !t.Class.IsInterface() ||
		generatedAncestor(t.Class, "Api", "ApiClient") == nil || t.Class.Simple == "ApiClient" {
		return described{}, false
	}
	return describedAs(b.Class, strings.TrimSuffix(call.Text, "WithHttpInfo"))
}

// kiotaCall reads a call on a request builder of Kiota's, whose method is the verb and whose constructor holds the URL's template.
func kiotaCall(b *link.Body, call *facts.Node) (described, bool) {
	const builder = "com.microsoft.kiota.BaseRequestBuilder"
	if !slices.ContainsFunc(verbs, func(verb string) bool { return strings.EqualFold(verb, call.Text) }) || !b.Target(call).InWorkspace() ||
		!b.Receiver(call).Is(builder) || b.Class.Type().Is(builder) {
		return described{}, false
	}
	for _, m := range b.Receiver(call).Class.Members() {
		if m.Decl.Kind != facts.Constructor || m.Body() == nil {
			continue
		}
		for _, n := range m.Body().Nodes() {
			if template, ok := strings.CutPrefix(n.Text, "{+baseurl}"); ok && n.Op == facts.String {
				template, _, _ = strings.Cut(template, "{?")
				template, _, _ = strings.Cut(template, "?")
				return described{verb: strings.ToUpper(call.Text), path: template}, true
			}
		}
	}
	return described{}, false
}

func isGeneratedCall(b *link.Body, call *facts.Node) bool {
	_, ok := generatedCall(b, call)
	return ok
}

// readGeneratedCall takes the other side to be the one service that serves the operation, unless a client of Feign's names it.
func readGeneratedCall(b *link.Body, call *facts.Node) []request {
	d, _ := generatedCall(b, call)
	r := request{operation: operation{verbs: []string{d.verb}, paths: []string{d.path}}}
	if c := b.Receiver(call).Class; isRegisteredClient(c) {
		return []request{r.at(registeredBase(c))}
	}
	var bases []string
	for _, s := range b.Program().Project().Services {
		for _, base := range []string{d.base, b.Program().Expand(s, springRoot)} {
			if s.Name != b.Class.File.Service() && (resolver{Program: b.Program()}).serving(s, d.verb, joinPath(base, d.path)) != nil {
				bases = append(bases, "http://"+s.Name+"/"+base)
				break
			}
		}
	}
	if len(bases) != 1 {
		bases = []string{link.Hole + "/" + d.base}
	}
	return []request{r.at(bases...)}
}
