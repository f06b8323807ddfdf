package neo4j_test

// The team server's tests that need Neo4j lie here, so that one JVM serves all.

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"bizguard/bench/load/drive"
	"bizguard/fixtures"
	"bizguard/graphdb"
	"bizguard/graphdb/neo4j"
	"bizguard/graphdb/neo4j/neo4jtest"
	"bizguard/internal/app"
	"bizguard/internal/team"
	"bizguard/internal/testkit"
	"bizguard/web/api"
)

func openApp(t *testing.T, options app.Options) *app.App {
	t.Helper()
	options.Home = t.TempDir()
	a, err := app.Open(options)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func serve(t *testing.T, dir string, options neo4j.Options) *team.Client {
	server := httptest.NewServer(api.New(api.Options{App: openApp(t, app.Options{Dir: dir, Neo4j: options, Serving: true})}))
	t.Cleanup(server.Close)
	return team.NewClient(server.URL, "")
}

func TestDecisionsAreTheSameBytesOnBothStores(t *testing.T) {
	dir, options := t.TempDir(), neo4jtest.Options(t)
	testkit.Check(t, fixtures.Write(fixtures.Coupons, dir))
	local, embedded, shared := openApp(t, app.Options{Dir: dir}), serve(t, dir, neo4j.Options{}), serve(t, dir, options)
	store := open(t, options)
	for _, group := range []string{"", "evasions", "refactorings"} {
		// Whatever is pruned comes back.
		testkit.Check(t, store.Prune(t.Context(), nil))
		names, err := fixtures.Diffs(group)
		testkit.Check(t, err)
		for _, name := range names {
			diff, err := fixtures.Diff(name)
			testkit.Check(t, err)
			decision, err := local.Check(t.Context(), app.Request{Diff: diff})
			testkit.Check(t, err)
			var want strings.Builder
			encoder := json.NewEncoder(&want)
			encoder.SetIndent("", "  ")
			encoder.SetEscapeHTML(false)
			testkit.Check(t, encoder.Encode(decision))
			for _, server := range []*team.Client{embedded, shared} {
				reply, err := http.Post(server.Address+"/api/v1/decisions", "text/x-diff", strings.NewReader(string(diff)))
				testkit.Check(t, err)
				got, err := io.ReadAll(reply.Body)
				testkit.Check(t, err)
				testkit.Check(t, reply.Body.Close())
				if string(got) != want.String() {
					t.Fatalf("%s, on Neo4j %v:\n%s\nwant\n%s", name, server == shared, got, &want)
				}
			}
		}
		if held, err := store.Snapshots(t.Context()); err != nil || len(held) != 1 {
			t.Fatalf("Neo4j holds the snapshots %v, %v", held, err)
		}
	}
}

func TestEitherReplicaTellsACloneWhatItBreaks(t *testing.T) {
	t.Setenv("BIZGUARD_HOME", t.TempDir())
	options := neo4jtest.Options(t)
	company, err := drive.NewCompany(t.TempDir())
	testkit.Check(t, err)
	testkit.Check(t, os.WriteFile(company.Path("coupon-core/src/main/resources/application-live.yml"), []byte("spring:\n  datasource:\n    password: sunflower\n"), 0o600))
	testkit.Check(t, company.Commit("coupon-core"))
	replicas := []*team.Client{serve(t, t.TempDir(), options), serve(t, t.TempDir(), options)}
	_, err = company.Publish(t.Context(), replicas[0], "")
	testkit.Check(t, err)

	testkit.Check(t, company.Git("", "clone", "-q", "coupon-core", "laptop"))
	file := company.Path("laptop/src/main/java/com/example/coupon/RedemptionResponse.java")
	text, err := os.ReadFile(file)
	testkit.Check(t, err)
	testkit.Check(t, os.WriteFile(file, []byte(strings.Replace(string(text), "RedemptionStatus status", "RedemptionStatus state", 1)), 0o600))
	var fingerprints []string
	for _, replica := range replicas {
		decision, err := openApp(t, app.Options{Dir: company.Path("laptop"), Server: replica.Address}).Check(t.Context(), app.Request{})
		testkit.Check(t, err)
		if len(decision.Findings) == 0 || !slices.Equal(decision.Findings[0].Breaks, []string{"merchant-service"}) {
			t.Fatalf("%+v", decision)
		}
		fingerprints = append(fingerprints, decision.Fingerprint)
	}
	if fingerprints[0] != fingerprints[1] {
		t.Error("the replicas differ:", fingerprints)
	}

	stored, err := open(t, options).Query(t.Context(), `MATCH (n {workspace: $workspace}) RETURN n.data, properties(n), [(n)-[r]->() | properties(r)]`)
	testkit.Check(t, err)
	if all := fmt.Sprintf("%s", stored); strings.Contains(all, "sunflower") || !strings.Contains(all, "password: redacted-") {
		t.Error("the password is not concealed in the database")
	}
}

func TestTrimKeepsTheNewestAndTheLatest(t *testing.T) {
	store := open(t, neo4jtest.Options(t))
	for _, id := range []string{"a", "b", "c", "d"} {
		testkit.Check(t, store.Push(t.Context(), graphdb.Delta{ID: id, Parts: []graphdb.Part{coupons()}}))
	}
	testkit.Check(t, store.SetLatest(t.Context(), "a"))
	testkit.Check(t, store.Trim(t.Context(), 2))
	if held, err := store.Snapshots(t.Context()); err != nil || fmt.Sprint(held) != "[a c d]" {
		t.Error(held, err)
	}
}

// This is bench/load, for seconds in place of a minute.
func TestReplicasUnderLoadOutliveACrash(t *testing.T) {
	server := neo4jtest.Own(t)
	options := server.Options()
	load, err := drive.Prepare(t.Context(), t.TempDir(), []*team.Client{serve(t, t.TempDir(), options), serve(t, t.TempDir(), options)})
	testkit.Check(t, err)
	run := func(meanwhile func()) drive.Result {
		running, stop := context.WithCancel(t.Context())
		defer stop()
		result := make(chan drive.Result, 1)
		go func() { result <- load.Run(t.Context(), 32, running.Done()) }()
		meanwhile()
		stop()
		r := <-result
		t.Logf("%d right answers, %d commits, %d unavailable", len(r.Times), r.Published, r.Unavailable)
		if len(r.Faults) > 0 {
			t.Fatalf("%d faults, first: %v", len(r.Faults), r.Faults[0])
		}
		return r
	}
	if calm := run(func() { time.Sleep(5 * time.Second) }); calm.Unavailable > 0 || calm.Published == 0 || len(calm.Times) < 32 {
		t.Fatal("some requests failed while Neo4j was up")
	}
	if crash := run(func() {
		time.Sleep(2 * time.Second)
		server.Kill(t)
		server.Restart(t)
	}); crash.Unavailable == 0 {
		t.Error("nobody noticed the crash")
	}
	testkit.Check(t, load.Verify(t.Context()))

	journal, err := openApp(t, app.Options{Dir: t.TempDir(), Neo4j: options}).Journal()
	testkit.Check(t, err)
	_, err = journal.Verify(t.Context())
	testkit.Check(t, err)
}
