package api

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"
	"golang.org/x/time/rate"

	"bizguard/internal/problem"
)

// IsLoopback reports whether a host name or address can only mean this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// checkOrigin keeps out pages of other sites, also those that have their own name resolve to this server.
func (s *Server) checkOrigin(c *gin.Context) {
	c.Header("X-Content-Type-Options", "nosniff")
	listed := func(host string) bool {
		return slices.ContainsFunc(s.options.Hosts, func(name string) bool { return strings.EqualFold(name, host) })
	}
	if host := (&url.URL{Host: c.Request.Host}).Hostname(); !s.options.AnyHost && !IsLoopback(host) && !listed(host) {
		refuse(c, problem.Problem{Code: "FORBIDDEN", Message: fmt.Sprintf("the server does not answer to the name %q", host), Remedy: "Start it with --allow-host."})
		return
	}
	if header := c.GetHeader("Origin"); header != "" {
		if origin, err := url.Parse(header); err != nil || !strings.EqualFold(origin.Host, c.Request.Host) && !listed(origin.Hostname()) {
			refuse(c, problem.Problem{Code: "FORBIDDEN", Message: "requests from other sites are refused"})
		}
	}
}

// admit authenticates a request and holds it to the limits.
func (s *Server) admit(c *gin.Context) {
	who, err := s.options.Auth.Identify(c.Request.Context(), c.GetHeader("Authorization"))
	// Refused callers share the allowance of the empty name, and so never use up anyone else's.
	if !s.limiter.allow(who.Name) {
		err = problem.Problem{Code: "RATE_LIMITED", Message: fmt.Sprintf("more than %d requests a second", s.options.Rate)}
	}
	if err == nil && c.Request.ContentLength > s.options.MaxBody {
		err = &http.MaxBytesError{Limit: s.options.MaxBody}
	}
	if err != nil {
		refuse(c, err)
		return
	}
	c.Request = c.Request.WithContext(context.WithValue(c.Request.Context(), identityKey{}, who))
	c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, s.options.MaxBody)
}

type limiter struct {
	perSecond int
	byName    sync.Map
}

func (l *limiter) allow(name string) bool {
	bucket, _ := l.byName.LoadOrStore(name, rate.NewLimiter(rate.Limit(l.perSecond), 2*l.perSecond))
	return bucket.(*rate.Limiter).Allow()
}
