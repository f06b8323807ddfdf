package governance

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

var update = flag.Bool("update", false, "rewrite docs/schemas")

const (
	policyPath    = ".bizguard/policies/a.yaml"
	catalogPath   = ".bizguard/catalog.yaml"
	contractsPath = ".bizguard/contracts.yaml"
)

const everyRequirement = `rules:
  - id: redeem-once
    severity: critical
    effect: {call: Ledger.save}
    requires:
      - guard: {call: Store.check, key: idempotencyKey}
      - guard: {call: Coupons.isFrozen, returns: false}
      - transaction: true
      - together: {write: outbox}
      - lock: true
      - lock: {call: Locks.hold, key: id}
      - annotated: "@PreAuthorize"
      - only_from: [Redeemer.redeem, Admin]
      - never: {inside: lock}
      - never: {after: {publish: done}}
      - never: true
      - transitions: {field: Coupon.status, allow: {ISSUED: [REDEEMED, EXPIRED], FROZEN: ISSUED, EXPIRED: []}}
`

func parse(t *testing.T, pathsAndTexts ...string) Governance {
	t.Helper()
	files := map[string][]byte{}
	for i := 0; i < len(pathsAndTexts); i += 2 {
		files[pathsAndTexts[i]] = []byte(pathsAndTexts[i+1])
	}
	g, problems := Parse(files)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return g
}

func TestEveryRequirementIsReadHoweverTheFileIsSaved(t *testing.T) {
	want := []string{
		"guard Store.check on idempotencyKey", "guard Coupons.isFrozen returning false", "transaction", "together with write outbox",
		"lock", "lock Locks.hold on id", "annotated @PreAuthorize", "only from Redeemer.redeem or Admin", "never inside a lock",
		"never after publish done", "never", "transitions of Coupon.status (FROZEN > ISSUED, ISSUED > EXPIRED, ISSUED > REDEEMED)",
	}
	for _, text := range []string{everyRequirement, "\ufeff" + strings.ReplaceAll(everyRequirement, "\n", "\r\n"), "---\n" + everyRequirement} {
		rule := parse(t, policyPath, text).Rules[0]
		var got []string
		for _, q := range rule.Requires {
			got = append(got, q.String())
		}
		if diff := cmp.Diff(want, got); diff != "" || !rule.Blocks() {
			t.Errorf("blocks: %t\n%s", rule.Blocks(), diff)
		}
	}
}

func TestAllMistakesAreReportedInOneRun(t *testing.T) {
	g, problems := Parse(map[string][]byte{
		policyPath: []byte(`rules:
  - id: a
    severity: critcal
    effect: {call: A.b, write: c}
    requires:
      - gaurd: {call: A.c}
      - transaction: false
  - {id: b, effect: {call: A.b}, requires: [{transaction: true}]}
  - {id: b, effect: {call: A.b}, requires: [{lock: true}]}
  - {id: c, requires: [{lock: true}]}
`),
		catalogPath:               []byte("capabilities:\n  - title: x\n    title: y\n    paths: [../z]\n"),
		".bizguard/contract.yaml": []byte("contracts: []\n"),
		".bizguard/rules.yaml":    []byte("rules: []\n"),
	})
	want := `.bizguard/catalog.yaml:2:5: an item of capabilities lacks "id"
.bizguard/catalog.yaml:2:5: the path ../z leaves the workspace
.bizguard/catalog.yaml:3:5: "title" is already given on line 2
.bizguard/contract.yaml:1:1: no file of this name is read; did you mean "contracts.yaml"?
.bizguard/policies/a.yaml:3:15: unknown severity "critcal"; did you mean "critical"?
.bizguard/policies/a.yaml:4:13: effect must have exactly one of call, write, publish, request
.bizguard/policies/a.yaml:6:9: unknown key "gaurd"; did you mean "guard"?
.bizguard/policies/a.yaml:7:22: transaction must be true; leave it out to require nothing
.bizguard/policies/a.yaml:9:5: the id b is already used at .bizguard/policies/a.yaml:8
.bizguard/policies/a.yaml:10:5: rule c lacks "effect"
.bizguard/rules.yaml:1:1: rules are read only from .bizguard/policies/; move this file there`
	if diff := cmp.Diff(want, problems.Error()); diff != "" {
		t.Error(diff)
	}
	if len(g.Rules) != 2 || g.Rules[0].ID != "b" {
		t.Errorf("kept rules %v, want the two sound ones", g.Rules)
	}
}

func TestEachRepositoryIsRootedInItsFolder(t *testing.T) {
	g := parse(t, catalogPath, "fallback_owner: platform",
		"pay/"+catalogPath, "{fallback_owner: payments, capabilities: [{id: a, paths: src/**, tests: [{name: T, command: [mvn]}]}]}",
		"pay/"+contractsPath, "contracts: [{id: a, files: [api.yaml]}]")
	capability := g.Catalog.Capabilities[0]
	got := []string{capability.Paths[0], capability.Tests[0].Dir, g.Contracts[0].Files[0], g.Catalog.FallbackFor("pay/A.java"), g.Catalog.FallbackFor("payroll/A.java")}
	if diff := cmp.Diff([]string{"pay/src/**", "pay", "pay/api.yaml", "payments", "platform"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestPublishedSchemasAreCurrent(t *testing.T) {
	for name, want := range publishedSchemas() {
		file := filepath.Join("..", "..", "docs", "schemas", name)
		if *update {
			if err := os.WriteFile(file, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(file); string(got) != string(want) {
			t.Errorf("%s is stale; run this test with -update", file)
		}
	}
}

// Each sample is spoiled in every place and in several ways; schema and loader must agree on each result.
func TestSchemasAgreeWithTheLoader(t *testing.T) {
	for _, sample := range []struct{ schema, path, text string }{
		{"policy", policyPath, everyRequirement},
		{"policy", policyPath, "rules: [{id: a, mode: shadow, requires: [{transitions: {field: A.b, allow: {A: B}}}]}]"},
		{"catalog", catalogPath, "{repositories: [a], edges: [{from: a, to: b}], capabilities: [{id: a, symbols: [b], tests: [{name: c, command: [d]}]}]}"},
		{"contracts", contractsPath, "contracts: [{id: a, critical: true, topics: [b], consumers: [{name: c, owner: d}]}]"},
	} {
		var schema jsonschema.Schema
		var document any
		if err := json.Unmarshal(publishedSchemas()[sample.schema+".schema.json"], &schema); err != nil {
			t.Fatal(err)
		}
		resolved, err := schema.Resolve(nil)
		if err != nil || yaml.Unmarshal([]byte(sample.text), &document) != nil {
			t.Fatal(sample.schema, err)
		}
		compare := func() {
			text, _ := yaml.Marshal(document)
			_, problems := Parse(map[string][]byte{sample.path: text})
			if err := resolved.Validate(document); (err == nil) != (len(problems) == 0) {
				t.Errorf("schema: %v\nloader: %v\n%s", err, problems, text)
			}
		}
		compare()
		spoil(document, compare)
	}
}

func spoil(value any, visit func()) {
	switch holder := value.(type) {
	case []any:
		for _, item := range holder {
			spoil(item, visit)
		}
	case map[string]any:
		holder["surplus"] = "x"
		visit()
		delete(holder, "surplus")
		for _, name := range keysIn(holder) {
			kept := holder[name]
			delete(holder, name)
			visit()
			for _, holder[name] = range []any{"x", "", true, false, []any{}, []any{"x"}, map[string]any{}} {
				visit()
			}
			holder[name] = kept
			spoil(kept, visit)
		}
	}
}

func keysIn(holder map[string]any) (names []string) {
	for name := range holder {
		names = append(names, name)
	}
	return names
}
