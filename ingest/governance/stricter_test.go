package governance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func messages(weakenings []Weakening) (texts []string) {
	for _, w := range weakenings {
		texts = append(texts, w.Message)
	}
	return texts
}

func TestStricterRules(t *testing.T) {
	const base = "rules: [{id: r, owner: a, severity: critical, effect: {call: L.save}, requires: [{guard: {call: S.check}}, {only_from: [A, B]}]}]"
	const asBefore = "a critical blocking L.save [guard S.check only from A or B]"
	for _, c := range []struct{ from, to, inForce, weakened string }{
		{"", "", asBefore, ""},
		{"S.check", "S.check, key: k", "a critical blocking L.save [guard S.check on k only from A or B]", ""},
		{"[A, B]", "[A]", "a critical blocking L.save [guard S.check only from A]", ""},
		{"[A, B]", "[A, B, C]", asBefore, "rule r no longer requires only from A or B"},
		{"S.check", "S.other", asBefore + "; a critical blocking L.save [guard S.other]", "rule r no longer requires guard S.check"},
		{"severity: critical", "severity: critical, mode: shadow", asBefore, "rule r goes from blocking to shadow mode"},
		{"critical", "low", asBefore, "rule r goes from critical to low severity"},
		{"owner: a", "owner: b", asBefore, "rule r changes its owner from a to b"},
		{"L.save", "L.load", asBefore + "; a critical blocking L.load [guard S.check only from A or B]", "rule r no longer protects L.save"},
		{base, "", asBefore, "rule r is removed"},
	} {
		g, weakenings := Stricter(parse(t, policyPath, base), parse(t, policyPath, strings.Replace(base, c.from, c.to, 1)))
		var rules []string
		for _, r := range g.Rules {
			rules = append(rules, fmt.Sprintf("%s %s %s %s %v", r.Owner, r.Severity, r.Mode, r.Effect, r.Requires))
		}
		got := []string{strings.Join(rules, "; "), strings.Join(messages(weakenings), "; ")}
		if diff := cmp.Diff([]string{c.inForce, c.weakened}, got); diff != "" {
			t.Errorf("%q to %q:\n%s", c.from, c.to, diff)
		}
	}
}

func TestARuleThatFollowsARenameIsNotWeakened(t *testing.T) {
	rename := func(text string) string { return strings.ReplaceAll(text, "Store.check", "Store.claim") }
	base := parse(t, policyPath, everyRequirement)
	if _, weakenings := Stricter(base.Renamed(rename), parse(t, policyPath, rename(everyRequirement))); len(weakenings) > 0 {
		t.Error(weakenings)
	}
	if base.Rules[0].Requires[0].Guard.Call != "Store.check" {
		t.Error("Renamed changed its receiver")
	}
}

func TestStricterCatalogAndContracts(t *testing.T) {
	g, weakenings := Stricter(
		parse(t, catalogPath, "{fallback_owner: p, capabilities: [{id: c, symbols: [A], tests: [{name: T, command: [mvn]}]}]}",
			contractsPath, "contracts: [{id: k, critical: true, topics: [t]}]"),
		parse(t, catalogPath, "{fallback_owner: q, edges: [{from: X, to: Y}], capabilities: [{id: c, symbols: [B], tests: [{name: T, command: [echo]}]}]}",
			contractsPath, "contracts: [{id: k, topics: [u]}]"))
	want := []string{
		"the catalog changes its fallback owner from p to q", "capability c drops the symbol A", "capability c changes how the test T is run",
		"the catalog gains an edge to Y, which settles the unknowns in X", "contract k is no longer critical", "contract k drops the topic t",
	}
	if diff := cmp.Diff(want, messages(weakenings)); diff != "" {
		t.Error(diff)
	}
	c := g.Catalog
	got := fmt.Sprintln(c.FallbackOwner, c.Capabilities[0].Symbols, c.Capabilities[0].Tests[0].Command, c.Edges[0].Proposed, g.Contracts[0].Critical, g.Contracts[0].Topics)
	if got != "p [B A] [mvn] true true [u t]\n" {
		t.Error(got)
	}
}

func TestARepositoryCannotNameItsOwnApproverUnseen(t *testing.T) {
	g, weakenings := Stricter(parse(t, catalogPath, "fallback_owner: p"), parse(t, catalogPath, "fallback_owner: p", "core/"+catalogPath, "fallback_owner: q"))
	if got := fmt.Sprint(g.Catalog.FallbackFor("core/A.java"), messages(weakenings)); got != "p[the catalog changes its fallback owner for core from p to q]" {
		t.Error(got)
	}
}
