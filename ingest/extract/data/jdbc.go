package data

import (
	"bizguard/ingest/facts"
	"bizguard/ingest/format/sql"
	"bizguard/ingest/link"
)

const springJDBC = "org.springframework.jdbc.core."

func isJDBC(c *link.Class) bool {
	return c.Type().Is(springJDBC+"JdbcTemplate", springJDBC+"JdbcOperations", springJDBC+"namedparam.NamedParameterJdbcTemplate",
		springJDBC+"namedparam.NamedParameterJdbcOperations", springJDBC+"simple.JdbcClient", springJDBC+"simple.SimpleJdbcInsert",
		"org.springframework.r2dbc.core.DatabaseClient", "java.sql.Connection", "java.sql.Statement")
}

func jdbcCall(s site) *Access {
	args, name := s.args(), s.node.Text
	if len(args) == 0 || s.Target(s.node).InWorkspace() {
		return nil
	}
	switch {
	case name == "withTableName":
		table := plain(s.text(args[0]))
		if table == link.Hole {
			return s.access(sql.Statement{Verb: sql.Insert, Incomplete: true})
		}
		return s.runBy((&Entity{Table: table}).query(sql.Insert, s.node.Line).in(s.Class.File.Path), "execute", "executeAndReturnKey", "executeBatch")
	case name == "sql" || name == "prepareStatement":
		return s.runBy(s.sql(args[0]), "update", "executeUpdate", "executeBatch", "execute")
	case !hasPrefix(name, "query", "update", "batchUpdate", "execute", "addBatch") || s.Receiver(s.node).Is("SimpleJdbcInsert"):
		return nil
	case args[0].Op == facts.Lambda || args[0].Op == facts.MethodRef || s.TypeOf(args[0]).Is("PreparedStatementCreator", "ConnectionCallback"):
		return nil // the callback's own calls hold the SQL
	}
	return s.sql(args[0])
}
