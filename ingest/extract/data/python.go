package data

import (
	"slices"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/sql"
)

// pythonFrameworks knows the calls by which DB-API drivers and SQLAlchemy run SQL. Their objects seldom have
// a written type, so a call counts if its text reads as a statement on some table.
func pythonFrameworks(s site) []framework {
	if len(s.args()) == 0 || s.Target(s.node) != nil || !slices.Contains([]string{"execute", "executemany", "exec_driver_sql"}, s.node.Text) {
		return nil
	}
	return []framework{{call: func(s site) *Access {
		text := s.args()[0]
		if text.Op == facts.Call && text.Text == "text" && len(text.Args()) == 1 {
			text = text.Args()[0]
		}
		if a := s.sql(text); a != nil && slices.ContainsFunc(a.Statements, func(st sql.Statement) bool { return len(st.Tables) > 0 }) {
			return a
		}
		return nil
	}}}
}
