package sql_test

import (
	"testing"

	"bizguard/ingest/format/sql"
)

func TestInsertWithAConflictClause(t *testing.T) {
	for text, verb := range map[string]sql.Verb{"INSERT OR REPLACE INTO coupon VALUES (?)": sql.Save, "insert or ignore into coupon values (?)": sql.Insert} {
		if got := sql.ParseStatements(text, 1)[0]; got.Verb != verb || len(got.Tables) != 1 || got.Tables[0].Name != "coupon" {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}
