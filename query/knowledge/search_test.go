package knowledge

import (
	"context"
	"errors"
	"hash/fnv"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"bizguard/query/knowledge/vectors"
)

// wordModel gives each word a dimension, and knows one pair of synonyms.
type wordModel struct {
	read []string
	err  error
}

func (*wordModel) Name() string { return "words" }
func (*wordModel) ID() string   { return "words" }
func (*wordModel) Close() error { return nil }

func (m *wordModel) Embed(_ context.Context, texts []string) (embedded [][]float32, err error) {
	for _, text := range texts {
		vector := make([]float32, 4096)
		words := strings.Fields(strings.ReplaceAll(text, "voucher", "coupon"))
		for _, word := range words {
			h := fnv.New32()
			h.Write([]byte(word))
			vector[h.Sum32()%4096] = float32(1 / math.Sqrt(float64(len(words))))
		}
		embedded, m.read = append(embedded, vector), append(m.read, text)
	}
	return embedded, m.err
}

var notes = map[string]string{
	"once":   "coupon redeemed once",
	"ledger": "---\nsymbols: [Ledger.save]\n---\nledger rows never change",
	"outbox": "---\nrules: [together]\n---\noutbox rows never change",
}

func newHub(t *testing.T, model *wordModel) *Hub {
	return &Hub{Model: model, Store: vectors.Embedded(t.TempDir())}
}

func search(t *testing.T, hub *Hub, corpus *Corpus, request Request) (Answer, string) {
	t.Helper()
	answer, err := hub.Search(t.Context(), corpus, request)
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, result := range answer.Results {
		ids = append(ids, result.ID)
	}
	return answer, strings.Join(ids, " ")
}

func TestRanking(t *testing.T) {
	near := func(name string, steps int) func(string) (int, bool) {
		return func(link string) (int, bool) { return steps, link == name }
	}
	hub, corpus := newHub(t, &wordModel{}), load(t, notes)
	for _, c := range []struct {
		request Request
		want    string
	}{
		{Request{Text: "voucher"}, "once"},
		{Request{Text: "voucher", Mode: Lexical}, ""},
		{Request{Text: "redeeming"}, "once"},
		{Request{Text: "sourdough bread"}, ""},
		{Request{Text: "what is the ?"}, ""},
		{Request{Text: "rows", Distance: near("together", 2)}, "outbox ledger"},
		{Request{Text: "rows", Distance: near("Ledger.save", 2), Limit: 1}, "ledger"},
		{Request{Text: "sourdough", Distance: near("together", 2)}, ""},
		{Request{Text: "sourdough", Distance: near("together", 0)}, "outbox"},
	} {
		if answer, got := search(t, hub, corpus, c.request); got != c.want || answer.Status != Complete {
			t.Errorf("%+v: %q (%s), want %q", c.request, got, answer.Reason, c.want)
		}
	}
}

func TestUnreadableDocumentsLeaveNoTrace(t *testing.T) {
	more := maps.Clone(notes)
	more["breach"] = "---\nroles: security\nsymbols: [Ledger.save]\n---\n" + strings.Repeat("# coupon\ncoupon breach of ledger rows\n", 40)
	more["broken"] = "---\nroles: [security\n---\ncoupon breach"
	without, with := load(t, notes), load(t, more)
	for _, mode := range []Mode{Hybrid, Lexical, Vector} {
		for _, indexed := range []bool{false, true} {
			model := &wordModel{}
			hub := newHub(t, model)
			if indexed {
				if _, got := search(t, hub, with, Request{Text: "breach", Filter: Filter{Roles: []string{"security"}}, Limit: 1}); got != "breach" {
					t.Fatalf("its reader found %q", got)
				}
			}
			for _, text := range []string{"coupon", "ledger rows", "coupon breach", "breach"} {
				request := Request{Text: text, Mode: mode, Distance: func(string) (int, bool) { return 1, true }}
				got, _ := search(t, hub, with, request)
				if want, _ := search(t, newHub(t, &wordModel{}), without, request); !reflect.DeepEqual(got, want) {
					t.Errorf("%s %q: %+v, want %+v", mode, text, got, want)
				}
			}
			if !indexed && slices.ContainsFunc(model.read, func(text string) bool { return strings.Contains(text, "breach of") }) {
				t.Error("the model was sent a document that the caller may not read")
			}
		}
	}
}

func TestDegradedAnswersAreLexical(t *testing.T) {
	impatient := newHub(t, &wordModel{})
	impatient.Patience = time.Nanosecond
	many := maps.Clone(notes)
	for i := range batchSize {
		many[strings.Repeat("x", i+1)] = "filler"
	}
	for reason, hub := range map[string]*Hub{"none": {Missing: errors.New("none")}, "down": newHub(t, &wordModel{err: errors.New("down")}), "not embedded yet": impatient} {
		answer, got := search(t, hub, load(t, many), Request{Text: "coupon"})
		if got != "once" || answer.Status != Degraded || answer.Mode != Lexical || !strings.Contains(answer.Reason, reason) {
			t.Errorf("%s: %+v", reason, answer)
		}
	}
	if answer, _ := search(t, impatient, load(t, many), Request{Text: "coupon"}); answer.Status != Complete {
		t.Errorf("the second search did not finish the work: %s", answer.Reason)
	}
}

func TestOnlyEditsAreEmbeddedAgain(t *testing.T) {
	model := &wordModel{}
	hub := newHub(t, model)
	search(t, hub, load(t, notes), Request{Text: "coupon"})
	model.read = nil
	edited := load(t, map[string]string{"once": notes["once"], "ledger": "new text"})
	if err := hub.Index(t.Context(), edited, nil); err != nil {
		t.Fatal(err)
	}
	held, _ := hub.Store.IDs(t.Context(), model.ID())
	if !slices.Equal(model.read, []string{"ledger\nnew text"}) || len(held) != 2+len(background()) {
		t.Errorf("embedded %q, holds %d", model.read, len(held))
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	for _, request := range []Request{{Text: " "}, {Text: strings.Repeat("a ", MaxQuerySize)}, {Text: "a", Limit: -1}, {Text: "a", Mode: "fuzzy"}} {
		if _, err := new(Hub).Search(t.Context(), &Corpus{}, request); err == nil {
			t.Errorf("%.20q %d %s", request.Text, request.Limit, request.Mode)
		}
	}
}
