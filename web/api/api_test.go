package api

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"bizguard/fixtures"
	"bizguard/internal/app"
	"bizguard/internal/testkit"
	"bizguard/web/auth"
)

// A client holds every reply against the server's OpenAPI document.
type client struct {
	*testing.T
	server  *Server
	dir     string
	headers map[string]string
}

func newClient(t *testing.T, options Options) *client {
	dir := t.TempDir()
	if err := fixtures.Write(fixtures.Coupons, dir); err != nil {
		t.Fatal(err)
	}
	options.App = testkit.Must(app.Open(app.Options{Dir: dir, Home: t.TempDir(), Serving: true}))
	t.Cleanup(func() { _ = options.App.Close() })
	return &client{t, New(options), dir, map[string]string{}}
}

// ask wants a status and some texts in the reply, and returns the reply.
func (c *client) ask(status int, request, body string, texts ...string) string {
	c.Helper()
	method, target, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, "http://localhost:8080"+target, io.MultiReader(strings.NewReader(body)))
	if r.Header.Set("Content-Type", "text/x-diff"); strings.HasPrefix(body, "{") {
		r.Header.Set("Content-Type", "application/json")
	}
	for name, value := range c.headers {
		if r.Header.Set(name, value); name == "Host" {
			r.Host = value
		}
	}
	recorder := httptest.NewRecorder()
	c.server.ServeHTTP(recorder, r)
	reply := recorder.Body.String()
	if recorder.Code != status {
		c.Fatalf("%s: status %d, want %d\n%s", request, recorder.Code, status, reply)
	}
	for _, text := range texts {
		if !strings.Contains(reply, text) {
			c.Errorf("%s: no %s in\n%s", request, text, reply)
		}
	}
	c.conforms(r, status, reply)
	return reply
}

type response struct {
	Content map[string]struct{ Schema *jsonschema.Schema }
}

var described struct {
	Paths      map[string]map[string]struct{ Responses map[string]response }
	Components struct{ Responses map[string]response }
}

func (c *client) conforms(r *http.Request, status int, reply string) {
	c.Helper()
	if described.Paths == nil {
		if err := json.Unmarshal(testkit.Must(json.Marshal(document(routes()))), &described); err != nil {
			c.Fatal(err)
		}
	}
	want := described.Components.Responses["Error"]
	if status == http.StatusOK {
		if !strings.HasPrefix(r.URL.Path, prefix) || strings.HasSuffix(r.URL.Path, "openapi.json") {
			return
		}
		mux := http.NewServeMux()
		for path := range described.Paths {
			mux.Handle(path, http.NotFoundHandler())
		}
		_, path := mux.Handler(r)
		want = described.Paths[path][strings.ToLower(r.Method)].Responses["200"]
	}
	var value any
	if err := json.Unmarshal([]byte(reply), &value); err != nil {
		c.Fatal(err)
	}
	if err := testkit.Must(want.Content["application/json"].Schema.Resolve(nil)).Validate(value); err != nil {
		c.Errorf("%s %s does not match the document: %v", r.Method, r.URL, err)
	}
}

func field(reply, name string) string {
	var fields map[string]any
	_ = json.Unmarshal([]byte(reply), &fields)
	text, _ := fields[name].(string)
	return text
}

func sample(name string) string { return string(testkit.Must(fixtures.Diff(name))) }

func TestDecisions(t *testing.T) {
	c := newClient(t, Options{})
	diff := sample("drop-idempotency-check")
	decision := c.ask(200, "POST /api/v1/decisions", diff, `"decision": "BLOCK"`)
	c.ask(200, "POST /api/v1/decisions", string(testkit.Must(json.Marshal(diffBody{diff}))), decision)
	c.ask(200, "POST /api/v1/decisions", "", "CHECK_INCOMPLETE")
	c.ask(200, "POST /api/v1/decisions", "{}", "CHECK_INCOMPLETE")
	c.ask(400, "POST /api/v1/decisions", `{"dif": ""}`, "dif")

	c.ask(200, "GET /api/v1/decisions/"+field(decision, "fingerprint"), "", decision)
	c.ask(200, "GET /api/v1/decisions/"+field(decision, "change_id")[7:19], "", decision)
	c.ask(200, "GET /api/v1/decisions/"+field(decision, "fingerprint")+"/record", "", `-        idempotencyStore.check`)
	c.ask(404, "GET /api/v1/decisions/0123456789", "", "NOT_FOUND")
	first := c.ask(200, "GET /api/v1/decisions?limit=3", "", `"seq": 4`, `"seq": 2`)
	if last := c.ask(200, "GET /api/v1/decisions?limit=3&cursor="+field(first, "next"), "", `"seq": 1`); field(last, "next") != "" || strings.Contains(last, `"seq": 2`) {
		t.Error(last)
	}
	c.ask(200, "GET /api/v1/rules", "", `"status": "holds"`, field(decision, "fingerprint"))
	c.ask(200, "GET /metrics", "", `bizguard_decisions_total{decision="BLOCK"} 2`,
		`bizguard_request_seconds_bucket{route="/api/v1/decisions",status="400",le="+Inf"} 1`, `bizguard_request_seconds_count{route="/api/v1/decisions",status="400"} 1`)
}

func TestBrowsing(t *testing.T) {
	c := newClient(t, Options{})
	c.ask(503, "GET /readyz", "")
	c.ask(200, "GET /api/v1/services", "", `"from": "merchant-service"`)
	c.ask(200, "GET /readyz", "")
	c.ask(200, "GET /api/v1/symbols?q=redeem&limit=2", "", `"next": "2"`)
	c.ask(200, "GET /api/v1/explain?symbol=RedemptionService.redeem", "", "redeem-once")
	c.ask(200, "GET /api/v1/impact?symbol=RedemptionService.redeem&limit=1", "", "merchant-service", `"next": "1"`)
	c.ask(200, "POST /api/v1/impact", sample("change-ledger-memo"), "merchant-service")
	c.ask(200, "GET /api/v1/neighbourhood?symbol=RedemptionService.redeem&direction=dependencies", "", "IdempotencyStore.check")
	c.ask(200, "GET /api/v1/unknowns", "", `"items"`)
	c.ask(200, "GET /api/v1/snapshots", "", `"current": true`)
	c.ask(200, "GET /api/v1/knowledge?q=idempotency", "", `"results"`)
	c.ask(200, "POST /api/v1/packs", `{"task": "redeem a coupon"}`, "redeem-once")
	c.ask(200, "GET /api/v1/openapi.json", "", "text/x-diff")
	c.ask(409, "GET /api/v1/explain?symbol=redeem", "", "RedemptionController")
	c.ask(404, "GET /api/v1/explain?symbol=nothing", "")
	c.ask(400, "GET /api/v1/symbols?q=a&limit=0", "", "limit")
	c.ask(400, "GET /api/v1/impact", "", "symbol")
	c.ask(404, "GET /api/v1/nothing", "")
	c.ask(405, "DELETE /api/v1/services", "")
}

func TestItFollowsTheWorkspaceAndShowsOnlyIndexedSource(t *testing.T) {
	c := newClient(t, Options{})
	c.ask(404, "GET /api/v1/explain?symbol=Fresh", "")
	for name, content := range map[string]string{
		"coupon-core/src/main/java/Fresh.java": "class Fresh {}", "notes.txt": "private",
		"coupon-core/src/main/resources/application-live.yml": "spring:\n  datasource:\n    password: sunflower\n    username: shop\n",
	} {
		if err := os.WriteFile(filepath.Join(c.dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c.ask(200, "GET /api/v1/explain?symbol=Fresh", "", "Fresh.java")
	c.ask(200, "GET /api/v1/source?file=coupon-core/src/main/java/Fresh.java", "", "class Fresh {}")
	if reply := c.ask(200, "GET /api/v1/source?file=coupon-core/src/main/resources/application-live.yml&from=3&to=4", "", "username: shop"); strings.Contains(reply, "sunflower") {
		t.Error(reply)
	}
	c.ask(404, "GET /api/v1/source?file=notes.txt", "")
	c.ask(404, "GET /api/v1/source?file=../"+filepath.Base(c.dir)+"/pom.xml", "")
}

func TestOtherSitesAreRefused(t *testing.T) {
	c := newClient(t, Options{Hosts: []string{"gate.example"}})
	for _, try := range []struct {
		host, origin string
		status       int
	}{
		{"127.0.0.1:8080", "http://127.0.0.1:8080", 200}, {"[::1]:8080", "", 200}, {"gate.example", "https://gate.example", 200},
		{"other.example:8080", "", 403}, {"localhost:8080", "http://other.example", 403}, {"localhost:8080", "http://localhost:3000", 403}, {"localhost:8080", "null", 403},
	} {
		c.headers = map[string]string{"Host": try.host, "Origin": try.origin}
		c.ask(try.status, "GET /api/v1/me", "")
		c.ask(200, "GET /healthz", "")
	}
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	secret, token := auth.NewToken("reviewer", []string{"merchant"})
	c := newClient(t, Options{Auth: &auth.Authenticator{Tokens: []auth.Token{token}}})
	for _, header := range []string{"", "Bearer ", "Bearer wrong", "Bearer " + token.SHA256, secret} {
		c.headers["Authorization"] = header
		for _, r := range routes() {
			c.ask(401, r.method+" "+prefix+r.path, "")
		}
		c.ask(401, "GET /metrics", "")
		c.ask(200, "GET /healthz", "")
	}
	c.headers["Authorization"] = "bearer " + secret
	c.ask(200, "GET /api/v1/me", "", "reviewer", "merchant")
	c.ask(200, "POST /api/v1/decisions", sample("add-comment"))
	c.ask(200, "GET /api/v1/decisions", "", `"actor": "reviewer"`)
}

func TestLimits(t *testing.T) {
	c := newClient(t, Options{MaxBody: 1 << 20})
	c.ask(413, "POST /api/v1/decisions", strings.Repeat("x", 1<<20+1), "1 MiB")
	c.ask(413, "POST /api/v1/decisions", `{"diff": "`+strings.Repeat("x", 1<<20)+`"}`, "1 MiB")

	limits := limiter{perSecond: 1}
	allowed := 0
	for range 1000 {
		if limits.allow("busy") {
			allowed++
		}
	}
	if allowed < 2 || allowed > 100 || !limits.allow("other") {
		t.Errorf("%d of 1000 were allowed", allowed)
	}
	c.server.limiter.perSecond = 0
	c.server.limiter.byName.Clear()
	c.ask(429, "GET /api/v1/me", "", "RATE_LIMITED")
}
