package yamlnode

import (
	"fmt"
	"strings"
	"testing"
)

func TestAFaultCostsOneDocument(t *testing.T) {
	docs, problems := Parse("a.yml", []byte("%YAML 1.2\n---\na: 1\n---\nb: 1\n c: 2\n--- # last\r\nd:\r\n  e: 'x'\r\n---\n"))
	if len(docs) != 2 || docs[0].Get("a").Text() != "1" {
		t.Fatalf("documents: %+v", docs)
	}
	if e := docs[1].Get("d", "e"); e.Value != "x" || e.Line != 9 || !e.Quoted {
		t.Errorf("d.e = %+v", e)
	}
	if len(problems) != 1 || problems[0].Line != 6 || problems[0].File != "a.yml" {
		t.Errorf("problems: %+v", problems)
	}
	if docs[0].Get("a", "missing", "deeper").Strings() != nil {
		t.Error("a missing key has a value")
	}
}

func TestOwnKeysWinOverMergedOnes(t *testing.T) {
	docs, _ := Parse("", []byte("p: &p {a: 1, b: 1}\nq: &q {b: 2, c: 2}\nr: {a: 3, <<: [*p, *q]}\n"))
	r := docs[0].Get("r")
	if got := r.Get("a").Text() + r.Get("b").Text() + r.Get("c").Text(); got != "312" || len(r.Fields) != 3 {
		t.Errorf("got %s of %d fields", got, len(r.Fields))
	}
}

func TestLimits(t *testing.T) {
	bomb, chain := "a0: &a0 [x, x]\n", "a0: &a0 [x]\n"
	for i := 1; i < 300; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
		chain += fmt.Sprintf("a%d: &a%d [*a%d]\n", i, i, i-1)
	}
	for _, text := range []string{bomb, chain, "a: &a [*a]", strings.Repeat("[", 500) + strings.Repeat("]", 500)} {
		if docs, problems := Parse("", []byte(text)); docs != nil || len(problems) != 1 || problems[0].Code != "LIMIT_EXCEEDED" {
			t.Errorf("%.20q: %v", text, problems)
		}
	}
}

func TestHasKey(t *testing.T) {
	text := []byte("a: 1\n  b: 2\n\"c\" : 3\nde: 4\n")
	for key, want := range map[string]bool{"a": true, "b": false, "c": true, "d": false} {
		if HasKey(text, key) != want {
			t.Errorf("HasKey(%s) is not %v", key, want)
		}
	}
}
