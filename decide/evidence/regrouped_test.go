package evidence_test

import (
	"testing"

	"bizguard/decide/evidence"
	"bizguard/ingest/source"
)

func TestRegrouped(t *testing.T) {
	const pays = "@Test void pays() { assertTrue(paid); }"
	removal := source.Edit{OldPath: "src/test/java/ATest.java", Old: []byte(pays)}
	for added, want := range map[string]bool{
		pays:                   true,
		"@Test void pays() {}": false,
		"@Test @Disabled void pays() { assertTrue(paid); }": false,
		"@Test void other() { assertTrue(true); }":          false,
	} {
		edits := []source.Edit{removal, {NewPath: "src/test/java/BTest.java", New: []byte(added)}, {NewPath: "src/main/java/A.java"}}
		if got := evidence.Regrouped(removal, edits); got != want {
			t.Errorf("%s: %v", added, got)
		}
	}
}
