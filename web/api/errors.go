package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/gin-gonic/gin"

	"bizguard/internal/app"
	"bizguard/internal/problem"
	"bizguard/internal/team"
	"bizguard/query"
	"bizguard/web/auth"
)

// errorReply is the one shape of every error.
type errorReply struct {
	Error problem.Problem `json:"error"`
}

// statuses gives the status of each problem that is not a plain 400.
var statuses = map[string]int{
	"UNAUTHENTICATED":       http.StatusUnauthorized,
	"FORBIDDEN":             http.StatusForbidden,
	app.CodeNotFound:        http.StatusNotFound,
	query.CodeUnknownName:   http.StatusNotFound,
	"METHOD_NOT_ALLOWED":    http.StatusMethodNotAllowed,
	query.CodeAmbiguousName: http.StatusConflict,
	team.CodeSourcesMissing: http.StatusConflict,
	team.CodeSharedTaken:    http.StatusConflict,
	team.CodeNotPublished:   http.StatusNotFound,
	"CONFLICT":              http.StatusConflict,
	"TOO_LARGE":             http.StatusRequestEntityTooLarge,
	"RATE_LIMITED":          http.StatusTooManyRequests,
	"INTERNAL_ERROR":        http.StatusInternalServerError,
	"UNAVAILABLE":           http.StatusServiceUnavailable,
	"TIMED_OUT":             http.StatusServiceUnavailable,
}

func problemOf(err error) problem.Problem {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return problem.Problem{Code: "TOO_LARGE", Message: fmt.Sprintf("the body is over the limit of %d MiB", tooLarge.Limit>>20)}
	}
	if p, ok := errors.AsType[problem.Problem](err); ok {
		return p
	}
	if list, ok := errors.AsType[problem.List](err); ok && len(list) > 0 {
		return list[0]
	}
	switch {
	case errors.Is(err, auth.ErrRefused):
		return problem.Problem{Code: "UNAUTHENTICATED", Message: err.Error(), Remedy: "Send the header Authorization: Bearer TOKEN."}
	case errors.Is(err, context.DeadlineExceeded):
		return problem.Problem{Code: "TIMED_OUT", Message: "the request took longer than the server's limit"}
	}
	return problem.Problem{Code: "UNAVAILABLE", Message: err.Error(), Remedy: "Try again."}
}

func refuse(c *gin.Context, err error) {
	p := problemOf(err)
	status, ok := statuses[p.Code]
	if !ok {
		status = http.StatusBadRequest
	}
	switch status {
	case http.StatusUnauthorized:
		c.Header("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		c.Header("Retry-After", "1")
	}
	_ = c.Error(err)
	c.Abort()
	reply(c, status, errorReply{p})
}
