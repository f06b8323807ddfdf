// These tests take changes from their first decision to ALLOW through the API, and try the ways round that.
package looptest

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/fixtures"
	"bizguard/internal/app"
	"bizguard/internal/problem"
	"bizguard/internal/team"
	"bizguard/internal/testkit"
	"bizguard/policy"
	"bizguard/web/api"
	"bizguard/web/auth"
)

var roles = map[string][]string{
	"author": {"merchant", "coupon-platform"}, "merchant": {"merchant"}, "platform": {"coupon-platform"}, "outsider": {"search"},
	"pager": {"on-call"}, "agent": {"agent", "merchant"}, "ci": {"ci", "merchant"}, "auditor": {"auditor"},
}

// A world is a server on a copy of the coupon system, with a token for each of roles and a clock that can be moved.
type world struct {
	*testing.T
	options app.Options
	app     *app.App
	url     string
	secrets map[string]string
	ahead   *atomic.Int64
}

func newWorld(t *testing.T, options app.Options) *world {
	t.Setenv("BIZGUARD_HOME", t.TempDir())
	w := &world{T: t, options: options, ahead: new(atomic.Int64)}
	w.options.Dir, w.options.Home, w.options.Serving = t.TempDir(), t.TempDir(), true
	w.options.Now = func() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) }
	testkit.Must(0, fixtures.Write("coupons", w.options.Dir))
	return w.replica()
}

// replica starts another server on the same journal.
func (w *world) replica() *world {
	r := *w
	r.app, r.secrets = testkit.Must(app.Open(w.options)), map[string]string{}
	authenticator := &auth.Authenticator{}
	for name, held := range roles {
		secret, token := auth.NewToken(name, held)
		r.secrets[name], authenticator.Tokens = secret, append(authenticator.Tokens, token)
	}
	server := httptest.NewServer(api.New(api.Options{App: r.app, Auth: authenticator}))
	w.Cleanup(func() { server.Close(); _ = r.app.Close() })
	r.url = server.URL
	return &r
}

// call gives the code of the refusal, or "".
func (w *world) call(who, method, route string, body, reply any) string {
	w.Helper()
	err := team.NewClient(w.url, w.secrets[who]).Call(w.Context(), method, route, body, reply)
	if refusal, ok := errors.AsType[problem.Problem](err); ok && refusal.Code != team.CodeUnreachable {
		return refusal.Code
	} else if err != nil {
		return err.Error()
	}
	return ""
}

func (w *world) same(what string, got, want any) {
	w.Helper()
	if a, b := testkit.Must(json.Marshal(got)), testkit.Must(json.Marshal(want)); !bytes.Equal(a, b) {
		w.Fatalf("%s: got %s, want %s", what, a, b)
	}
}

func (w *world) check(diff []byte, want policy.Verdict) (d decide.Decision) {
	w.Helper()
	w.same("check", w.call("author", http.MethodPost, "/decisions", diff, &d), "")
	w.same(d.Summary, d.Decision, want)
	return d
}

func (w *world) act(who string, d decide.Decision, action approval.Action, to ...string) string {
	return w.call(who, http.MethodPost, "/approvals/"+d.ChangeID, approval.Act{Action: action, Note: "a note", To: strings.Join(to, "")}, new(any))
}

func (w *world) waive(who string, d decide.Decision, anyChange bool) string {
	plea := approval.Plea{Finding: d.Findings[0].ID, Reason: "a false alarm", Expires: w.options.Now().Add(time.Hour), AnyChange: anyChange}
	return w.call(who, http.MethodPost, "/waivers", app.WaiverRequest{Decision: d.Fingerprint, Plea: plea}, new(any))
}

// report submits a JUnit report in which each required test has one case with some content.
func (w *world) report(who string, d decide.Decision, content string) string {
	document := "<testsuite>"
	for _, test := range d.RequiredTests {
		document += `<testcase classname="` + test.Name + `" name="runs">` + content + "</testcase>"
	}
	return w.call(who, http.MethodPost, "/decisions/"+d.Fingerprint+"/tests", app.TestReport{Reports: []string{document + "</testsuite>"}}, new(any))
}

func (w *world) read(file string) string {
	return string(testkit.Must(os.ReadFile(filepath.Join(w.options.Dir, file))))
}

func sample(name string) []byte { return testkit.Must(fixtures.Diff(name)) }
