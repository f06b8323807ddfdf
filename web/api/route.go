package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strconv"

	"github.com/gin-gonic/gin"

	"bizguard/internal/app"
	"bizguard/internal/identity"
	"bizguard/internal/problem"
)

// A route is one operation below /api/v1. The OpenAPI document is made from these values.
type route struct {
	// path has its variables as {name}.
	method, path, summary string
	params                []param
	// request is nil for an operation without a body.
	request, reply reflect.Type
	// takesDiff lets the body be a raw diff too.
	takesDiff bool
	handle    func(*call) (any, error)
}

// A param is a query parameter.
type param struct{ name, doc string }

var paging = []param{{"limit", "How many items to give: 50 unless told, 1000 at most."}, {"cursor", "The next of the page before."}}

func get[Reply any](path, summary string, handle func(*call) (Reply, error), params ...param) route {
	return route{method: http.MethodGet, path: path, summary: summary, params: params, reply: reflect.TypeFor[Reply](),
		handle: func(c *call) (any, error) { return handle(c) }}
}

func remove[Reply any](path, summary string, handle func(*call) (Reply, error)) route {
	r := get(path, summary, handle)
	r.method = http.MethodDelete
	return r
}

// post takes a JSON body. A Request that embeds diffBody may also come as a raw diff.
func post[Request, Reply any](path, summary string, handle func(*call, Request) (Reply, error), params ...param) route {
	_, takesDiff := any(new(Request)).(interface{ setDiff([]byte) })
	return route{method: http.MethodPost, path: path, summary: summary, params: params, takesDiff: takesDiff,
		request: reflect.TypeFor[Request](), reply: reflect.TypeFor[Reply](),
		handle: func(c *call) (any, error) {
			var request Request
			if err := c.decode(&request); err != nil {
				return nil, err
			}
			return handle(c, request)
		}}
}

// diffBody is the part of a request that holds a diff.
type diffBody struct {
	Diff string `json:"diff" jsonschema:"A unified diff against the server's workspace."`
}

func (b *diffBody) setDiff(raw []byte) { b.Diff = string(raw) }

// A call is one authenticated request.
type call struct {
	*gin.Context
	ctx context.Context
	app *app.App
	who identity.Identity
}

func (c *call) decode(into any) error {
	if raw, ok := into.(interface{ setDiff([]byte) }); ok && c.ContentType() != gin.MIMEJSON {
		body, err := io.ReadAll(c.Request.Body)
		raw.setDiff(body)
		return err
	}
	decoder := json.NewDecoder(c.Request.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return errors.Join(invalid("the body is not the expected JSON: %v", err), err)
	}
	return nil
}

func invalid(format string, args ...any) problem.Problem {
	return problem.Problem{Code: "INVALID_REQUEST", Message: fmt.Sprintf(format, args...)}
}

// required returns a query parameter that must be there.
func (c *call) required(name string) (string, error) {
	if c.Query(name) == "" {
		return "", invalid("the parameter %s is required", name)
	}
	return c.Query(name), nil
}

// number returns a query parameter that lies in a range, or the fallback if there is none.
func (c *call) number(name string, fallback, least, most int) (int, error) {
	if c.Query(name) == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(c.Query(name))
	if err != nil || n < least || n > most {
		return 0, invalid("%s must be a whole number from %d to %d", name, least, most)
	}
	return n, nil
}

// A page is a run of a list. Next, if set, is the cursor of the run after it.
type page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
	// Total counts the whole list, where that is known.
	Total int `json:"total,omitempty"`
}

func (c *call) window() (cursor, limit int, err error) {
	if limit, err = c.number("limit", 50, 1, 1000); err == nil {
		cursor, err = c.number("cursor", 0, 0, 1<<31-1)
	}
	return cursor, limit, err
}

// paged cuts the requested page out of a whole list.
func paged[T any](c *call, all []T) (page[T], error) {
	start, limit, err := c.window()
	end := min(start+limit, len(all))
	p := page[T]{Items: append([]T{}, all[min(start, end):end]...), Total: len(all)}
	if end < len(all) {
		p.Next = strconv.Itoa(end)
	}
	return p, err
}
