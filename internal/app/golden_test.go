package app_test

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"bizguard/fixtures"
	"bizguard/graphdb"
	"bizguard/internal/app"
	"bizguard/query"
)

// Each section of testdata/golden/FIXTURE.txtar names a request and holds its answer. There is no flag to update
// them: work out the right answer from the fixture, and write it.
func TestGolden(t *testing.T) {
	t.Setenv("BIZGUARD_HOME", t.TempDir()) // so no model is found, and documents are ranked by words
	for _, fixture := range []string{fixtures.Coupons, fixtures.PythonCoupons} {
		archive, err := txtar.ParseFile(filepath.Join("testdata", "golden", fixture+".txtar"))
		dir := t.TempDir()
		if err == nil {
			err = fixtures.Write(fixture, dir)
		}
		if err != nil {
			t.Fatal(err)
		}
		gate, err := app.Open(app.Options{Dir: dir, Home: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { gate.Close() })
		for _, section := range archive.Files {
			t.Run(fixture+" "+section.Name, func(t *testing.T) {
				kind, subject, _ := strings.Cut(section.Name, " ")
				var got outline
				answer := map[string]func(*testing.T, *app.App, string){"check": got.decision, "impact": got.impact, "prepare": got.pack}[kind]
				answer(t, gate, subject)
				if diff := cmp.Diff(strings.Split(strings.TrimSpace(string(section.Data)), "\n"), []string(got)); diff != "" {
					t.Errorf("-want +got:\n%s", diff)
				}
			})
		}
	}
}

// outline is what an answer says, without its wording and digests.
type outline []string

func (o *outline) add(key string, values ...string) {
	if len(values) > 0 {
		*o = append(*o, key+": "+strings.Join(values, ", "))
	}
}

func named[T any](items []T, name func(T) string) (names []string) {
	for _, item := range items {
		names = append(names, name(item))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func serviceName(s query.ServiceImpact) string { return s.Name }
func testFile(t query.Test) string             { return path.Base(t.File) }

func (o *outline) decision(t *testing.T, gate *app.App, name string) {
	diff, err := fixtures.Diff(name)
	if err != nil {
		t.Fatal(err)
	}
	d, err := gate.Check(t.Context(), app.Request{Diff: diff})
	if err != nil {
		t.Fatal(err)
	}
	o.add("decision", string(d.Decision))
	for _, f := range d.Findings {
		o.add("finding", fmt.Sprint(f.Decision, " ", f.Rule, " ", query.Place(path.Base(f.File), f.Line)))
		o.add("  breaks", f.Breaks...)
	}
	o.add("services", named(d.Impact.Services, serviceName)...)
	o.add("capabilities", d.Impact.Capabilities...)
	o.add("tests", named(d.RequiredTests, testFile)...)
	o.add("approvers", d.RequiredApprovers...)
}

func (o *outline) impact(t *testing.T, gate *app.App, symbol string) {
	report, err := gate.Impact(t.Context(), app.ImpactRequest{Symbol: symbol})
	if err != nil {
		t.Fatal(err)
	}
	o.add("services", named(report.Services, serviceName)...)
	for _, kind := range []graphdb.NodeType{graphdb.Endpoint, graphdb.Topic, graphdb.Capability, graphdb.Invariant} {
		reached := slices.DeleteFunc(slices.Clone(report.Affected), func(a query.Affected) bool { return a.Type != kind })
		o.add(string(kind), named(reached, func(a query.Affected) string { return a.Name })...)
	}
	o.add("tests", named(report.Tests, testFile)...)
}

func (o *outline) pack(t *testing.T, gate *app.App, task string) {
	pack, err := gate.Prepare(t.Context(), app.PrepareRequest{Task: task, TokenBudget: 8000})
	if err != nil {
		t.Fatal(err)
	}
	o.add("matched", fmt.Sprint(pack.Matched))
	if len(pack.Files) > 0 {
		o.add("first file", path.Base(pack.Files[0].File))
	}
	for _, rule := range pack.Rules {
		o.add("rule "+rule.ID, rule.Requires...)
	}
	o.add("services", slices.Sorted(slices.Values(pack.Impact.Services))...)
	o.add("approvers", pack.Approvers...)
	if found := pack.Knowledge.Results; len(found) > 0 {
		o.add("first document", found[0].ID)
	}
}
