// Package announce tells a webhook of acts on changes, and shows decisions on GitHub's pull requests.
package announce

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/policy"
)

// Listeners are those that are configured. Either may be nil.
type Listeners struct {
	Webhook *Webhook
	GitHub  *GitHub
}

// FromEnvironment returns the listeners that the environment names.
func FromEnvironment() (l Listeners) {
	if address := os.Getenv("BIZGUARD_WEBHOOK_URL"); address != "" {
		l.Webhook = &Webhook{address, os.Getenv("BIZGUARD_WEBHOOK_SECRET")}
	}
	if token := os.Getenv("BIZGUARD_GITHUB_TOKEN"); token != "" {
		l.GitHub = NewGitHub(token)
	}
	return l
}

// News is an act on a change.
type News struct {
	// Event is approval.ACTION, waiver.grant, waiver.revoke or tests.record.
	Event    string            `json:"event"`
	Actor    string            `json:"actor"`
	Approval *approval.Request `json:"approval,omitempty"`
	Waiver   *approval.Waiver  `json:"waiver,omitempty"`
	Origin   *approval.Origin  `json:"origin,omitempty"`
}

// Webhook is an address that news is posted to. With a Secret, each body is signed.
type Webhook struct{ URL, Secret string }

// Send posts news with how its change now stands.
func (w Webhook) Send(ctx context.Context, news News, d decide.Decision) error {
	// Chat tools show this field, and read these three characters as markup.
	text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(
		fmt.Sprintf("%s by %s on the change %s. It is %s: %s", news.Event, cmp.Or(news.Actor, "its author"), decide.Short(d.ChangeID), d.Decision, d.Summary))
	body, err := json.Marshal(struct {
		News
		Text        string         `json:"text"`
		Decision    policy.Verdict `json:"decision"`
		ChangeID    string         `json:"change_id"`
		Fingerprint string         `json:"fingerprint"`
	}{news, text, d.Decision, d.ChangeID, d.Fingerprint})
	if err != nil {
		return err
	}
	header := http.Header{}
	if w.Secret != "" {
		mac := hmac.New(sha256.New, []byte(w.Secret))
		mac.Write(body)
		header.Set("X-BizGuard-Signature", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	}
	for attempt := 1; ; attempt++ {
		if _, err = send(ctx, http.MethodPost, w.URL, header, body); err == nil || attempt == 3 || ctx.Err() != nil {
			return err
		}
		time.Sleep(time.Duration(attempt) * 200 * time.Millisecond)
	}
}

const maxAnswer = 32 << 20

// send follows no redirect, and keeps the address, which may hold a secret, out of its errors.
func send(ctx context.Context, method, address string, header http.Header, body []byte) (answer []byte, err error) {
	defer func() {
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err
		}
	}()
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{Timeout: 10 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, errors.New("the answer was " + response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxAnswer))
}
