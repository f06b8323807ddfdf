// Package api serves a workspace over HTTP. Its handlers hold no logic: each is a call of package app.
package api

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/semaphore"

	"bizguard/decide/report"
	"bizguard/internal/app"
	"bizguard/internal/identity"
	"bizguard/internal/problem"
	"bizguard/web/auth"
)

// The default limits. A busy CI stays well below them.
const (
	DefaultMaxBody = 32 << 20
	DefaultRate    = 500
	DefaultTimeout = 2 * time.Minute
)

// Options configures a Server. Only App is needed.
type Options struct {
	App  *app.App
	Auth *auth.Authenticator
	// Hosts are the names, beside those of loopback, under which the server may be asked. AnyHost lets all pass.
	Hosts   []string
	AnyHost bool
	// MaxBody is in bytes, and Rate in requests a second for one identity, which may save up two seconds' worth.
	MaxBody int64
	Rate    int
	Timeout time.Duration
	Log     *slog.Logger
	// Pages serves every path that the API does not, without authentication.
	Pages http.Handler
}

// Server is the HTTP handler of the API.
type Server struct {
	options Options
	engine  *gin.Engine
	limiter limiter
	metrics *metrics
	// slots bounds the changes that are judged at once, and so the memory.
	slots *semaphore.Weighted
}

// routes lists every operation.
func routes() []route {
	return slices.Concat(decisionRoutes(), approvalRoutes(), recordRoutes(), graphRoutes(), exploreRoutes(), governanceRoutes(), teamRoutes())
}

const prefix = "/api/v1"

// New returns the server.
func New(o Options) *Server {
	o.Auth, o.Log = cmp.Or(o.Auth, &auth.Authenticator{}), cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.MaxBody, o.Rate, o.Timeout = cmp.Or(o.MaxBody, DefaultMaxBody), cmp.Or(o.Rate, DefaultRate), cmp.Or(o.Timeout, DefaultTimeout)
	gin.SetMode(gin.ReleaseMode)
	s := &Server{options: o, engine: gin.New(), limiter: limiter{perSecond: o.Rate}, metrics: newMetrics(), slots: semaphore.NewWeighted(int64(4 * runtime.GOMAXPROCS(0)))}
	s.engine.HandleMethodNotAllowed = true
	s.engine.Use(s.observe, gin.CustomRecoveryWithWriter(nil, func(c *gin.Context, cause any) {
		refuse(c, problem.Problem{Code: "INTERNAL_ERROR", Message: fmt.Sprint("internal error: ", cause)})
	}))
	s.engine.GET("/healthz", func(c *gin.Context) { reply(c, http.StatusOK, health{"ok"}) })
	s.engine.GET("/readyz", s.ready)
	s.engine.Use(s.checkOrigin)
	s.engine.GET("/metrics", s.admit, s.metrics.serve)
	s.engine.GET(prefix+"/openapi.json", s.admit, func(c *gin.Context) { reply(c, http.StatusOK, document(routes())) })
	for _, r := range routes() {
		s.engine.Handle(r.method, prefix+strings.NewReplacer("{", ":", "}", "").Replace(r.path), s.admit, s.serve(r))
	}
	s.engine.NoMethod(func(c *gin.Context) {
		refuse(c, problem.Problem{Code: "METHOD_NOT_ALLOWED", Message: c.Request.Method + " is not served here"})
	})
	s.engine.NoRoute(func(c *gin.Context) {
		if o.Pages == nil || strings.HasPrefix(c.Request.URL.Path, "/api/") {
			refuse(c, problem.Problem{Code: app.CodeNotFound, Message: "there is no such route", Remedy: "See " + prefix + "/openapi.json."})
			return
		}
		c.Status(http.StatusOK)
		o.Pages.ServeHTTP(c.Writer, c.Request)
	})
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.engine.ServeHTTP(w, r) }

// Mount serves another protocol at a path, behind the API's checks and limits. Caller tells it who asks.
func (s *Server) Mount(path string, handler http.Handler) {
	s.engine.Any(path, s.admit, gin.WrapH(handler))
}

type identityKey struct{}

// Caller returns the identity of the request that a context belongs to.
func Caller(ctx context.Context) identity.Identity {
	who, _ := ctx.Value(identityKey{}).(identity.Identity)
	return who
}

func (s *Server) serve(r route) gin.HandlerFunc {
	return func(c *gin.Context) {
		ctx, cancel := context.WithTimeout(c.Request.Context(), s.options.Timeout)
		defer cancel()
		c.Request = c.Request.WithContext(ctx)
		if r.request != nil {
			if err := s.slots.Acquire(ctx, 1); err != nil {
				refuse(c, err)
				return
			}
			defer s.slots.Release(1)
		}
		value, err := r.handle(&call{c, ctx, s.options.App, Caller(ctx)})
		if err != nil {
			refuse(c, err)
			return
		}
		s.metrics.count(r, value)
		reply(c, http.StatusOK, value)
	}
}

func reply(c *gin.Context, status int, value any) {
	c.Header("Content-Type", "application/json; charset=utf-8")
	c.Header("Cache-Control", "no-store")
	c.Status(status)
	if err := report.JSON(c.Writer, value); err != nil {
		_ = c.Error(err)
	}
}

type health struct {
	Status string `json:"status"`
}

// ready needs no credential, and so leaves the cause to the log.
func (s *Server) ready(c *gin.Context) {
	ctx, cancel := context.WithTimeout(c.Request.Context(), 5*time.Second)
	defer cancel()
	if err := s.options.App.Ready(ctx); err != nil {
		_ = c.Error(err)
		refuse(c, problem.Problem{Code: "UNAVAILABLE", Message: "not ready"})
		return
	}
	reply(c, http.StatusOK, health{"ready"})
}
