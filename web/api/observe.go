package api

import (
	"cmp"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"bizguard/decide"
)

type metrics struct {
	registry  *prometheus.Registry
	requests  *prometheus.HistogramVec
	decisions *prometheus.CounterVec
}

func newMetrics() *metrics {
	m := &metrics{prometheus.NewRegistry(),
		prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "bizguard_request_seconds", Help: "Time to answer a request."}, []string{"route", "status"}),
		prometheus.NewCounterVec(prometheus.CounterOpts{Name: "bizguard_decisions_total", Help: "Decisions made."}, []string{"decision"})}
	m.registry.MustRegister(m.requests, m.decisions, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func (m *metrics) count(r route, reply any) {
	if d, ok := reply.(decide.Decision); ok && r.method == http.MethodPost {
		m.decisions.WithLabelValues(string(d.Decision)).Inc()
	}
}

// observe logs the route and never the query, which may hold source.
func (s *Server) observe(c *gin.Context) {
	start := time.Now()
	c.Next()
	route, status, took := cmp.Or(c.FullPath(), "other"), c.Writer.Status(), time.Since(start)
	s.metrics.requests.WithLabelValues(route, strconv.Itoa(status)).Observe(took.Seconds())
	level := slog.LevelInfo
	attributes := []any{"method", c.Request.Method, "route", route, "status", status, "ms", took.Milliseconds(), "caller", Caller(c.Request.Context()).Name}
	if status >= http.StatusInternalServerError {
		level, attributes = slog.LevelError, append(attributes, "errors", c.Errors.Errors())
	} else if status < http.StatusBadRequest && c.Request.Method == http.MethodGet {
		level = slog.LevelDebug
	}
	s.options.Log.Log(c.Request.Context(), level, "request", attributes...)
}
