package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"
)

// A package imports only from its own layer and those after it. What is not listed is a leaf, after all of them.
var layers = [][]string{
	{"cmd", "bench"},
	{"web", "internal/demo", "internal/hook", "internal/host", "internal/doctor"},
	{"internal/app"},
	{"internal/team"},
	{"decide"},
	{"policy"},
	{"query"},
	{"ingest"},
	{"graphdb"},
}

func within(pkg, root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") }

func layerOf(pkg string) int {
	for i, roots := range layers {
		for _, root := range roots {
			if within(pkg, root) {
				return i
			}
		}
	}
	return len(layers)
}

func allowed(from, to string) bool {
	if within(to, "guard") && !within(from, "guard") && to != "guard/secrets" {
		return layerOf(from) <= layerOf("internal/app")
	}
	return layerOf(from) <= layerOf(to)
}

func TestImportsRunOneWay(t *testing.T) {
	for _, wrong := range [][2]string{{"policy", "decide"}, {"guard", "graphdb"}, {"policy", "guard/shell"}, {"internal/journal", "query"}} {
		if allowed(wrong[0], wrong[1]) {
			t.Errorf("%s must not be allowed to import %s", wrong[0], wrong[1])
		}
	}
	root, seen := os.DirFS(".."), 0
	err := fs.WalkDir(root, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), "../"+file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			name, _ := strconv.Unquote(spec.Path.Value)
			if imported, own := strings.CutPrefix(name, "bizguard/"); own {
				if seen++; !allowed(path.Dir(file), imported) {
					t.Errorf("%s imports %s", file, imported)
				}
			}
		}
		return nil
	})
	if err != nil || seen == 0 {
		t.Fatalf("saw %d imports: %v", seen, err)
	}
}
