package looptest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"bizguard/decide"
	"bizguard/decide/announce"
	"bizguard/decide/approval"
	"bizguard/decide/report"
	"bizguard/internal/app"
	"bizguard/internal/testkit"
)

type comment struct {
	ID   int               `json:"id"`
	Body string            `json:"body"`
	User map[string]string `json:"user"`
}

// host stands in for GitHub's REST API as an app's token sees it, and for a webhook. Calls come one at a time.
type host struct {
	comments []comment
	statuses map[string]string
	events   []string
}

func (h *host) handler(head string) http.Handler {
	mux := http.NewServeMux()
	on := func(pattern string, serve func(r *http.Request, in map[string]string) (int, any)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var in map[string]string
			_ = json.NewDecoder(r.Body).Decode(&in)
			status, out := http.StatusUnauthorized, any(nil)
			if utf8.RuneCountInString(in["description"]) > 140 || utf8.RuneCountInString(in["body"]) > 65536 {
				status = http.StatusUnprocessableEntity
			} else if r.Header.Get("Authorization") == "Bearer app-token" {
				status, out = serve(r, in)
			}
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(out)
		})
	}
	on("GET /user", func(*http.Request, map[string]string) (int, any) { return http.StatusForbidden, nil })
	on("GET /repos/shop/coupons/pulls/7", func(*http.Request, map[string]string) (int, any) {
		return http.StatusOK, map[string]any{"head": map[string]string{"sha": head}}
	})
	on("POST /repos/shop/coupons/statuses/"+head, func(_ *http.Request, in map[string]string) (int, any) {
		h.statuses[in["context"]] = in["state"]
		return http.StatusCreated, in
	})
	on("GET /repos/shop/coupons/issues/7/comments", func(*http.Request, map[string]string) (int, any) { return http.StatusOK, h.comments })
	on("POST /repos/shop/coupons/issues/7/comments", func(_ *http.Request, in map[string]string) (int, any) {
		h.comments = append(h.comments, comment{len(h.comments), in["body"], map[string]string{"login": "bizguard[bot]", "type": "Bot"}})
		return http.StatusCreated, in
	})
	on("PATCH /repos/shop/coupons/issues/comments/{id}", func(r *http.Request, in map[string]string) (int, any) {
		h.comments[r.PathValue("id")[0]-'0'].Body = in["body"]
		return http.StatusOK, in
	})
	mux.HandleFunc("POST /hook", func(_ http.ResponseWriter, r *http.Request) {
		body, mac, news := testkit.Must(io.ReadAll(r.Body)), hmac.New(sha256.New, []byte("shared")), announce.News{}
		if mac.Write(body); json.Unmarshal(body, &news) == nil && r.Header.Get("X-BizGuard-Signature") == fmt.Sprintf("sha256=%x", mac.Sum(nil)) {
			h.events = append(h.events, news.Event)
		}
	})
	return mux
}

func TestAPullRequestHasOneCommentAndOneStatus(t *testing.T) {
	origin := approval.Origin{Repository: "shop/coupons", PullRequest: 7, Commit: strings.Repeat("ab", 20), Authors: []string{"@Author"}}
	h := &host{statuses: map[string]string{}, comments: []comment{{0, report.Mark + " planted", map[string]string{"login": "author", "type": "User"}}}}
	server := httptest.NewServer(h.handler(origin.Commit))
	defer server.Close()
	w := newWorld(t, app.Options{Listeners: announce.Listeners{
		GitHub: &announce.GitHub{API: server.URL, Token: "app-token"}, Webhook: &announce.Webhook{URL: server.URL + "/hook", Secret: "shared"}}})
	shows := func(verdict, state string) {
		t.Helper()
		w.same("comments and statuses", []any{len(h.comments), h.statuses}, []any{2, map[string]string{"bizguard": state}})
		w.same(h.comments[1].Body, strings.Contains(h.comments[1].Body, "BizGuard: "+verdict+"\n"), true)
	}
	var d decide.Decision
	body := map[string]any{"diff": string(sample("rename-status-field")), "origin": origin}
	w.same("an agent's origin", w.call("agent", http.MethodPost, "/decisions", body, &d), forbidden)
	w.same("CI's", w.call("ci", http.MethodPost, "/decisions", body, &d), "")
	shows("REQUIRE_APPROVAL", "pending")
	w.same("the pull request's author", w.act("author", d, approval.Approve), forbidden)
	w.approveAll(d)
	shows("ALLOW_WITH_TESTS", "pending")
	w.same("tests", w.report("ci", d, ""), "")
	shows("ALLOW", "success")
	w.same("events", h.events[len(h.events)-2:], []string{"approval.approve", "tests.record"})
}
