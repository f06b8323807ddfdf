package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/java"
)

// A file is one Java source. Mutators see LF line ends, and diffs carry the file's own.
type file struct {
	path    string // relative to the checkout, with slashes
	src     string
	newline string
}

// newFile fails on mixed line ends, which a diff could not reproduce.
func newFile(path, content string) (*file, bool) {
	f := &file{path: path, src: strings.ReplaceAll(content, "\r\n", "\n"), newline: "\n"}
	if f.src != content {
		f.newline = "\r\n"
	}
	return f, string(f.encode(f.src)) == content
}

func (f *file) encode(src string) []byte { return []byte(strings.ReplaceAll(src, "\n", f.newline)) }

func parse(src string) (*sitter.Tree, error) {
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(java.GetLanguage())
	return parser.ParseCtx(context.Background(), nil, []byte(src))
}

func (f *file) text(n *node) string {
	if n == nil {
		return ""
	}
	return f.src[n.StartByte():n.EndByte()]
}

func (f *file) name(n *node) string { return f.text(field(n, "name")) }

// typeName reduces a type to its simple name: java.util.List<X> gives List.
func (f *file) typeName(n *node) string {
	name, _, _ := strings.Cut(f.text(n), "<")
	return name[strings.LastIndex(name, ".")+1:]
}

func (f *file) annotations(declaration *node) []*node {
	return children(childOfType(declaration, "modifiers"))
}

func (f *file) annotation(declaration *node, names ...string) *node {
	for _, annotation := range f.annotations(declaration) {
		if slices.Contains(names, f.typeName(field(annotation, "name"))) {
			return annotation
		}
	}
	return nil
}

func (f *file) modifier(declaration *node, keyword string) *node {
	modifiers := childOfType(declaration, "modifiers")
	for i := 0; modifiers != nil && i < int(modifiers.ChildCount()); i++ {
		if child := modifiers.Child(i); is(child, keyword) {
			return child
		}
	}
	return nil
}

// freshName returns a name that occurs nowhere in the file.
func (f *file) freshName(name string) string {
	fresh := name
	for i := 2; strings.Contains(f.src, fresh); i++ {
		fresh = fmt.Sprint(name, i)
	}
	return fresh
}

func (f *file) lineStart(n *node) int { return strings.LastIndex(f.src[:n.StartByte()], "\n") + 1 }

// newLineAt is a line break followed by the indentation of the line on which n starts.
func (f *file) newLineAt(n *node) string {
	line := f.src[f.lineStart(n):]
	return "\n" + line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// block wraps code that is laid out for the place of n in braces.
func (f *file) block(n *node, code string) string {
	nl := f.newLineAt(n)
	if !strings.Contains(code, `"""`) { // the indentation of a text block is part of its value
		code = strings.ReplaceAll(code, "\n", "\n    ")
	}
	return "{" + nl + "    " + code + nl + "}"
}

// An edit replaces a range of bytes; a change is the edits of one mutant, which do not overlap.
type (
	edit struct {
		start, end int
		text       string
	}
	change []edit
)

func replace(n *node, text string) edit { return edit{int(n.StartByte()), int(n.EndByte()), text} }

func appendTo(n *node, text string) edit { return edit{int(n.EndByte()), int(n.EndByte()), text} }

func (f *file) lineBefore(n *node, code string) edit {
	return edit{int(n.StartByte()), int(n.StartByte()), code + f.newLineAt(n)}
}

// remove deletes n, and its lines too if it has them to itself.
func (f *file) remove(n *node) edit {
	start := f.lineStart(n)
	rest, _, _ := strings.Cut(f.src[n.EndByte():], "\n")
	if strings.TrimSpace(f.src[start:n.StartByte()]+rest) != "" {
		return replace(n, "")
	}
	return edit{start, min(int(n.EndByte())+len(rest)+1, len(f.src)), ""}
}

// edited returns the bytes from start to end with a change applied.
func (f *file) edited(start, end int, c change) string {
	var out strings.Builder
	for _, e := range slices.SortedStableFunc(slices.Values(c), func(a, b edit) int { return cmp.Compare(a.start, b.start) }) {
		out.WriteString(f.src[start:e.start])
		out.WriteString(e.text)
		start = e.end
	}
	return out.String() + f.src[start:end]
}

// diff renders a change in git's format, and refuses one that breaks the syntax.
func (f *file) diff(c change) ([]byte, error) {
	mutated := f.edited(0, len(f.src), c)
	tree, err := parse(mutated)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	if tree.RootNode().HasError() {
		return nil, fmt.Errorf("the mutant of %s does not parse", f.path)
	}
	unified := diff.Diff("a/"+f.path, f.encode(f.src), "b/"+f.path, f.encode(mutated))
	return []byte(strings.Replace(string(unified), "diff ", "diff --git ", 1)), nil
}
