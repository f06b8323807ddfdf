package contextpack

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bizguard/fixtures"
	"bizguard/ingest/governance"
	"bizguard/ingest/ingesttest"
	"bizguard/ingest/source"
	"bizguard/internal/layers"
	"bizguard/internal/problem"
	"bizguard/internal/testkit"
	"bizguard/query"
	"bizguard/query/knowledge"
)

const service = "coupon-core/src/main/java/com/example/coupon/RedemptionService.java"

func coupons(t *testing.T) map[string][]byte {
	dir, files := t.TempDir(), map[string][]byte{}
	err := errors.Join(fixtures.Write(fixtures.Coupons, dir), fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = os.ReadFile(filepath.Join(dir, path))
		}
		return err
	}))
	return testkit.Must(files, err)
}

func corpusOf(files map[string][]byte) *knowledge.Corpus {
	return testkit.Must(knowledge.Load(source.Memory(files), func(text string) string { return text }))
}

func inputOf(t *testing.T, files map[string][]byte, task string, roles ...string) Input {
	snapshot, corpus := ingesttest.Link(t, files), corpusOf(files)
	in := Input{Task: task, Tree: source.Memory(files), Program: snapshot.Program(), Graph: snapshot.Graph().Graph()}
	in.Governance, in.Unreadable = governance.Parse(files)
	in.Finder = query.TestFinder{Program: in.Program, Exists: func(path string) bool { return files[path] != nil }}
	in.Search = func(request knowledge.Request) (knowledge.Answer, error) {
		request.Roles = roles
		return (&knowledge.Hub{Missing: errors.New("no model")}).Search(t.Context(), corpus, request)
	}
	return in
}

func TestPackOfATask(t *testing.T) {
	files := coupons(t)
	for _, task := range []string{"let a coupon be redeemed in parts", "speed up RedemptionService.redeem", "修改RedemptionService的逻辑 redeem"} {
		text := string(testkit.Must(Compile(t.Context(), inputOf(t, files, task))).compact())
		for _, want := range []string{`"id":"redeem-once"`, `"text":"idempotencyStore.check(idempotencyKey)"`, `"kind":"transaction"`, `"name":"RedemptionService.redeem"`,
			`"merchant-service"`, `"capability":"coupon-redemption"`, `"required_approvers":["coupon-platform"`, `"quote":"`} {
			if !strings.Contains(text, want) {
				t.Errorf("%q lacks %s: %s", task, want, text)
			}
		}
		if strings.Contains(text, "publish-from-the-request") {
			t.Errorf("%q quotes a superseded document", task)
		}
	}
}

func TestRulesFollowTheGraph(t *testing.T) {
	files := coupons(t)
	files["tools/src/main/java/Banner.java"] = []byte("class Banner { int width() { return 1; } }")
	for task, folder := range map[string]string{"CheckoutService.checkout": "merchant-service", "Banner.width": "tools"} {
		in, want := inputOf(t, files, task), folder != "tools"
		in.Folders = []string{folder}
		pack := testkit.Must(Compile(t.Context(), in))
		outside := slices.ContainsFunc(pack.Files, func(f File) bool { return !strings.HasPrefix(f.File, in.Folders[0]) })
		if got := slices.ContainsFunc(pack.Rules, func(r Rule) bool { return r.ID == "redeem-once" }); got != want || outside || !pack.Matched {
			t.Errorf("%q: %s", task, pack.compact())
		}
	}
}

func TestNothingMatched(t *testing.T) {
	files := coupons(t)
	files[".bizguard/policies/broken.yaml"] = []byte("rules: [{id: x, requirs: []}]")
	pack := testkit.Must(Compile(t.Context(), inputOf(t, files, "bake a chocolate cake")))
	if pack.Matched || len(pack.Files)+len(pack.Rules)+len(pack.Knowledge.Results) > 0 || len(pack.Unknowns) == 0 ||
		!strings.Contains(pack.Summary, "No code matched") || !strings.Contains(pack.Summary, "Rules may be missing") {
		t.Errorf("%s", pack.compact())
	}
}

func TestEveryBudgetIsKeptOrRefused(t *testing.T) {
	in := inputOf(t, coupons(t), "redeem a coupon")
	in.TokenBudget = 100_000
	whole, fitted := testkit.Must(Compile(t.Context(), in)), 0
	for budget := -1; budget < whole.Tokens+100; budget += 37 {
		pack, err := fit(whole, budget)
		if refusal, ok := errors.AsType[problem.Problem](err); ok && refusal.Code == CodeSmallBudget && fitted == 0 {
			continue
		}
		if fitted++; err != nil || EstimateTokens(pack.compact()) > pack.Tokens || pack.Tokens > budget ||
			len(pack.Rules) != len(whole.Rules) || len(pack.Protections) != len(whole.Protections) ||
			len(pack.Knowledge.Results)+pack.Omitted["knowledge"] != len(whole.Knowledge.Results) {
			t.Fatalf("%d: %v %s", budget, err, pack.compact())
		}
	}
	if fitted < 10 || len(whole.Omitted) > 0 {
		t.Fatal(fitted, whole.Omitted)
	}
}

func TestTheCacheChangesNothing(t *testing.T) {
	files, cache := coupons(t), layers.Folder(t.TempDir())
	for round := range 3 {
		in := inputOf(t, files, "redeem a voucher")
		cold := testkit.Must(Compile(t.Context(), in))
		in.Cache = cache
		if cached := testkit.Must(Compile(t.Context(), in)); !bytes.Equal(cached.compact(), cold.compact()) {
			t.Fatalf("round %d:\n%s\n%s", round, cached.compact(), cold.compact())
		}
		if round == 1 {
			files[service] = append(files[service], "// voucher"...)
		}
	}
}

func TestStaleness(t *testing.T) {
	const secret, rules = ".bizguard/knowledge/secret.md", ".bizguard/policies/more.yaml"
	files, shelf := coupons(t), Shelf(t.TempDir())
	files[secret] = []byte("---\nroles: audit\nexpires: 2030-01-01\nsymbols: [RedemptionService.redeem]\n---\nRedemptionService.redeem was abused")
	pack := testkit.Must(Compile(t.Context(), inputOf(t, files, "RedemptionService.redeem", "audit")))
	if err := shelf.Put(pack, source.Memory(files), corpusOf(files)); err != nil {
		t.Fatal(err)
	}
	get := func(year int, roles ...string) (Pack, error) {
		return shelf.Get(pack.ID, source.Memory(files), corpusOf(files), roles, time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC))
	}
	files["notes.txt"] = []byte("unrelated")
	if fresh := testkit.Must(get(2029, "audit")); !bytes.Equal(fresh.compact(), pack.compact()) {
		t.Errorf("%s", fresh.compact())
	}
	if _, err := get(2029); err == nil {
		t.Error("a caller without the role got the pack")
	}
	files[service], files[rules] = append(files[service], '\n'), []byte("rules: []")
	want := []string{secret + " is gone, or no longer holds", rules + " is new", service + " has changed"}
	if stale := testkit.Must(get(2031, "audit")); !slices.Equal(stale.Stale, want) || stale.address() != pack.ID {
		t.Errorf("%q", stale.Stale)
	}
}
