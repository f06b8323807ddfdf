package neo4j_test

import (
	"os"
	"testing"

	"bizguard/graphdb/neo4j"
	"bizguard/graphdb/neo4j/neo4jtest"
	"bizguard/internal/journal"
	"bizguard/internal/testkit"
)

// The sample holds the nodes that format 1 wrote. It is never written again.
func TestAJournalOfFormat1Opens(t *testing.T) {
	options, ctx, data := neo4jtest.Options(t), t.Context(), []byte("input\x00\xff")
	other, err := neo4j.OpenJournal(options)
	testkit.Check(t, err)
	defer other.Close()
	nodes, err := os.ReadFile("testdata/journal-1.cypher")
	testkit.Check(t, err)
	testkit.Check(t, other.PutBlobs(ctx, nil)) // makes the indexes
	testkit.Check(t, other.Run(ctx, `MATCH (n:Workspace|WriteLock|Journal|Entry|Blob {workspace: 'format-1'}) DELETE n`, nil))
	testkit.Check(t, other.Run(ctx, string(nodes), map[string]any{"data": data}))

	options.Namespace = "format-1"
	backend, err := neo4j.OpenJournal(options)
	testkit.Check(t, err)
	j := journal.New(backend)
	defer j.Close()
	entries, err := j.Read(ctx, journal.Filter{Subject: "sha256:ab", Kinds: []string{"approval"}})
	if err != nil || len(entries) != 2 || entries[1].Actor != "reviewer \ufffd" {
		t.Errorf("%+v, %v", entries, err)
	}
	_, err = j.GetBlob(ctx, journal.BlobID(data))
	testkit.Check(t, err)
	_, err = j.Append(ctx, journal.Draft{Kind: "later"})
	testkit.Check(t, err)
	if head, err := j.Verify(ctx); err != nil || head.Seq != 4 {
		t.Errorf("%+v, %v", head, err)
	}
}
