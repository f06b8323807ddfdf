package ui

import (
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
)

func TestPages(t *testing.T) {
	built := fstest.MapFS{"dist/index.html": {Data: []byte("the page")}, "dist/app.js": {Data: []byte("the script")}}
	for _, c := range []struct {
		files      fstest.MapFS
		path, want string
	}{
		{built, "/", "the page"},
		{built, "/decisions/0a1b", "the page"},
		{built, "/app.js", "the script"},
		{built, "/missing.js", "404"},
		{fstest.MapFS{}, "/", "make build"},
	} {
		reply := httptest.NewRecorder()
		pages{c.files}.ServeHTTP(reply, httptest.NewRequest("GET", c.path, nil))
		if !strings.Contains(reply.Body.String(), c.want) || reply.Header().Get("Content-Security-Policy") != policy {
			t.Errorf("%s: want %q under the policy, got %v %s", c.path, c.want, reply.Header(), reply.Body)
		}
	}
}
