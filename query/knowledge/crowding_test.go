package knowledge

import (
	"fmt"
	"strings"
	"testing"
)

func TestCrowdedPassagesGiveWay(t *testing.T) {
	// By cosine alone, the routine passage is a little nearer to the query than the lone one.
	const routine, lone = "refund weekly team status report", "refund exceeds the captured card amount"
	for name, c := range map[string]struct {
		spread func(i int) (document string)
		want   string
	}{
		"a crowd of documents": {func(i int) string { return fmt.Sprint("report", i) }, "lone"},
		"one long document":    {func(int) string { return "routine" }, "routine"},
	} {
		documents := map[string]string{"routine": "# r\n" + routine + "\n", "lone": "# l\n" + lone}
		for i := range 2 * neighbours {
			documents[c.spread(i)] += fmt.Sprintf("# n%d\nweekly team status report\n", i)
			documents[fmt.Sprint("other", i)] = strings.ReplaceAll("a0 b0 c0", "0", fmt.Sprint(i))
		}
		if _, got := search(t, newHub(t, &wordModel{}), load(t, documents), Request{Text: "refund", Mode: Vector, Limit: 1}); got != c.want {
			t.Errorf("%s: %q comes first, want %q", name, got, c.want)
		}
	}
}

func TestARepeatedAnswerIsStillFound(t *testing.T) {
	documents := map[string]string{}
	for i := range maxCompared {
		documents[fmt.Sprint("other", i)] = strings.ReplaceAll("a0 b0 c0", "0", fmt.Sprint(i))
	}
	for i := range 2 * neighbours {
		documents[fmt.Sprint("copy", i)] = "refund exceeds the captured card amount"
	}
	if _, got := search(t, newHub(t, &wordModel{}), load(t, documents), Request{Text: "refund", Mode: Vector, Limit: 1}); got != "copy0" {
		t.Errorf("found %q", got)
	}
}
