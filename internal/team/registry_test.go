package team

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"bizguard/ingest/governance"
	"bizguard/ingest/ingesttest"
	"bizguard/ingest/source"
	"bizguard/ingest/workspace"
	"bizguard/internal/journal"
	"bizguard/internal/problem"
	"bizguard/internal/testkit"
)

func codeOf(err error) string {
	p, _ := errors.AsType[problem.Problem](err)
	return p.Code
}

// replicas returns two registries on one journal.
func replicas(t *testing.T) (a, b *Registry) {
	file := filepath.Join(t.TempDir(), "journal.db")
	open := func() *Registry {
		backend, err := journal.OpenSQLite(file)
		testkit.Check(t, err)
		t.Cleanup(func() { _ = backend.Close() })
		return NewRegistry(journal.New(backend))
	}
	return open(), open()
}

// upload returns the manifest of files given as path, content, path, content.
func upload(t *testing.T, r *Registry, pairs ...string) string {
	t.Helper()
	manifest, contents := Manifest{}, map[string][]byte{}
	for pair := range slices.Chunk(pairs, 2) {
		manifest[pair[0]], contents[pair[0]] = source.Hash([]byte(pair[1])), []byte(pair[1])
	}
	receipt, err := r.Offer(t.Context(), Offer{manifest})
	testkit.Check(t, err)
	for _, path := range receipt.Missing {
		testkit.Check(t, r.Store(t.Context(), Sources{map[string][]byte{path: contents[path]}}))
	}
	if receipt, err = r.Offer(t.Context(), Offer{manifest}); err != nil || len(receipt.Missing) > 0 {
		t.Fatalf("after the upload: %v, %v", receipt, err)
	}
	return receipt.Manifest
}

func commit(id string, second int64, ancestors ...string) workspace.Lineage {
	return workspace.Lineage{Commit: id, Time: time.Unix(second, 0), Ancestors: ancestors}
}

func publish(t *testing.T, r *Registry, p Publication) Outcome {
	t.Helper()
	outcome, err := r.Publish(t.Context(), "ci", p)
	testkit.Check(t, err)
	return outcome
}

func contents(t *testing.T, tree source.Tree) string {
	t.Helper()
	files, err := tree.Files()
	testkit.Check(t, err)
	var words []string
	for _, f := range files {
		read, err := source.ReadAll(tree, f.Path)
		testkit.Check(t, err)
		words = append(words, f.Path+"="+string(read[f.Path]))
	}
	return strings.Join(words, " ")
}

func TestAnOlderCommitNeverReplacesANewer(t *testing.T) {
	a, b := replicas(t)
	manifest := upload(t, a, "A.java", "")
	for i, step := range []struct {
		lineage workspace.Lineage
		want    Outcome
	}{
		{commit("b", 20, "a"), Outcome{"core", Published, "b"}},
		{commit("b", 20, "a"), Outcome{"core", Unchanged, "b"}},
		{commit("a", 99), Outcome{"core", Older, "b"}},
		{commit("c", 10, "b", "a"), Outcome{"core", Published, "c"}},
		{commit("stray", 5), Outcome{"core", Older, "c"}},
		{commit("twin", 10), Outcome{"core", Older, "c"}},
		{commit("rewritten", 30), Outcome{"core", Published, "rewritten"}},
	} {
		if got := publish(t, []*Registry{a, b}[i%2], Publication{Repository: "core", Manifest: manifest, Lineage: step.lineage}); got != step.want {
			t.Errorf("step %d: %v, want %v", i, got, step.want)
		}
	}
}

func TestTheNewestOfRacingPublicationsWins(t *testing.T) {
	a, b := replicas(t)
	manifest := upload(t, a, "A.java", "")
	var group sync.WaitGroup
	for i, name := range strings.Split("hcafbdge", "") {
		group.Go(func() {
			p := Publication{Repository: "core", Manifest: manifest, Lineage: commit(name, int64(name[0]))}
			if _, err := []*Registry{a, b}[i%2].Publish(t.Context(), "ci", p); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if latest, err := a.Repositories(t.Context()); err != nil || len(latest) != 1 || latest[0].Commit != "h" {
		t.Fatalf("latest = %v, %v", latest, err)
	}
}

func TestAProposalLiesOnItsOwnBaseAndTheOthersLatest(t *testing.T) {
	a, b := replicas(t)
	old := upload(t, a, "A.java", "old", "logo.png", "bytes")
	publish(t, a, Publication{Repository: "core", Manifest: upload(t, a, "A.java", "new"), Lineage: commit("2", 2)})
	publish(t, a, Publication{Repository: "shop", Manifest: upload(t, a, "B.java", "first"), Lineage: commit("1", 1)})
	proposal := Proposal{Repository: "core", Base: old, Edits: []source.Edit{{OldPath: "A.java", NewPath: "A.java", Old: []byte("old"), New: []byte("edited")}}}
	first, err := b.Change(t.Context(), proposal)
	testkit.Check(t, err)
	publish(t, a, Publication{Repository: "shop", Manifest: upload(t, a, "B.java", "second"), Lineage: commit("2", 2)})
	second, err := b.Change(t.Context(), proposal)
	testkit.Check(t, err)
	if got := contents(t, second.After()); got != "core/A.java=edited core/logo.png= shop/B.java=second" {
		t.Errorf("after: %s", got)
	}
	latest, err := b.Latest(t.Context())
	testkit.Check(t, err)
	if got := contents(t, latest); got != "core/A.java=new shop/B.java=second" {
		t.Errorf("a proposal moved the latest: %s", got)
	}

	_, err = a.Withdraw(t.Context(), "admin", "shop")
	testkit.Check(t, err)
	if latest, err = b.Latest(t.Context()); err != nil || contents(t, latest) != "core/A.java=new" {
		t.Errorf("after a withdrawal: %v, %v", latest, err)
	}
	reopened, err := a.Open(t.Context(), first.Before.ID())
	testkit.Check(t, err)
	if got := contents(t, reopened); got != "core/A.java=old core/logo.png= shop/B.java=first" {
		t.Errorf("an earlier tree, on another replica: %s", got)
	}
}

func TestSharedGovernanceHoldsBesideARepositorysOwn(t *testing.T) {
	const file = ".bizguard/policies/p.yaml"
	rule := func(mode string) string {
		return "rules:\n  - id: once\n    mode: " + mode + "\n    effect: {call: A.save}\n    requires:\n      - guard:\n          call: B.check\n          key: requestId\n"
	}
	r, _ := replicas(t)
	shared := Publication{Repository: "rules", Manifest: upload(t, r, file, rule("blocking")), Lineage: commit("1", 1), Shared: true}
	publish(t, r, shared)
	shared.Shared, shared.Lineage = false, commit("2", 2)
	publish(t, r, shared)
	own := Publication{Repository: "core", Manifest: upload(t, r, file, rule("draft")), Lineage: commit("1", 1)}
	publish(t, r, own)
	own.Shared = true
	if _, err := r.Publish(t.Context(), "ci", own); codeOf(err) != CodeSharedTaken {
		t.Errorf("a second shared repository: %v", err)
	}
	tree, err := r.Latest(t.Context())
	testkit.Check(t, err)
	g, err := ingesttest.Governance(tree)
	testkit.Check(t, err)
	if len(g.Rules) != 2 || g.Rules[0].At.Root != "" || g.Rules[0].Mode != governance.Blocking || g.Rules[0].Requires[0].Guard.Key != "requestId" {
		t.Errorf("rules: %+v", g.Rules)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	r, _ := replicas(t)
	base := upload(t, r, "A.java", "a")
	propose := func(p Proposal) error { _, err := r.Change(t.Context(), p); return err }
	offer := func(m Manifest) error { _, err := r.Offer(t.Context(), Offer{m}); return err }
	for name, err := range map[string]error{
		"name with a slash":  propose(Proposal{Repository: "a/b", Base: base}),
		"name of the root":   propose(Proposal{Repository: ".bizguard", Base: base}),
		"edit of another":    propose(Proposal{Repository: "core", Base: base, Edits: []source.Edit{{NewPath: "../shop/B.java"}}}),
		"edit of nothing":    propose(Proposal{Repository: "core", Base: base, Edits: []source.Edit{{}}}),
		"edit of other text": propose(Proposal{Repository: "core", Base: base, Edits: []source.Edit{{OldPath: "A.java", Old: []byte("b")}}}),
		"absolute path":      offer(Manifest{"/A.java": workspace.NoCommit}),
		"no hash":            offer(Manifest{"A.java": "x"}),
		"unread source":      r.Store(t.Context(), Sources{map[string][]byte{"id_rsa": nil}}),
	} {
		if codeOf(err) != CodeInvalid {
			t.Errorf("%s: %v", name, err)
		}
	}
	partial := Manifest{"B.java": workspace.NoCommit}
	testkit.Check(t, offer(partial))
	if err := propose(Proposal{Repository: "core", Base: partial.ID()}); codeOf(err) != CodeSourcesMissing {
		t.Errorf("a base without its sources: %v", err)
	}
}
