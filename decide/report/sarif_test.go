package report

import (
	"encoding/json"
	"strings"
	"testing"

	"bizguard/decide"
	"bizguard/graphdb"
	"bizguard/policy"
)

func TestSARIFHasWhatGitHubRequires(t *testing.T) {
	var d decide.Decision
	d.Unknowns = []graphdb.Unknown{{Code: "NOWHERE", Message: "it has no file"}}
	d.Findings = []policy.Finding{{Rule: "r", Decision: policy.Block, Message: "See [a](1) in {0}.", File: "a b/C.java", Lifted: &policy.Lifted{},
		Evidence: []policy.Evidence{{Note: "it has no file"}, {File: "D.java", Line: 3}}}}
	data, err := json.Marshal(SARIF(d))
	log := string(data)
	for _, want := range []string{`"fullDescription":{"text":"B`, `"help":{"text":"T`, `"uri":"a%20b/C.java"`, `"startLine":1}`, `"See \\[a\\](1) in {{0}}."`} {
		if err != nil || !strings.Contains(log, want) {
			t.Errorf("it lacks %s: %s %v", want, log, err)
		}
	}
	for _, refused := range []string{`{}`, `"text":""`, `"location":{"message":{"text":"it has no file"}}`, `"level":"error"`} {
		if strings.Contains(log, refused) {
			t.Errorf("it has %s: %s", refused, log)
		}
	}
}
