package api

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"bizguard/decide"
	"bizguard/policy"
)

// metrics writes Prometheus's text format itself, because the client library would slow every start of the hook.
// Its labels are routes, statuses and verdicts, never a caller's text.
type metrics struct {
	mutex     sync.Mutex
	requests  map[string]*histogram
	decisions map[policy.Verdict]int
}

// bounds are in seconds. The last bucket counts every request.
var bounds = [...]float64{0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, math.Inf(1)}

type histogram struct {
	buckets [len(bounds)]int
	sum     float64
}

func newMetrics() *metrics {
	return &metrics{requests: map[string]*histogram{}, decisions: map[policy.Verdict]int{}}
}

func (m *metrics) count(r route, reply any) {
	if d, ok := reply.(decide.Decision); ok && r.method == http.MethodPost {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		m.decisions[d.Decision]++
	}
}

func (m *metrics) observe(route string, status int, took time.Duration) {
	labels := fmt.Sprintf(`route=%q,status="%d"`, route, status)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.requests[labels] == nil {
		m.requests[labels] = &histogram{}
	}
	h := m.requests[labels]
	h.sum += took.Seconds()
	for i, bound := range bounds {
		if took.Seconds() <= bound {
			h.buckets[i]++
		}
	}
}

func (m *metrics) serve(c *gin.Context) {
	c.Data(http.StatusOK, "text/plain; version=0.0.4; charset=utf-8", m.text())
}

func (m *metrics) text() []byte {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var text bytes.Buffer
	text.WriteString("# HELP bizguard_decisions_total Decisions made.\n# TYPE bizguard_decisions_total counter\n")
	for _, verdict := range slices.Sorted(maps.Keys(m.decisions)) {
		fmt.Fprintf(&text, "bizguard_decisions_total{decision=%q} %d\n", verdict, m.decisions[verdict])
	}
	text.WriteString("# HELP bizguard_request_seconds Time to answer a request.\n# TYPE bizguard_request_seconds histogram\n")
	for _, labels := range slices.Sorted(maps.Keys(m.requests)) {
		h := m.requests[labels]
		for i, bound := range bounds {
			fmt.Fprintf(&text, "bizguard_request_seconds_bucket{%s,le=\"%g\"} %d\n", labels, bound, h.buckets[i])
		}
		fmt.Fprintf(&text, "bizguard_request_seconds_sum{%s} %g\nbizguard_request_seconds_count{%[1]s} %[3]d\n", labels, h.sum, h.buckets[len(bounds)-1])
	}
	return text.Bytes()
}
