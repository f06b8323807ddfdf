package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A system is one checkout, with the few facts about other files that keep a label right. All go by simple names.
type system struct {
	name, dir     string
	files         []*file
	converters    map[string]bool // MapStruct types, which are called mappers but store nothing
	transactional map[string]bool // types that mention @Transactional
	entries       []*file         // controllers, listeners and jobs that open no transaction
	writers       map[string]bool // "Type.method" for each method that writes, also under its supertypes
}

var (
	entryAnnotation = regexp.MustCompile(`@(RestController|Controller|Path|Scheduled|\w*Listener)\b`)
	testFolder      = regexp.MustCompile(`(^|/)(tests?|src/(it|\w*[tT]est\w*))/`)
)

func load(dir string) (*system, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &system{name: filepath.Base(abs), dir: abs,
		converters: map[string]bool{}, transactional: map[string]bool{}, writers: map[string]bool{}}
	checkout := os.DirFS(abs)
	err = fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && isSkipped(name):
			return fs.SkipDir
		case !entry.Type().IsRegular() || path.Ext(name) != ".java":
			return nil
		}
		content, err := fs.ReadFile(checkout, name)
		if f, ok := newFile(name, string(content)); ok {
			s.add(f)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", dir, err)
	}
	return s, nil
}

func isSkipped(dir string) bool {
	base := path.Base(dir)
	isOutput := slices.Contains([]string{"target", "build", "node_modules"}, base) && !strings.Contains(dir, "src/")
	return isOutput || strings.HasPrefix(base, ".") || testFolder.MatchString(dir+"/")
}

func (s *system) add(f *file) {
	s.files = append(s.files, f)
	typeName := strings.TrimSuffix(path.Base(f.path), ".java")
	if strings.Contains(f.src, "import org.mapstruct.") {
		s.converters[typeName] = true
	}
	if strings.Contains(f.src, "@Transactional") {
		s.transactional[typeName] = true
	} else if entryAnnotation.MatchString(f.src) {
		s.entries = append(s.entries, f)
	}
}

// eachMethod visits the methods of top-level classes in the files that mention one of the words.
func (s *system) eachMethod(words []string, visit func(*method)) error {
	for _, f := range s.files {
		if !containsAny(f.src, words...) {
			continue
		}
		tree, err := parse(f.src)
		if err != nil {
			return fmt.Errorf("parse %s: %w", f.path, err)
		}
		if root := tree.RootNode(); !root.HasError() {
			for _, declaration := range children(root) {
				if is(declaration, "class_declaration") {
					for _, m := range newClass(s, f, declaration).methods {
						visit(m)
					}
				}
			}
		}
		tree.Close()
	}
	return nil
}

// mutants returns every distinct mutant. Behaviour is preserved only in methods that have a protection to lose.
func (s *system) mutants() ([]*mutant, error) {
	stores := slices.Concat(storeWords, senderTypes)
	err := s.eachMethod(stores, func(m *method) {
		if len(m.writes()) > 0 && len(m.named(m.name(m.declaration))) == 1 {
			for _, typeName := range m.typeNames {
				s.writers[typeName+"."+m.name(m.declaration)] = true
			}
		}
	})
	if err != nil {
		return nil, err
	}
	var all []*mutant
	seen := map[string]bool{}
	collect := func(m *method, kinds []kind, label label) (applied bool) {
		for _, k := range kinds {
			for _, c := range k.mutate(m) {
				applied = true
				if key := fmt.Sprint(m.path, c); !seen[key] {
					seen[key] = true
					all = append(all, &mutant{system: s, file: m.file, kind: k.name, label: label, change: c})
				}
			}
		}
		return applied
	}
	words := slices.Concat(stores, authorisationAnnotations, idempotencyAnnotations, []string{"Lock", "synchronized"})
	err = s.eachMethod(words, func(m *method) {
		if m.leadsToWrite(m.body) && collect(m, removingKinds, removing) {
			collect(m, preservingKinds, preserving)
		}
	})
	return all, err
}
