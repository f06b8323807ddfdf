// Package openapi reads OpenAPI 2 and 3 descriptions, in YAML or JSON. A $ref may point anywhere in
// any file, so the Reader only keeps each file's tree, less its prose, and Open makes sense of them.
//
// Not read: security schemes, callbacks, webhooks, response headers, and references to other hosts.
package openapi

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/yamlnode"
	"bizguard/internal/problem"
)

// Format names the documents of Reader.
const Format = "openapi"

// Reader makes a *Document of a description or of a piece of one. It knows pieces only by their
// looks, so it belongs after the other readers of YAML.
var Reader = facts.Reader{Format: Format, Wants: wants, Claims: claims, Read: read}

// Document is one file of a description.
type Document struct {
	// Version is the OpenAPI version, and empty for a piece that another file refers to.
	Version string         `json:"version,omitempty"`
	Root    *yamlnode.Node `json:"root,omitempty"`
}

func wants(file string) bool {
	switch path.Base(file) {
	case "package.json", "package-lock.json", "pnpm-lock.yaml", "tsconfig.json":
		return false
	}
	return yamlnode.Named(file) || strings.HasSuffix(file, ".json")
}

var (
	versionLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(openapi|swagger)["']?\s*:\s*["']?[23]\.\d`)
	})
	schemaLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\$ref["']?\s*:|responses["']?\s*:|type["']?\s*:\s*["']?(object|array)\b|enum["']?\s*:|schema["']?\s*:\s*\{?\s*["']?type)`)
	})
)

// anyAt tries the pattern only where one of the words starts, which is far cheaper than a search.
func anyAt(text []byte, pattern *regexp.Regexp, words ...string) bool {
	for _, word := range words {
		for rest := text; ; rest = rest[len(word):] {
			at := bytes.Index(rest, []byte(word))
			if at < 0 {
				break
			}
			if rest = rest[at:]; pattern.Match(rest[:min(len(rest), 80)]) {
				return true
			}
		}
	}
	return false
}

func hasVersion(text []byte) bool { return anyAt(text, versionLine(), "openapi", "swagger") }

func claims(_ string, text []byte) bool {
	return hasVersion(text) || !yamlnode.HasKey(text, "apiVersion") && anyAt(text, schemaLine(), "$ref", "responses", "type", "enum", "schema")
}

func read(file string, text []byte) (any, []problem.Problem) {
	document := &Document{}
	var problems []problem.Problem
	if yamlnode.Named(file) {
		var roots []*yamlnode.Node
		if roots, problems = yamlnode.Parse(file, text); len(roots) > 0 {
			document.Root = roots[0]
		}
	} else {
		document.Root, problems = yamlnode.ParseJSON(file, text)
	}
	if line := tooDeep(document.Root); line > 0 {
		return &Document{}, []problem.Problem{{Code: "LIMIT_EXCEEDED", File: file, Line: line,
			Message: fmt.Sprintf("schemas extend each other by allOf more than %d deep", maxInheritance)}}
	}
	if !hasVersion(text) {
		// It may be no piece of a description at all. If it is one, the $ref to it is reported.
		problems = nil
	}
	document.Root = withoutProse(document.Root, false)
	if document.Root.Get("info") != nil || document.Root.Get("paths") != nil {
		document.Version = document.Root.Get("openapi").Text() + document.Root.Get("swagger").Text()
	}
	return document, problems
}

// maxInheritance bounds a chain of allOf, each link of which holds the fields of all before it.
const maxInheritance = 200

// tooDeep returns the line of a schema that is past maxInheritance, or 0.
func tooDeep(root *yamlnode.Node) int {
	holder := cmp.Or(root.Get("components").Get("schemas"), root.Get("definitions"), &yamlnode.Node{})
	schemas, heights := map[string]*yamlnode.Node{}, map[string]int{}
	for _, field := range holder.Fields {
		schemas[field.Key] = field.Value
	}
	var height func(name string) int
	height = func(name string) int {
		if _, known := heights[name]; !known {
			heights[name] = 0
			for _, part := range cmp.Or(schemas[name].Get("allOf"), &yamlnode.Node{}).Items {
				heights[name] = max(heights[name], 1+height(path.Base(part.Get("$ref").Text())))
			}
		}
		return heights[name]
	}
	for _, field := range holder.Fields {
		if height(field.Key) > maxInheritance {
			return field.Line
		}
	}
	return 0
}

// withoutProse copies a tree without descriptions and examples. Where the keys are names, all stay.
func withoutProse(node *yamlnode.Node, named bool) *yamlnode.Node {
	if node == nil || node.Kind == yamlnode.Scalar {
		return node
	}
	copied := &yamlnode.Node{Kind: node.Kind, Line: node.Line}
	for _, item := range node.Items {
		copied.Items = append(copied.Items, withoutProse(item, false))
	}
	for _, field := range node.Fields {
		prose := field.Key == "example" || field.Key == "examples" || field.Key == "externalDocs" ||
			(field.Key == "description" || field.Key == "summary") && field.Value.Kind == yamlnode.Scalar
		if named || !prose {
			field.Value = withoutProse(field.Value, !named && slices.Contains([]string{"properties", "schemas", "definitions", "parameters"}, field.Key))
			copied.Fields = append(copied.Fields, field)
		}
	}
	return copied
}
