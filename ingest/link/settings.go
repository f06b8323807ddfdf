package link

import (
	"strings"

	"bizguard/ingest/format/config"
)

// Setting returns the value of a configuration key in a service.
func (p *Program) Setting(s *Service, key string) (string, bool) {
	value, ok := p.settings(s.Dir)[key]
	return value, ok
}

func (p *Program) settings(dir string) map[string]string {
	type key string
	return Memo(p, key(dir), func() map[string]string { return p.ownSettings(dir) })
}

// ownSettings reads the files that a module's application loads under no profile.
func (p *Program) ownSettings(dir string) map[string]string {
	values := map[string]string{}
	prefix := strings.TrimPrefix(dir+"/src/main/resources/", "./")
	for _, path := range p.Paths(config.Reader.Format) {
		if _, loaded := config.Conventional(path); loaded && strings.HasPrefix(path, prefix) {
			for _, entry := range Document[config.File](p, config.Reader.Format, path).Entries {
				if entry.Profile == "" {
					values[entry.Key] = entry.Value
				}
			}
		}
	}
	return values
}

// Expand fills in ${key:default} placeholders for a service. One with no value becomes a Hole.
func (p *Program) Expand(s *Service, text string) string { return expand(p.settings(s.Dir), text) }

const maxExpansions = 32

func expand(values map[string]string, text string) string {
	for range maxExpansions {
		start := strings.LastIndex(text, "${")
		if start < 0 {
			return text
		}
		inside, rest, closed := strings.Cut(text[start+2:], "}")
		if !closed {
			return text
		}
		key, value, hasDefault := strings.Cut(inside, ":")
		if set, ok := values[key]; ok {
			value = set
		} else if !hasDefault {
			value = Hole
		}
		text = text[:start] + value + rest
	}
	return Hole
}
