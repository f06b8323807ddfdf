package rest

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
	"bizguard/ingest/format/config"
	"bizguard/ingest/link"
)

// ConfigKeyID returns the id of a key's node, which is the same however the key is spelt. A list is one key.
func ConfigKeyID(service, key string) string {
	key, _, _ = strings.Cut(key, "[")
	return "config://" + service + "/" + kebab(key)
}

func kebab(name string) string {
	var out strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous)) {
			out.WriteByte('-')
		}
		out.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return out.String()
}

// configKeys declares the keys of a file of settings, and links the members that are injected with one.
// Values stay out of the graph.
func configKeys(u *link.Unit) {
	if u.File.Test {
		return
	}
	if u.File.Facts.Format == config.Reader.Format {
		declareKeys(u)
	}
	for _, m := range u.File.Members() {
		placeholders := m.Annotations().Injected()
		for i, param := range m.Decl.Params {
			if param.Annotations != nil {
				placeholders = append(placeholders, m.ParamAnnotations(i).Injected()...)
			}
		}
		if m.Decl.Kind == facts.Field && m.ConfigKey() != "" {
			placeholders = append(placeholders, "${"+m.ConfigKey()+"}")
		}
		for _, text := range placeholders {
			for _, s := range u.File.Services() {
				readsKeys(u, s, place{member: m, line: m.Line()}, text)
			}
		}
	}
}

func declareKeys(u *link.Unit) {
	p, path := u.Program, u.File.Path
	document := link.Document[config.File](p, config.Reader.Format, path)
	for _, s := range p.Project().Services {
		files := slices.DeleteFunc(slices.Clone(p.SettingFiles(s)), func(f link.SettingFile) bool { return f.Path != path })
		if document == nil || len(files) == 0 {
			continue
		}
		declared := map[string]bool{}
		for _, entry := range document.Entries {
			loaded := slices.ContainsFunc(files, func(f link.SettingFile) bool { return f.Source == entry.Source })
			if id := ConfigKeyID(s.Name, entry.Key); loaded && !declared[id] {
				declared[id] = true
				name, _, _ := strings.Cut(entry.Key, "[")
				u.Node(graphdb.Node{ID: id, Type: graphdb.ConfigKey, Name: cmp.Or(name, entry.Key), Service: s.Name, Line: entry.Line})
			}
		}
	}
}

// readsKeys links a place to the keys of a text's placeholders that the service sets.
func readsKeys(u *link.Unit, s *link.Service, at place, text string) {
	for s != nil {
		_, key, fallback, after, found := link.CutPlaceholder(text)
		if !found {
			return
		}
		if _, set := u.Program.Setting(s, key); set {
			u.Edge(graphdb.Edge{From: at.member.ID(), To: ConfigKeyID(s.Name, key), Type: graphdb.ReadsConfig, File: at.member.Class.File.Path, Line: at.line, Site: at.site})
		}
		text = fallback + after
	}
}
