package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// pair is a member and a method that it calls, however often, by their ids.
type pair struct{ from, to string }

// pairs gives each pair a place.
type pairs map[pair]string

func (p pairs) without(others pairs) []string {
	var rest []string
	for key, place := range p {
		if others[key] == "" {
			rest = append(rest, place+" "+key.to[strings.LastIndexByte(key.to, '/')+1:])
		}
	}
	slices.Sort(rest)
	return rest
}

// comparison holds both sides. It uses the linker's declarations to name them, and none of its resolution of code.
type comparison struct {
	*link.Program
	code bytecode
	// files has the source of each class that has one.
	files map[*class]*link.File
}

func compare(s *ingest.Snapshot, code bytecode) (compiled, linked pairs) {
	c := comparison{s.Program(), code, map[*class]*link.File{}}
	hasClasses := map[string]bool{}
	paths := s.Paths("")
	for _, class := range code {
		suffix := "/" + path.Join(path.Dir(class.name), class.source)
		if at := slices.IndexFunc(paths, func(p string) bool { return strings.HasSuffix("/"+p, suffix) }); at >= 0 {
			c.files[class], hasClasses[paths[at]] = c.File(paths[at]), true
		}
	}
	compiled, linked = pairs{}, pairs{}
	for _, name := range slices.Sorted(maps.Keys(code)) {
		for _, m := range code[name].methods {
			if file := c.files[m.class]; file != nil && (!m.synthetic || m.isLambda()) {
				for _, call := range m.calls {
					compiled.add(file, call.line, c.declaration(code.resolve(call)))
				}
			}
		}
	}
	for _, e := range s.Graph().EdgesOfType(graphdb.Calls) {
		if to := c.Member(e.To); hasClasses[e.File] && !to.Has(facts.Generated) {
			linked.add(c.File(e.File), e.Line, e.To)
		}
	}
	return compiled, linked
}

func (p pairs) add(file *link.File, line int, to string) {
	if from := file.MemberAt(line); from != nil && to != "" {
		p[pair{from.ID(), to}] = fmt.Sprintf("%s:%d", file.Path, line)
	}
}

// declaration returns the id of a method's source, or "" if the compiler or the build made the method.
// One that the front end has lost keeps its name in the bytecode, and so counts as missed.
func (c comparison) declaration(m *method) string {
	if m == nil || c.files[m.class] == nil {
		return ""
	}
	simple := strings.TrimLeft(m.class.name[strings.LastIndexAny(m.class.name, "/$")+1:], "0123456789")
	classes := slices.DeleteFunc(slices.Clone(c.files[m.class].Classes), func(class *link.Class) bool { return class.Simple != simple })
	dotted := strings.NewReplacer("/", ".", "$", ".").Replace(m.class.name)
	if at := slices.IndexFunc(classes, func(class *link.Class) bool { return class.Name == dotted }); at >= 0 {
		classes = classes[at : at+1]
	}
	for _, class := range classes {
		for _, member := range class.Named(m.name) {
			if !declares(member, m) {
				continue
			}
			if member.Has(facts.Generated) {
				return ""
			}
			return member.ID()
		}
	}
	if at := c.files[m.class].MemberAt(m.firstLine); m.name == facts.ConstructorName && (at == nil || at.IsField()) {
		return ""
	}
	return dotted + "#" + m.name + "(" + strings.Join(m.parameters(), ",") + ")"
}

func declares(member *link.Member, m *method) bool {
	// The compiler adds parameters to constructors, so they go by their lines.
	if m.name == facts.ConstructorName {
		return member.Decl.Start <= m.firstLine && m.firstLine <= member.Decl.End
	}
	return !member.IsField() && slices.EqualFunc(member.ParamTypes(), m.parameters(), func(t *link.Type, erased string) bool {
		return t != nil && facts.Simple(t.Class.Simple)+strings.Repeat("[]", t.Dims) == erased
	})
}
