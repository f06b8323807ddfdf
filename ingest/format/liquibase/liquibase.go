// Package liquibase reads changelogs in XML, YAML, JSON and formatted SQL onto the operations of package sql.
// Preconditions, contexts and rollbacks are not evaluated: every change set is taken to run.
package liquibase

import (
	"bytes"
	"path"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/sql"
	"bizguard/ingest/format/xmlnode"
	"bizguard/ingest/format/yamlnode"
	"bizguard/internal/problem"
)

const rootName = "databaseChangeLog"

// Reader reads changelogs into a *Changelog. It must stand before sql.Reader in a list of readers.
var Reader = facts.Reader{Format: "liquibase", Wants: wants, Claims: claims, Read: read}

// Changelog is one file's change sets and includes, in the order in which they run.
type Changelog struct {
	Entries []Entry `json:"entries,omitempty"`
}

// Entry is a change set or, if it has no ID, an include.
type Entry struct {
	// ID is "author:id".
	ID   string `json:"id,omitempty"`
	Line int    `json:"line"`
	// Checksum covers what Liquibase's own does: the changes, without layout, comments or rollbacks.
	Checksum string `json:"checksum,omitempty"`
	// Editable marks a change set that may change after it has run: runOnChange, runAlways or validCheckSum.
	Editable   bool            `json:"editable,omitempty"`
	Operations []sql.Operation `json:"operations,omitempty"`
	// Includes holds the changelog that an include names, or the scripts that a change set runs.
	Includes []Include `json:"includes,omitempty"`
}

// Include names a file, or with Folder all the files below one.
type Include struct {
	// Path starts at the root of the class path, or with Relative at the changelog's folder.
	Path     string `json:"path"`
	Relative bool   `json:"relative,omitempty"`
	Folder   bool   `json:"folder,omitempty"`
}

func extension(file string) string { return strings.ToLower(path.Ext(file)) }

func wants(file string) bool {
	switch extension(file) {
	case ".xml", ".sql", ".yaml", ".yml":
		return true
	case ".json":
		lower := strings.ToLower(file)
		return strings.Contains(lower, "change") || strings.Contains(lower, "liquibase") || strings.Contains(lower, "db/")
	}
	return false
}

func claims(file string, text []byte) bool {
	switch extension(file) {
	case ".sql":
		first, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
		name, rest := directive(string(first[:min(len(first), 200)]))
		return name == "liquibase" && strings.HasPrefix(strings.ToLower(rest), "formatted")
	case ".xml":
		return bytes.Contains(text, []byte("<"+rootName))
	case ".json":
		return bytes.Contains(text, []byte(`"`+rootName+`"`))
	}
	return yamlnode.HasKey(text, rootName)
}

func read(file string, text []byte) (any, []problem.Problem) {
	r := reading{properties: map[string]string{}}
	switch extension(file) {
	case ".sql":
		r.formattedSQL(string(text))
	case ".xml":
		root, problems := xmlnode.Parse(file, text)
		r.problems = problems
		r.changelog(root)
	default:
		documents, problems := yamlnode.Parse(file, text)
		r.problems = problems
		for _, document := range documents {
			r.changelog(asElement(rootName, 1, document.Get(rootName)))
		}
	}
	for i := range r.problems {
		r.problems[i].File = file
	}
	return &r.Changelog, r.problems
}

type reading struct {
	Changelog
	properties map[string]string
	problems   []problem.Problem
}

func (r *reading) script(text string, line int) []sql.Operation {
	operations, problems := sql.ParseScript(r.expand(text), line)
	r.problems = append(r.problems, problems...)
	return operations
}

// expand puts in the values of the properties that this file has defined so far.
func (r *reading) expand(text string) string {
	if len(r.properties) == 0 || !strings.Contains(text, "${") {
		return text
	}
	parts := strings.Split(text, "${")
	for i := 1; i < len(parts); i++ {
		name, rest, _ := strings.Cut(parts[i], "}")
		if value, defined := r.properties[name]; defined {
			parts[i] = value + rest
		} else {
			parts[i] = "${" + parts[i]
		}
	}
	return strings.Join(parts, "")
}
