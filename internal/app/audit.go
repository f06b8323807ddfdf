package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"bizguard/decide/approval"
	"bizguard/decide/evidence"
	"bizguard/internal/journal"
)

// Audit says whether the journal is sound, and lists its newest entries.
type Audit struct {
	// Head is the last sound entry.
	Head journal.Head `json:"head"`
	// Broken says where the chain fails, if it does.
	Broken       string            `json:"broken,omitempty"`
	Entries      []AuditEntry      `json:"entries"`
	StaleWaivers []approval.Waiver `json:"stale_waivers"`
}

// AuditEntry is an entry of the journal in a line.
type AuditEntry struct {
	Seq     int64     `json:"seq"`
	Time    time.Time `json:"time"`
	Kind    string    `json:"kind"`
	Subject string    `json:"subject"`
	Actor   string    `json:"actor"`
	Summary string    `json:"summary"`
	Hash    string    `json:"hash"`
}

// AuditRequest selects the entries to list. The whole chain is verified all the same.
type AuditRequest struct {
	Kind   string
	Before int64
	Limit  int
	// Anchor, if set, is a head that was kept elsewhere. The chain must hold it.
	Anchor string
}

// Audit verifies the journal.
func (a *App) Audit(ctx context.Context, r AuditRequest) (Audit, error) {
	if r.Anchor = strings.TrimPrefix(strings.ToLower(strings.Trim(r.Anchor, ". \r\n")), "sha256:"); r.Anchor != "" && (len(r.Anchor) != 64 || strings.Trim(r.Anchor, "0123456789abcdef") != "") {
		return Audit{}, invalidRequest("an anchor is a whole hash of 64 digits, as an earlier audit printed it")
	}
	query := url.Values{"kind": {r.Kind}, "cursor": {strconv.FormatInt(r.Before, 10)}, "limit": {strconv.Itoa(r.Limit)}, "anchor": {r.Anchor}}
	return onServer(ctx, a, http.MethodGet, "/audit?"+query.Encode(), nil, func() (Audit, error) {
		audit := Audit{Entries: []AuditEntry{}, StaleWaivers: []approval.Waiver{}}
		if err := a.verify(ctx, r.Anchor, &audit); err != nil {
			return audit, err
		}
		filter := journal.Filter{Before: r.Before, Limit: r.Limit, NewestFirst: true}
		if r.Kind != "" {
			filter.Kinds = []string{r.Kind}
		}
		entries, err := a.entries(ctx, filter)
		for _, e := range entries {
			audit.Entries = append(audit.Entries, AuditEntry{e.Seq, e.Time, e.Kind, e.Subject, e.Actor, gist(e), e.Hash})
		}
		if err != nil || audit.Broken != "" {
			return audit, err
		}
		waivers, err := a.allWaivers(ctx)
		audit.StaleWaivers = slices.DeleteFunc(waivers, func(w approval.Waiver) bool { return w.Status != approval.Stale })
		return audit, err
	})
}

func (a *App) verify(ctx context.Context, anchor string, audit *Audit) error {
	j, err := a.Journal()
	if err != nil {
		return err
	}
	audit.Head, err = j.Verify(ctx)
	if broken, ok := errors.AsType[journal.Broken](err); ok {
		audit.Broken = broken.Error()
		return nil
	}
	if err != nil || anchor == "" {
		return err
	}
	audit.Broken = "no entry has the hash " + anchor + ": the journal was cut short or rewritten"
	return a.walkBack(ctx, journal.Filter{}, func(e journal.Entry) (bool, error) {
		if strings.TrimPrefix(e.Hash, "sha256:") == anchor {
			audit.Broken = ""
		}
		return audit.Broken != "", nil
	})
}

// gist is empty for the kinds that other commands list.
func gist(e journal.Entry) string {
	switch e.Kind {
	case DecisionKind:
		d := decoded[decisionBody](e).Decision
		return fmt.Sprint(d.Decision, ": ", d.Summary)
	case approvalKind, changeKind:
		event := decoded[approval.Event](e)
		return strings.TrimSpace(strings.Join(slices.Concat([]string{string(event.Action)}, event.Owners, strings.Fields(event.To), []string{event.Note}), " "))
	case waiverKind:
		w := decoded[approval.Waiver](e)
		return w.Rule + ": " + w.Reason
	case revocationKind:
		return "waiver " + string(e.Body)
	case testsKind:
		var results []string
		for _, r := range decoded[[]evidence.Result](e) {
			results = append(results, fmt.Sprint(r.Test, " ", r.Outcome))
		}
		return strings.Join(results, ", ")
	}
	return ""
}

// decoded gives what it can, since an audit lists damaged entries too.
func decoded[T any](e journal.Entry) (body T) {
	_ = json.Unmarshal(e.Body, &body)
	return body
}
