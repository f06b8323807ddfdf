package looptest

import (
	"bytes"
	"database/sql"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	_ "github.com/ncruces/go-sqlite3/driver"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/decide/evidence"
	"bizguard/decide/replay"
	"bizguard/ingest/patch"
	"bizguard/ingest/source"
	"bizguard/internal/app"
	"bizguard/internal/testkit"
	"bizguard/policy"
)

const (
	forbidden = approval.CodeForbidden
	service   = "coupon-core/src/main/java/com/example/coupon/RedemptionService.java"
)

// edit returns a diff that replaces text in a file, or adds the file.
func (w *world) edit(file, from, to string) []byte {
	e := source.Edit{NewPath: file, New: []byte(to)}
	if from != "" {
		e.OldPath, e.Old, e.New = file, []byte(w.read(file)), []byte(strings.Replace(w.read(file), from, to, 1))
	}
	w.same("the edit of "+file+" does nothing", bytes.Equal(e.Old, e.New), false)
	return []byte(patch.Unified([]source.Edit{e}))
}

func (w *world) oneMoreEdit(diff []byte) []byte {
	return slices.Concat(diff, w.edit(service, "redeemed at", "was redeemed at"))
}

func (w *world) approveAll(d decide.Decision) {
	w.Helper()
	for _, owner := range d.RequiredApprovers {
		w.same("approving for "+owner, w.act(strings.TrimPrefix(owner, "coupon-"), d, approval.Approve), "")
	}
}

func TestARenameIsApprovedThenTestedWithMaven(t *testing.T) {
	if testing.Short() && os.Getenv("CI") == "" {
		t.Skip("this takes Maven")
	}
	testkit.Need(t, "mvn")
	w, diff := newWorld(t, app.Options{}), sample("rename-status-field")
	d := w.check(diff, policy.RequireApproval)
	w.same("who must approve", d.RequiredApprovers, []string{"merchant"})
	w.same("request", w.act("author", d, approval.Ask), "")
	w.approveAll(d)
	w.check(diff, policy.AllowWithTests)

	t.Setenv("BIZGUARD_TOKEN", w.secrets["ci"])
	job, log := testkit.Must(app.Open(app.Options{Dir: w.options.Dir, Server: w.url})), &bytes.Buffer{}
	defer job.Close()
	run := testkit.Must(job.RunTests(t.Context(), app.TestRequest{Request: app.Request{Diff: diff}, Runner: evidence.Runner{Limit: 8 * time.Minute, Log: log}}))
	if run.Decision.Decision != policy.Allow || len(run.Results) == 0 {
		t.Fatalf("%+v %s\n%s", run.Results, run.Unrecorded, log)
	}
	t.Log(d.RequiredApprovers, run.Results)
	w.check(diff, policy.Allow)

	voided := w.check(w.oneMoreEdit(diff), policy.RequireApproval)
	w.same("what is on record", voided.Recorded, decide.Recorded{})
}

func TestOnlyOwnersApprove(t *testing.T) {
	w := newWorld(t, app.Options{})
	diff := slices.Concat(sample("rename-status-field"), w.edit("CODEOWNERS", "@merchant", "@tills"))
	d := w.check(diff, policy.RequireApproval)
	w.same("request", w.act("agent", d, approval.Ask), "")
	for _, who := range []string{"author", "outsider", "agent", "ci", "pager"} {
		w.same(who, w.act(who, d, approval.Approve), forbidden)
	}
	w.same("delegating to the author", w.act("merchant", d, approval.Delegate, "author"), forbidden)
	w.act("platform", d, approval.Approve)
	w.same("who is left", w.check(diff, policy.RequireApproval).RequiredApprovers, []string{"merchant"})
	w.same("reject", w.act("merchant", d, approval.Reject), "")
	w.same("approving what was rejected", w.act("merchant", d, approval.Approve), approval.CodeConflict)

	w.same("asking again", w.act("agent", d, approval.Ask)+w.act("agent", d, approval.Escalate)+w.act("pager", d, approval.Approve), "")
	w.check(diff, policy.AllowWithTests)
	w.same("asking for evidence", w.act("merchant", d, approval.AskEvidence), "")
	w.check(diff, policy.RequireApproval)
	w.same("delegating", w.act("merchant", d, approval.Delegate, "outsider")+w.act("outsider", d, approval.Approve), "")
	w.check(diff, policy.AllowWithTests)
	w.check(w.oneMoreEdit(diff), policy.RequireApproval)

	testkit.Must(0, os.WriteFile(filepath.Join(w.options.Dir, "NOTES.md"), []byte("An unrelated commit.\n"), 0o600))
	w.check(diff, policy.AllowWithTests)
	w.ahead.Add(int64(approval.Lifetime))
	w.same("status", w.check(diff, policy.RequireApproval).Approval.Status, approval.Expired)

	blocked := w.check(sample("drop-idempotency-check"), policy.Block)
	w.same("approving a block", w.act("platform", blocked, approval.Approve), approval.CodeConflict)
}

func TestEvidenceHoldsForOneTree(t *testing.T) {
	w, diff := newWorld(t, app.Options{}), sample("change-ledger-memo")
	d := w.check(diff, policy.AllowWithTests)
	w.same("others' reports", w.report("author", d, "")+w.report("agent", d, ""), forbidden+forbidden)
	w.same("skipped", w.report("ci", d, "<skipped/>"), "")
	w.check(diff, policy.AllowWithTests)
	w.same("failed, then skipped", w.report("ci", d, `<failure message="no"/>`)+w.report("ci", d, "<skipped/>"), "")
	w.check(diff, policy.Block)
	w.same("passed", w.report("ci", d, ""), "")
	allowed := w.check(diff, policy.Allow)
	w.same("runs shown", len(allowed.TestResults), 4*len(d.RequiredTests))
	w.check(bytes.Replace(diff, []byte(`" at "`), []byte(`" in "`), 1), policy.AllowWithTests)

	var outcome replay.Outcome
	w.same("replay", w.call("agent", http.MethodPost, "/decisions/"+allowed.Fingerprint+"/replay", struct{}{}, &outcome), "")
	w.same("replayed", outcome.Decision, allowed)
	w.same("bundle", w.call("ci", http.MethodGet, "/decisions/"+allowed.Fingerprint+"/bundle", nil, new(any)), forbidden)
	w.same("auditor's bundle", w.call("auditor", http.MethodGet, "/decisions/"+allowed.Fingerprint+"/bundle", nil, new(any)), "")
}

func TestWaiversHaveAScopeAndAnEnd(t *testing.T) {
	w, diff := newWorld(t, app.Options{}), sample("drop-idempotency-check")
	d := w.check(diff, policy.Block)
	for _, who := range []string{"author", "merchant", "agent", "ci"} {
		w.same(who, w.waive(who, d, false), forbidden)
	}
	waived := func(diff []byte) bool {
		var now decide.Decision
		w.same("check", w.call("author", http.MethodPost, "/decisions", diff, &now), "")
		return now.Decision != policy.Block && now.Findings[0].Lifted != nil
	}
	other := slices.Concat(diff, w.edit("NOTES.md", "", "More.\n"))
	w.same("the owner", w.waive("platform", d, false), "")
	w.same("this change, and another", []bool{waived(diff), waived(other)}, []bool{true, false})
	w.ahead.Add(int64(time.Hour))
	w.same("status", w.check(diff, policy.Block).Waivers[0].Status, approval.Stale)
	w.same("on call", w.waive("pager", d, true), "")
	w.same("another change, and another finding", []bool{waived(other), waived(sample("evasions/transition-backwards"))}, []bool{true, false})
}

func TestAChangeCannotWeakenItsGate(t *testing.T) {
	w := newWorld(t, app.Options{})
	w.check(slices.Concat(sample("drop-idempotency-check"), w.edit(".bizguard/policies/redemption.yaml", "mode: blocking", "mode: draft")), policy.Block)
	d := w.check(slices.Concat(sample("change-ledger-memo"), w.edit(".bizguard/catalog.yaml", "[mvn, -q, test,", "[echo,")), policy.RequireApproval)
	w.same("the command", d.RequiredTests[0].Command[0], "mvn")
	const test = "coupon-core/src/test/java/com/example/coupon/RedemptionServiceTest.java"
	for _, c := range [][4]string{
		{"tests/weakened", test, "@Test", "@Disabled @Test"},
		{"tests/weakened", test, "        assertThat(", "        // assertThat("},
		{"governance/owners", "CODEOWNERS", "@merchant", "@coupon-platform"},
		{"governance/traces", ".bizguard/traces/a.json", "", `{"resourceSpans":[]}` + "\n"},
		{"team/server-setting", ".bizguard/server.yaml", "", "url: https://bizguard.example.com\n"},
	} {
		d := w.check(w.edit(c[1], c[2], c[3]), policy.RequireApproval)
		w.same(c[1], d.Findings[0].Rule, c[0])
		w.same("merchant is asked", slices.Contains(d.RequiredApprovers, "merchant"), c[1] == "CODEOWNERS")
	}
	w.check(w.edit("CODEOWNERS", "*", "# Owners.\n*"), policy.Allow)
	w.check(w.edit(test, "    @Test", "    @Test\n    void more() {\n        try { assertThat(1).isOne(); } catch (Error e) { throw e; }\n    }\n\n    @Test"), policy.Allow)
}

func TestABackstageOwnerIsAskedBeforeLosingAService(t *testing.T) {
	w := newWorld(t, app.Options{})
	const file = "merchant-service/catalog-info.yaml"
	component := "apiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata:\n  name: merchant-service\nspec:\n  lifecycle: beta\n  owner: group:default/search\n"
	w.same("who is displaced", w.check(w.edit(file, "", component), policy.RequireApproval).RequiredApprovers, []string{"merchant"})
	testkit.Must(0, os.WriteFile(filepath.Join(w.options.Dir, file), []byte(component), 0o600))
	w.check(w.edit(file, "beta", "production"), policy.Allow)
	w.check(w.edit(file, "group:default/search", "search"), policy.Allow)
	diff := w.edit(file, "default/search", "default/tills")
	d := w.check(diff, policy.RequireApproval)
	w.same("who must approve", d.RequiredApprovers, []string{"merchant", "search"})
	w.same("approvals", w.act("merchant", d, approval.Approve)+w.act("outsider", d, approval.Approve), "")
	w.check(diff, policy.Allow)
}

func TestAnEditedJournalLiftsNothing(t *testing.T) {
	w, diff := newWorld(t, app.Options{}), sample("rename-status-field")
	d := w.check(diff, policy.RequireApproval)
	w.same("reject", w.act("merchant", d, approval.Reject), "")
	db := testkit.Must(sql.Open("sqlite3", "file:"+filepath.Join(w.options.Home, "journal.db")))
	defer db.Close()
	testkit.Must(db.Exec(`UPDATE entries SET body = CAST(replace(CAST(body AS TEXT), '"reject"', '"approve"') AS BLOB) WHERE kind = 'approval'`))
	d, err := w.app.Check(t.Context(), app.Request{Diff: diff})
	w.same("the decision, and whether the caller is told", []any{d.Decision, err != nil}, []any{policy.RequireApproval, true})
	var audit app.Audit
	w.same("audit", w.call("outsider", http.MethodGet, "/audit", nil, &audit), "")
	w.same(audit.Broken, strings.Contains(audit.Broken, "was changed"), true)
}
