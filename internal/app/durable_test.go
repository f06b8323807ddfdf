package app

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"bizguard/decide/approval"
	"bizguard/decide/evidence"
	"bizguard/decide/replay"
	"bizguard/ingest/source"
	"bizguard/internal/identity"
	"bizguard/internal/journal"
	"bizguard/internal/testkit"
	"bizguard/policy"
)

var sampleTime = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func openOn(t *testing.T, home string) *App {
	a := testkit.Must(Open(Options{Dir: t.TempDir(), Home: home, Now: func() time.Time { return sampleTime }}))
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func smallChange() *source.Change {
	was, is := []byte("class Pay { int pay() { return 1; } }\n"), []byte("class Pay { int pay() { return 2; } }\n")
	return &source.Change{Before: source.Memory(map[string][]byte{"shop/src/main/java/Pay.java": was, "shop/src/test/java/PayTest.java": []byte("class PayTest {}\n"),
		".bizguard/catalog.yaml": []byte("fallback_owner: shop\ncapabilities:\n  - {id: pay, paths: [\"shop/**\"], tests: [{name: PayTest}]}\n")}),
		Edits: []source.Edit{{NewPath: ".bizguard/traces/a.json", New: []byte(`{"resourceSpans":[]}`)}, {NewPath: "CODEOWNERS", New: []byte("* @other\n")},
			{OldPath: "shop/src/main/java/Pay.java", NewPath: "shop/src/main/java/Pay.java", Old: was, New: is}}}
}

// closeTheLoop makes every kind of write, and calls done after each act.
func closeTheLoop(ctx context.Context, a *App, done func()) {
	owner := identity.Identity{Name: "reviewer", Roles: []string{"shop"}}
	d := testkit.Must(a.Check(ctx, Request{Change: smallChange(), Actor: "author"}))
	done()
	testkit.Must(a.Waive(ctx, owner, WaiverRequest{d.ChangeID, approval.Plea{Finding: "governance/traces", Reason: "empty", Expires: sampleTime.Add(time.Hour)}}))
	done()
	testkit.Must(a.ActOnApproval(ctx, owner, d.ChangeID, approval.Act{Action: approval.Approve}))
	done()
	testkit.Must(a.RecordTests(ctx, identity.Identity{Name: "ci", Roles: []string{identity.CI}}, d.Fingerprint,
		TestReport{Cases: []evidence.Case{{Class: "PayTest", Name: "pays", Outcome: evidence.Passed}}}))
	done()
}

// doomed kills its process just before or just after one of its writes.
type doomed struct {
	journal.Backend
	left *int
}

func (d doomed) tick() {
	if *d.left--; *d.left == 0 {
		_ = testkit.Must(os.FindProcess(os.Getpid())).Kill()
		time.Sleep(time.Minute)
	}
}

func (d doomed) Append(ctx context.Context, after journal.Head, entries []journal.Entry) error {
	d.tick()
	defer d.tick()
	return d.Backend.Append(ctx, after, entries)
}

func (d doomed) PutBlobs(ctx context.Context, blobs map[string][]byte) error {
	d.tick()
	defer d.tick()
	return d.Backend.PutBlobs(ctx, blobs)
}

func TestAKillAtEachWriteLosesNothing(t *testing.T) {
	if home := os.Getenv("DOOMED_HOME"); home != "" {
		a, left := openOn(t, home), testkit.Must(strconv.Atoi(os.Getenv("DOOMED_AT")))
		a.journal = journal.New(doomed{testkit.Must(journal.OpenSQLite(a.journalPath)), &left})
		closeTheLoop(t.Context(), a, func() { fmt.Println("acknowledged") })
		return
	}
	t.Setenv("BIZGUARD_HOME", t.TempDir())
	for at, survived := 1, false; !survived; at++ {
		home := t.TempDir()
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "DOOMED_HOME="+home, "TMPDIR="+home, fmt.Sprint("DOOMED_AT=", at))
		out, err := child.CombinedOutput()
		if survived = err == nil; survived && at < 15 || child.ProcessState.ExitCode() > 0 {
			t.Fatalf("kill %d: %v\n%s", at, err, out)
		}
		a := openOn(t, home)
		audit := testkit.Must(a.Audit(t.Context(), AuditRequest{Limit: 100}))
		for _, e := range audit.Entries {
			if e.Kind == DecisionKind && len(testkit.Must(a.Replay(t.Context(), e.Subject)).Differences) > 0 {
				t.Errorf("kill %d: entry %d does not replay", at, e.Seq)
			}
		}
		d := testkit.Must(a.Check(t.Context(), Request{Change: smallChange()}))
		kept := []bool{len(audit.Entries) > 0, len(d.Waivers) == 1, d.Approval != nil && d.Approval.Status == approval.Approved, d.Decision == policy.Allow}
		for act, ok := range kept[:strings.Count(string(out), "acknowledged")] {
			if !ok || audit.Broken != "" {
				t.Errorf("kill %d lost act %d: %s %s", at, act, d.Summary, audit.Broken)
			}
		}
	}
}

// The samples hold what closeTheLoop wrote in format 1. They are never written again.
func TestStoresOfFormat1Open(t *testing.T) {
	home := t.TempDir()
	t.Setenv("BIZGUARD_HOME", home)
	testkit.Must(0, os.WriteFile(filepath.Join(home, "journal.db"), testkit.Must(os.ReadFile("testdata/journal-1.db")), 0o600))
	a := openOn(t, home)
	audit, waivers := testkit.Must(a.Audit(t.Context(), AuditRequest{Limit: 100})), testkit.Must(a.Waivers(t.Context())).Items
	approved := testkit.Must(a.Approvals(t.Context(), approval.Approved, 0, 10)).Items
	if audit.Broken != "" || audit.Head.Seq != 9 || len(waivers) != 1 || waivers[0].Status != approval.Active || len(approved) != 1 {
		t.Fatalf("%+v\n%+v\n%+v", audit, waivers, approved)
	}
	file := testkit.Must(os.Open("testdata/bundle-1.json.gz"))
	defer file.Close()
	for _, o := range []replay.Outcome{testkit.Must(a.Replay(t.Context(), audit.Entries[0].Subject)), testkit.Must(ReplayBundle(t.Context(), testkit.Must(replay.ReadBundle(file))))} {
		if o.Decision.Decision != policy.Allow || len(o.Decision.Findings) != 2 {
			t.Errorf("replayed as %+v", o.Decision)
		}
	}
	if d := testkit.Must(a.Check(t.Context(), Request{Change: smallChange()})); d.Decision != policy.Allow {
		t.Errorf("what was stored no longer lifts the change: %s", d.Summary)
	}
}

func TestPruningKeepsWhatLaterDecisionsShare(t *testing.T) {
	t.Setenv("BIZGUARD_HOME", t.TempDir())
	a, ctx := openOn(t, t.TempDir()), t.Context()
	check := func(daysAgo int, value string) string {
		testkit.Must(a.Journal()).Now = func() time.Time { return sampleTime.AddDate(0, 0, -daysAgo) }
		testkit.Must(0, os.WriteFile(filepath.Join(a.Workspace.Root, "Pay.java"), []byte("class Pay { int pay() { return 1; } }\n"), 0o600))
		diff := "--- /dev/null\n+++ b/Rate.java\n@@ -0,0 +1 @@\n+class Rate { int rate = " + value + "; }\n"
		return testkit.Must(a.Check(ctx, Request{Diff: []byte(diff)})).Fingerprint
	}
	old, recent := check(KeptDays+1, "1"), check(KeptDays-1, "2")
	if p := testkit.Must(a.Prune(ctx, "operator", KeptDays, true)); p.Unused != 1 {
		t.Errorf("%+v", p)
	}
	testkit.Must(0, os.Remove(filepath.Join(a.Workspace.Root, "Pay.java")))
	if _, err := a.Replay(ctx, old); err == nil || len(testkit.Must(a.Replay(ctx, recent)).Differences) > 0 || testkit.Must(a.Audit(ctx, AuditRequest{Limit: 1})).Broken != "" {
		t.Errorf("only the old decision may lose its inputs: %v", err)
	}
}
