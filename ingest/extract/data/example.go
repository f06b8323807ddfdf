package data

import (
	"slices"
	"strings"

	"bizguard/ingest/format/sql"
)

// exampleTests lists the endings of MyBatis Generator's methods, each before those that it ends in, with what it is in SQL.
const exampleTests = "IsNotNull:is not null,IsNull:is null,GreaterThanOrEqualTo:>= ?,LessThanOrEqualTo:<= ?,NotEqualTo:<> ?,EqualTo:= ?," +
	"GreaterThan:> ?,LessThan:< ?,NotLike:not like ?,Like:like ?,NotIn:not in (?),In:in (?),NotBetween:not between ?,Between:"

// Criterion reads the name of a generated method such as andStatusEqualTo. The column is empty for any other.
func Criterion(method string) (column, test string) {
	for criterion := range strings.SplitSeq(exampleTests, ",") {
		ending, test, _ := strings.Cut(criterion, ":")
		if property, ok := strings.CutSuffix(method, ending); ok && len(property) > len("and") && strings.HasPrefix(property, "and") {
			return snake(property[len("and"):]), test
		}
	}
	return "", ""
}

// mapperCall adds to a mapped statement the criteria of the generated example that it is handed.
func mapperCall(s site) *Access {
	a := callDeclared(mappedStatement)(s)
	if a == nil || len(a.Statements) != 1 || !strings.Contains(s.node.Text, "ByExample") || len(s.args()) == 0 {
		return a
	}
	steps := s.at(s.args()[len(s.args())-1]).steps(maxDepth)
	alternatives := slices.ContainsFunc(steps, func(st step) bool { return st.node.Text == "or" })
	statement := a.Statements[0]
	statement.Conditions = nil
	for _, st := range steps {
		if st.node.Text != "createCriteria" {
			continue
		}
		for _, call := range st.later() {
			if column, test := Criterion(call.Text); column != "" {
				for _, c := range comparisons(column, test, a.line) {
					c.Optional = alternatives || st.optional || st.Body == s.Body && s.mayBeSkipped(call)
					statement.Conditions = append(statement.Conditions, c)
				}
			}
		}
	}
	limited := *a
	limited.Statements = []sql.Statement{statement}
	return &limited
}
