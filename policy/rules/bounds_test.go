package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"bizguard/ingest/ingesttest"
	"bizguard/ingest/source"
	"bizguard/policy"
)

func TestAProofThatGivesUpAsksOnlyWhereItCouldHideSomething(t *testing.T) {
	var calls strings.Builder
	for depth := range 60 {
		fmt.Fprintf(&calls, "void step%d() { step%d(); }\n", depth, depth+1)
	}
	java := `interface Ledger { void save(int n); } interface Users { void check(); }
		class Deep { Ledger ledger; Users users;` + calls.String() + `
		void step60() { int old = 1; ledger.save(old); users.check(); ledger.save(2); } }`
	files := map[string][]byte{"Deep.java": []byte(java), ".bizguard/policies/deep.yaml": []byte(`rules:
  - {id: deep, title: Deep, severity: critical, mode: blocking, effect: {call: Ledger.save}, requires: [{guard: {call: Users.check}}]}`)}
	base := ingesttest.Link(t, files)
	judge := func(old, now string) []policy.Finding {
		edit := source.Edit{OldPath: "Deep.java", NewPath: "Deep.java", Old: []byte(java), New: []byte(strings.ReplaceAll(java, old, now))}
		return declared.Judge(t, base, source.Change{Before: source.Memory(files), Edits: []source.Edit{edit}})
	}
	if findings := judge("old", "renamed"); len(findings) > 0 {
		t.Errorf("a rename is stopped: %v", findings)
	}
	if findings := judge("int old = 1;", "int old = 1; if (old > 1) throw new Error(); System.gc();"); len(findings) > 0 {
		t.Errorf("a stricter test is stopped: %v", findings)
	}
	if findings := judge("int old = 1;", "int old = 1; ledger.save(3);"); len(findings) != 1 {
		t.Errorf("want one unknown for the further write, got %v", findings)
	}
	if findings := judge("users.check();", ""); len(findings) != 1 || findings[0].Decision != policy.RequireApproval {
		t.Errorf("want one unknown for the deleted guard, got %v", findings)
	}
}
