// Package ui serves the web view, which `make build` bundles from src into dist. The view itself uses only the public API.
package ui

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"time"
)

//go:embed all:dist
var bundled embed.FS

// policy lets a page load only this server's files, and lets no script turn text into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

const unbundled = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark"><title>BizGuard</title>
<h1>This build has no web view</h1>
<p>Install Node.js 20 or later, run <code>make build</code> in BizGuard's source, and start <code>bin/bizguard</code>.
<p>The <a href="/api/v1/openapi.json">API</a> works without it.
`

// Handler serves the view's files, and its one page at every other address without an extension.
func Handler() http.Handler { return pages{bundled} }

type pages struct{ files fs.FS }

func (p pages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Referrer-Policy", "no-referrer")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		http.NotFound(w, r)
		return
	}
	name := path.Clean("/" + r.URL.Path)
	if path.Ext(name) == "" {
		name = "/index.html"
	}
	content, err := fs.ReadFile(p.files, "dist"+name)
	if err != nil && name != "/index.html" {
		http.NotFound(w, r)
		return
	} else if err != nil {
		content = []byte(unbundled)
	}
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
