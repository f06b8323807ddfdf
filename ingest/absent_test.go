package ingest_test

import (
	"slices"
	"testing"

	"bizguard/ingest"
	"bizguard/ingest/source"
	"bizguard/internal/problem"
)

type partialClone struct {
	source.Tree
	lacks string
}

func (p partialClone) Read(paths []string, each func(string, []byte) error) error {
	at := slices.Index(paths, p.lacks)
	if at < 0 {
		return p.Tree.Read(paths, each)
	}
	if err := p.Tree.Read(paths[:at], each); err != nil {
		return err
	}
	return problem.Problem{Code: source.CodeAbsent, File: p.lacks}
}

func TestOnlyADataSetMayBeAbsent(t *testing.T) {
	tree := source.Memory(map[string][]byte{"A.java": []byte("class A {}"), "db/dump.sql": []byte("select 1;"), "z/Z.java": []byte("class Z {}")})
	s, err := ingest.Index{}.Snapshot(t.Context(), partialClone{tree, "db/dump.sql"})
	if err != nil {
		t.Fatal(err)
	}
	if p := s.Program(); len(p.Classes("Z")) != 1 || len(p.File("db/dump.sql").Facts.Problems) != 1 {
		t.Error("want the later class read, and the dump marked as unread")
	}
	if _, err := (ingest.Index{}).Snapshot(t.Context(), partialClone{tree, "A.java"}); err == nil {
		t.Error("absent source is passed over")
	}
}
