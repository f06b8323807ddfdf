package link

import (
	"encoding/json"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/internal/layers"
)

const factsPrefix = "facts/"

// The spaces of keys by which facts are found.
const (
	byQualifiedName = 'Q'
	bySimpleName    = 'S'
	bySupertype     = 'X'
	byAnnotation    = 'A'
	byFormat        = 'F'
	byPort          = 'P'
)

// PutFacts returns the record that stores a file's facts, or removes them if f is nil.
func PutFacts(path string, f *facts.File) layers.Record {
	if f == nil {
		return layers.Remove(factsPrefix + path)
	}
	keys := []layers.Key{layers.KeyOf(byFormat, f.Format)}
	for _, t := range f.Types {
		keys = append(keys, layers.KeyOf(byQualifiedName, qualify(f.Package, t.Name)), layers.KeyOf(bySimpleName, facts.Simple(t.Name)))
		for _, super := range t.Supers {
			keys = append(keys, layers.KeyOf(bySupertype, facts.Simple(super.Name)))
		}
	}
	eachAnnotation(f, func(name string) { keys = append(keys, layers.KeyOf(byAnnotation, name)) })
	return layers.Put(factsPrefix+path, facts.Encode(f), keys)
}

// MainMethod stands among a file's annotations when it has a static main method.
const MainMethod = "main()"

// PathConfigurer stands among a file's annotations when it may give controllers a path prefix.
const PathConfigurer = "configurePathMatch()"

func eachAnnotation(f *facts.File, each func(simple string)) {
	for _, t := range f.Types {
		for _, a := range t.Annotations {
			each(facts.Simple(a.Name))
		}
		for _, m := range t.Members {
			for _, a := range m.Annotations {
				each(facts.Simple(a.Name))
			}
			if m.Name == "main" && m.Has(facts.Static) {
				each(MainMethod)
			}
			if m.Name == "configurePathMatch" || m.Name == "configurePathMatching" || m.Name == "getRequestMappingHandlerMapping" ||
				m.Type != nil && (strings.HasPrefix(m.Type.Name, "WebMvc") || strings.HasPrefix(m.Type.Name, "WebFlux")) {
				each(PathConfigurer)
			}
		}
	}
}

// StoredFacts returns a file's facts in a view, or nil.
func StoredFacts(view layers.View, path string) *facts.File {
	if value, ok := view.Get(factsPrefix + path); ok {
		return facts.Decode(value)
	}
	return nil
}

// ChangedKeys returns the dependencies that are upset when a file's content changes. Either
// side's facts may be nil.
func ChangedKeys(path string, before, after *facts.File) []layers.Key {
	keys := []layers.Key{layers.KeyOf(onFile, path)}
	was, is := exports(before), exports(after)
	for key, digest := range was {
		if is[key] != digest {
			keys = append(keys, key)
		}
	}
	for key := range is {
		if _, ok := was[key]; !ok {
			keys = append(keys, key)
		}
	}
	return keys
}

func mix(sum, digest uint64) uint64 { return sum*1099511628211 + digest + 1 }

func exports(f *facts.File) map[layers.Key]uint64 {
	if f == nil {
		return nil
	}
	digests := map[layers.Key]uint64{}
	add := func(space byte, name string, digest uint64) {
		key := layers.KeyOf(space, name)
		digests[key] = mix(digests[key], digest)
	}
	add(onFormat, f.Format, 0)
	d := facts.NewDigester(f)
	declarations := d.Imports(f)
	for _, t := range f.Types {
		header, name := d.Header(t)+d.Opened(), qualify(f.Package, t.Name)
		add(onType, facts.Simple(t.Name), header)
		for _, super := range t.Supers {
			add(onSubtypes, facts.Simple(super.Name), header)
		}
		add(onMembers, name, header)
		declarations = mix(declarations, header)
		for _, m := range t.Members {
			signature := d.Signature(m) + d.Opened()
			add(onMember, name+"#"+m.Name, signature)
			add(onMembers, name, signature)
			declarations = mix(declarations, signature)
		}
	}
	for _, t := range f.Types {
		for _, m := range t.Members {
			if !m.Code.Absent() {
				add(onCode, qualify(f.Package, t.Name)+"#"+m.Name, mix(declarations, d.PlacedCode(m)))
			}
		}
	}
	eachAnnotation(f, func(name string) { digests[layers.KeyOf(onAnnotation, name)] = 1 })
	return digests
}

func (p *Program) find(space byte, name string) []string {
	var paths []string
	for _, record := range p.state.view.Find(layers.KeyOf(space, name)) {
		if path, ok := strings.CutPrefix(record, factsPrefix); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

// Paths lists the files of a format.
func (p *Program) Paths(format string) []string {
	p.depend(onFormat, format)
	return p.find(byFormat, format)
}

// PathsUsing lists the files in which a type or member has an annotation of a simple name.
func (p *Program) PathsUsing(annotation string) []string {
	p.depend(onAnnotation, annotation)
	return p.find(byAnnotation, annotation)
}

// Document returns what the Reader of a format made of a file, or nil. It must not be changed.
func Document[T any](p *Program, format, path string) *T {
	type key struct{ format, path string }
	return Memo(p, key{format, path}, func() *T {
		p.depend(onFile, path)
		f, document := p.state.factsOf(path), new(T)
		if f == nil || f.Format != format || json.Unmarshal([]byte(f.Document), document) != nil {
			return nil
		}
		return document
	})
}

// Documents returns every document of a format, by path.
func Documents[T any](p *Program, format string) map[string]*T {
	type key string
	return Memo(p, key(format), func() map[string]*T {
		documents := map[string]*T{}
		for _, path := range p.Paths(format) {
			if document := Document[T](p, format, path); document != nil {
				documents[path] = document
			}
		}
		return documents
	})
}
