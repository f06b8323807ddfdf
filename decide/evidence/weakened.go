package evidence

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bizguard/ingest/link"
	"bizguard/ingest/source"
)

type testPatterns struct{ java, python, test, assertion, escape, expectation *regexp.Regexp }

var patterns = sync.OnceValue(func() testPatterns {
	const text = `"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`
	return testPatterns{
		java:        regexp.MustCompile(text + `|//.*|/\*(?s:.*?)\*/`),
		python:      regexp.MustCompile(text + `|#.*`),
		test:        regexp.MustCompile(`@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b(?s:.*?)\b(?:void|Stream<\w+>)\s+([\pL\w$]+)|\bdef\s+(test[\pL\w]*)`),
		assertion:   regexp.MustCompile(`\b(?:assert\w*|verify\w*|andExpect\w*|expect\w*|raises|fail)\b`),
		escape:      regexp.MustCompile(`@(?:[\w.]+\.)?(?:Disabled|Enabled|Ignore)\w*|\b(?:assum(?:e|ing)[A-Z]\w*|skip(?:if|If|Test)?|xfail|catch|except)\b|(?m:\breturn\s*(?:;|$))|\bif\s*\(?\s*[fF]alse\b`),
		expectation: regexp.MustCompile(text + `|\b(?:assert\w*|verify\w*|(?:is|has|contains|doesNot)(?:Equal|Not|Null|True|False|Zero|Empty|Size|Exactly|Instance|Same|Greater|Less)\w*|\d[\w.]*|[tT]rue|[fF]alse|null|None|[A-Z][A-Z_]{2,})\b|[=!<>]=`),
	}
})

// testFile is a file of tests without its comments.
type testFile struct {
	code string
	// methods holds each test's text, up to the next test.
	methods map[string]string
	// head is all before the first test.
	head string
}

func readTests(path string, content []byte) testFile {
	p := patterns()
	words := p.java
	if strings.HasSuffix(path, ".py") {
		words = p.python
	}
	f := testFile{methods: map[string]string{}, code: words.ReplaceAllStringFunc(string(source.Text(content)), func(match string) string {
		if match[0] == '/' || match[0] == '#' {
			return " "
		}
		return match
	})}
	f.head = f.code
	for _, at := range slices.Backward(p.test.FindAllStringSubmatchIndex(f.code, -1)) {
		f.methods[f.code[max(at[2], at[4]):max(at[3], at[5])]] += f.head[at[0]:]
		f.head = f.head[:at[0]]
	}
	return f
}

// count leaves out imports and the text of strings.
func count(pattern *regexp.Regexp, code string) (n int) {
	for line := range strings.Lines(patterns().java.ReplaceAllString(code, `""`)) {
		if !strings.HasPrefix(line, "import ") && !strings.HasPrefix(line, "from ") {
			n += len(pattern.FindAllStringIndex(line, -1))
		}
	}
	return n
}

// expectations counts the matchers and literals in assertions, which no renaming of code alters.
func expectations(path, code string) map[string]int {
	p, counts, end := patterns(), map[string]int{}, ";"
	if strings.HasSuffix(path, ".py") {
		end = "\n"
	}
	for statement := range strings.SplitSeq(code, end) {
		if at := p.assertion.FindStringIndex(statement); at != nil && !strings.HasPrefix(strings.TrimSpace(statement), "import ") {
			for _, word := range p.expectation.FindAllString(statement[at[0]:], -1) {
				counts[word]++
			}
		}
	}
	return counts
}

// Weakened says how an edit makes a file of tests prove less, or returns "". It reads text: it counts
// tests and assertions, and sees the usual ways of skipping or swallowing. Strict adds that no expected
// value may change. It does not see what is done to a test's set-up.
func Weakened(e source.Edit, strict bool) string {
	if e.OldPath == "" {
		return ""
	}
	p, was, is := patterns(), readTests(e.OldPath, e.Old), readTests(e.Path(), e.New)
	switch {
	case e.NewPath == "":
		return "deletes it"
	case len(is.methods) < len(was.methods):
		return "removes a test from it"
	case count(p.assertion, is.code) < count(p.assertion, was.code):
		return "removes an assertion from it"
	}
	// Only what is wholly new may skip or catch as it likes.
	escapes := count(p.escape, is.code) - count(p.escape, was.code)
	if !slices.ContainsFunc(slices.Collect(maps.Keys(was.methods)), func(name string) bool { return is.methods[name] == "" }) {
		for name, text := range is.methods {
			if was.methods[name] == "" {
				// What follows the method's last brace belongs to the next test.
				escapes -= count(p.escape, text[:max(strings.LastIndex(text, "}"), strings.LastIndex(text, "\n\n"), 0)])
			}
		}
	}
	if escapes > 0 {
		return "lets it be skipped, or end without failing"
	}
	if strict {
		now := expectations(e.Path(), is.code)
		for word, n := range expectations(e.OldPath, was.code) {
			if now[word] < n {
				return "alters what it expects"
			}
		}
	}
	return ""
}

// Regrouped reports whether the tests that an edit removes live on in the change's other files: each under
// its name or, where the change edits nothing but tests, in no smaller number. No assertion may go on the way.
func Regrouped(e source.Edit, edits []source.Edit) bool {
	lost := readTests(e.OldPath, e.Old).methods
	for name := range readTests(e.Path(), e.New).methods {
		delete(lost, name)
	}
	if len(lost) == 0 || count(patterns().escape, readTests(e.Path(), e.New).code) > count(patterns().escape, readTests(e.OldPath, e.Old).code) {
		return false
	}
	tests, assertions, onlyTests := 0, 0, true
	for _, other := range edits {
		if !strings.HasSuffix(other.Path(), path.Ext(e.OldPath)) {
			continue
		}
		if !link.IsTestPath(other.Path()) {
			onlyTests = false
			continue
		}
		was, is := readTests(other.Path(), other.Old), readTests(other.Path(), other.New)
		tests += len(is.methods) - len(was.methods)
		assertions += count(patterns().assertion, is.code) - count(patterns().assertion, was.code)
		maps.DeleteFunc(lost, func(name, _ string) bool {
			return is.methods[name] != "" && was.methods[name] == "" && count(patterns().escape, is.methods[name]) <= count(patterns().escape, lost[name])
		})
	}
	return assertions >= 0 && (len(lost) == 0 || onlyTests && tests >= 0)
}
