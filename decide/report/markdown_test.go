package report

import (
	"slices"
	"strings"
	"testing"

	"bizguard/decide"
	"bizguard/policy"
)

func TestSourceTextStaysTextInAComment(t *testing.T) {
	f := policy.Finding{Rule: "rule", Decision: policy.Block, Message: "`` @all\n# <img src=x>"}
	got := Markdown(decide.Decide(decide.Analysis{Findings: slices.Repeat([]policy.Finding{f}, 5000)}))
	if !strings.Contains(got, "- What: ``` `` @all # <img src=x> ```\n") || len(got) > 65536 {
		t.Errorf("%d bytes: %.400s", len(got), got)
	}
}
