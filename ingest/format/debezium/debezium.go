// Package debezium reads which tables a Debezium connector turns into topics, from Kafka Connect's
// JSON or a Strimzi KafkaConnector. Nothing else is kept, as such files hold passwords.
package debezium

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/yamlnode"
	"bizguard/internal/problem"
)

const classPrefix = "io.debezium.connector."

// Reader makes a *File.
var Reader = facts.Reader{
	Format: "debezium",
	Wants:  func(file string) bool { return yamlnode.Named(file) || strings.HasSuffix(file, ".json") },
	Claims: func(file string, text []byte) bool {
		if !bytes.Contains(text, []byte(classPrefix)) {
			return false
		}
		return !yamlnode.Named(file) || bytes.Contains(text, []byte("kind: KafkaConnector")) && !bytes.Contains(text, []byte("{{"))
	},
	Read: read,
}

// File holds the connectors of one file.
type File struct {
	Connectors []Connector
}

// Connector sends each change of a table to the topic PREFIX.SCHEMA.TABLE.
type Connector struct {
	Prefix string
	// Database is empty where the schema is the database, as in MySQL.
	Database string `json:",omitempty"`
	// Include and Exclude are regular expressions over SCHEMA.TABLE, separated by commas.
	Include, Exclude string `json:",omitempty"`
}

// Source returns the database and the table whose changes the connector sends to a topic.
func (c Connector) Source(topic string) (database, table string, ok bool) {
	qualified, ok := strings.CutPrefix(topic, c.Prefix+".")
	schema, table, dotted := strings.Cut(qualified, ".")
	listed := func(list string) bool {
		return slices.ContainsFunc(strings.Split(list, ","), func(expression string) bool {
			matched, _ := regexp.MatchString("(?i)^(?:"+strings.TrimSpace(expression)+")$", qualified) // a fault is no match
			return matched
		})
	}
	return cmp.Or(c.Database, schema), table, ok && dotted && (c.Include == "" || listed(c.Include)) && !listed(c.Exclude)
}

func read(file string, text []byte) (any, []problem.Problem) {
	var documents []*yamlnode.Node
	var problems []problem.Problem
	if yamlnode.Named(file) {
		documents, problems = yamlnode.Parse(file, text)
	} else {
		documents = make([]*yamlnode.Node, 1)
		documents[0], problems = yamlnode.ParseJSON(file, text)
	}
	found := &File{}
	for _, document := range documents {
		settings := cmp.Or(document.Get("spec", "config"), document.Get("config"), document)
		first := func(key, older string) string { return cmp.Or(settings.Get(key).Text(), settings.Get(older).Text()) }
		if strings.HasPrefix(cmp.Or(settings.Get("connector.class").Text(), document.Get("spec", "class").Text()), classPrefix) {
			found.Connectors = append(found.Connectors, Connector{
				Prefix: first("topic.prefix", "database.server.name"), Database: first("database.dbname", "database.names"),
				Include: first("table.include.list", "table.whitelist"), Exclude: first("table.exclude.list", "table.blacklist"),
			})
		}
	}
	return found, problems
}
