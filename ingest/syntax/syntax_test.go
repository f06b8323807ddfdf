package syntax

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/java"
)

func TestAgreesWithTheNodeAPI(t *testing.T) {
	for _, text := range []string{
		"",
		"package a;\n// é\nclass A<T> extends B {\n int f(int x) { return x > 1 ? g(x).y : -x; }\n}",
		"class A { void f() { int x = 1 \n ### } ",
	} {
		tree, err := NewGrammar(java.GetLanguage()).Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		var got, want []string
		var flat func(Node)
		flat = func(n Node) {
			got = append(got, fmt.Sprintln(n.Kind(), n.Role(), n.Line(), n.EndLine(), n.Missing(), n.Text()))
			for child := range n.Tokens() {
				flat(child)
			}
		}
		flat(tree.Root())

		root, err := sitter.ParseCtx(context.Background(), []byte(text), java.GetLanguage())
		if err != nil {
			t.Fatal(err)
		}
		cursor := sitter.NewTreeCursor(root)
		var walk func()
		walk = func() {
			n := cursor.CurrentNode()
			want = append(want, fmt.Sprintln(n.Type(), cursor.CurrentFieldName(), n.StartPoint().Row+1,
				n.EndPoint().Row+1, n.IsMissing(), n.Content([]byte(text))))
			if cursor.GoToFirstChild() {
				for walk(); cursor.GoToNextSibling(); {
					walk()
				}
				cursor.GoToParent()
			}
		}
		walk()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestRefusesDeepNesting(t *testing.T) {
	text := "class A { int x = " + strings.Repeat("(", 50_000) + "1" + strings.Repeat(")", 50_000) + "; }"
	if _, err := NewGrammar(java.GetLanguage()).Parse(text); err == nil || !strings.Contains(err.Error(), "levels deep") {
		t.Errorf("got %v", err)
	}
}
