package main

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"

	"bizguard/ingest"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
	"bizguard/ingest/patch"
	"bizguard/ingest/source"
)

// edit changes one method of one file.
type edit struct {
	file, old, new string
	// line is where the method is declared, and name is Type.member.
	line int
	name string
}

func diffOf(edits ...edit) string {
	var changes []source.Edit
	for _, e := range edits {
		changes = append(changes, source.Edit{OldPath: e.file, NewPath: e.file, Old: []byte(e.old), New: []byte(e.new)})
	}
	return patch.Unified(changes)
}

// with makes an edit in the work tree while a job runs.
func (s *system) with(e edit, job func() float64) float64 {
	s.write(e.file, e.new)
	defer s.write(e.file, e.old)
	return job()
}

// shuffled returns the production files in the seed's order.
func (s *system) shuffled() ([]string, *rand.Rand) {
	r := rand.New(rand.NewPCG(s.seed, 0))
	files := slices.DeleteFunc(slices.Clone(s.java), link.IsTestPath)
	r.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	return files, r
}

// edits returns up to n edits of distinct files. Each adds a call at the start of a method.
func (s *system) edits(n int) (edits []edit) {
	files, r := s.shuffled()
	for _, file := range files {
		if len(edits) == n {
			break
		}
		if choices := editsOf(file, s.read(file)); len(choices) > 0 {
			edits = append(edits, choices[r.IntN(len(choices))])
		}
	}
	return edits
}

func editsOf(file, text string) (edits []edit) {
	lines := strings.SplitAfter(text, "\n")
	for _, t := range ingest.Read(file, []byte(text)).Types {
		for _, m := range t.Members {
			if m.Kind == facts.Method && !m.Has(facts.Generated) && !m.Code.Absent() && strings.HasSuffix(strings.TrimSpace(lines[m.Line-1]), ") {") {
				edited := slices.Insert(slices.Clone(lines), m.Line, "        System.out.println(\"edited\");\n")
				edits = append(edits, edit{file, text, strings.Join(edited, ""), m.Line, facts.Simple(t.Name) + "." + m.Name})
			}
		}
	}
	return edits
}

// signatureEdit adds a parameter to the most called method of the most imported class that has one. It also counts the importers.
func (s *system) signatureEdit() (edit, int) {
	importers, files := map[string][]string{}, map[string]string{}
	imports := regexp.MustCompile(`(?m)^import (?:static )?[a-z0-9_.]+\.([A-Z]\w*)`)
	for _, file := range s.java {
		text := s.read(file)
		files[strings.TrimSuffix(path.Base(file), ".java")] = file
		for _, match := range imports.FindAllStringSubmatch(text, -1) {
			importers[match[1]] = append(importers[match[1]], text)
		}
	}
	names := slices.Sorted(maps.Keys(files))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(importers[b]), len(importers[a])) })
	for _, name := range names {
		if choices := editsOf(files[name], s.read(files[name])); len(choices) > 0 {
			users := strings.Join(importers[name], "")
			calls := func(e edit) int { return strings.Count(users, facts.Simple(e.name)+"(") }
			e := slices.MaxFunc(choices, func(a, b edit) int { return cmp.Compare(calls(a), calls(b)) })
			lines, opening := strings.SplitAfter(e.old, "\n"), facts.Simple(e.name)+"("
			lines[e.line-1] = strings.Replace(strings.Replace(lines[e.line-1], opening, opening+"int extra, ", 1), ", )", ")", 1)
			e.new = strings.Join(lines, "")
			return e, len(importers[name])
		}
	}
	panic(failure{errors.New("no class has a method")})
}

// writeEdit repeats a call of a repository's write method, which is its name.
func (s *system) writeEdit() edit {
	files, _ := s.shuffled()
	call := regexp.MustCompile(`(?m)^ +(?:this\.)?(\w+(?:Repository|Mapper))\.(save\w*|insert)\(\w+\);\r?\n`)
	for _, file := range files {
		text := s.read(file)
		if match := call.FindStringSubmatch(text); match != nil {
			if field := regexp.MustCompile(`([A-Z]\w+) ` + match[1] + `;`).FindStringSubmatch(text); field != nil {
				return edit{file: file, old: text, new: strings.Replace(text, match[0], match[0]+match[0], 1), name: field[1] + "." + match[2]}
			}
		}
	}
	panic(failure{errors.New("no file writes through a repository")})
}
