package yamlnode

import (
	"strings"
	"testing"
)

func TestJSONKeepsLinesAndSkipsComments(t *testing.T) {
	root, problems := ParseJSON("a.json", []byte("/* a\nb */{\r\n\t\"url\": \"http://x/\\\"\\ud83d\\ude00\", // c\n\"n\": [1.50,\nnull]}"))
	if problems != nil {
		t.Fatal(problems)
	}
	if url := root.Get("url"); url.Value != "http://x/\"😀" || url.Line != 3 {
		t.Errorf("url = %+v", url)
	}
	if n := root.Get("n").List(); n[0].Value != "1.50" || n[1].Kind != Null || n[1].Line != 5 {
		t.Errorf("n = %+v %+v", n[0], n[1])
	}
}

func TestBadJSON(t *testing.T) {
	for text, code := range map[string]string{"": "SYNTAX_ERROR", `{"a": }`: "SYNTAX_ERROR", `{"a": 1`: "SYNTAX_ERROR",
		"{} {}": "SYNTAX_ERROR", strings.Repeat("[", 500): "LIMIT_EXCEEDED"} {
		if root, problems := ParseJSON("a.json", []byte(text)); root != nil || len(problems) != 1 || problems[0].Code != code {
			t.Errorf("%.20q: %v", text, problems)
		}
	}
}
