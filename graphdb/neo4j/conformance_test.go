package neo4j_test

import (
	"testing"

	"bizguard/graphdb"
	"bizguard/graphdb/neo4j"
	"bizguard/graphdb/neo4j/neo4jtest"
	"bizguard/graphdb/storetest"
	"bizguard/internal/journal"
	"bizguard/internal/journal/journaltest"
	"bizguard/internal/testkit"
)

func TestMain(m *testing.M) { neo4jtest.Main(m) }

func open(t *testing.T, options neo4j.Options) *neo4j.Store {
	t.Helper()
	store, err := neo4j.Open(options)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func TestStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) graphdb.Store { return open(t, neo4jtest.Options(t)) })
}

func TestJournal(t *testing.T) {
	journaltest.Run(t, func(t *testing.T) journaltest.Connect {
		options := neo4jtest.Options(t)
		return func() (journal.Backend, error) { return neo4j.OpenJournal(options) }
	})
}
