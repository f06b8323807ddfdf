package api

import (
	"cmp"
	"log/slog"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
)

// observe logs the route and never the query, which may hold source.
func (s *Server) observe(c *gin.Context) {
	start := time.Now()
	c.Next()
	route, status, took := cmp.Or(c.FullPath(), "other"), c.Writer.Status(), time.Since(start)
	s.metrics.observe(route, status, took)
	level := slog.LevelInfo
	attributes := []any{"method", c.Request.Method, "route", route, "status", status, "ms", took.Milliseconds(), "caller", Caller(c.Request.Context()).Name}
	if status >= http.StatusInternalServerError {
		level, attributes = slog.LevelError, append(attributes, "errors", c.Errors.Errors())
	} else if status < http.StatusBadRequest && c.Request.Method == http.MethodGet {
		level = slog.LevelDebug
	}
	s.options.Log.Log(c.Request.Context(), level, "request", attributes...)
}
