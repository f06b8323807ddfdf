package link

import (
	"slices"
	"strings"

	"bizguard/internal/layers"
)

// A search among libraries rests on the first letters of its text. A library that comes or goes
// upsets every such run of letters in its name.
const lettersNoted = 6

// Libraries returns the group:artifact of those of a module's outside libraries that hold a text.
func (p *Program) Libraries(m *Module, text string) (found []string) {
	p.depend(onLibrary, text[:min(len(text), lettersNoted)])
	for _, library := range m.Libraries {
		if strings.Contains(library, text) {
			found = append(found, library)
		}
	}
	return found
}

// Uses reports whether a module depends on an outside library whose group:artifact holds the text.
func (p *Program) Uses(m *Module, text string) bool { return p.Libraries(m, text) != nil }

// Uses is Program.Uses for the file's module.
func (f *File) Uses(text string) bool { return f.program.Uses(f.Module, text) }

func libraryKeys(libraries []string) (keys []layers.Key) {
	for _, name := range libraries {
		for start := range name {
			for end := start; end <= min(len(name), start+lettersNoted); end++ {
				keys = append(keys, layers.KeyOf(onLibrary, name[start:end]))
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
