package data

import (
	"cmp"
	"strings"
	"unicode"

	"bizguard/ingest/format/sql"
	"bizguard/ingest/link"
)

// derived reads a query from a method's name, such as deleteByOwnerIdAndExpiryBefore. It is nil if the name is none.
func derived(e *Entity, m *link.Member) *Access {
	verb := sql.Select
	parts := splitWord(m.Name, "By")
	switch {
	case len(parts) < 2:
		return nil
	case hasPrefix(m.Name, "delete", "remove"):
		verb = sql.Delete
	case m.Annotations().Find("Update") != nil:
		verb = sql.Update
	case !hasPrefix(m.Name, "find", "read", "get", "query", "search", "stream", "count", "exists"):
		return nil
	}
	q := e.query(verb, m.Line())
	predicate, order, _ := strings.Cut(strings.Join(parts[1:], "By"), "OrderBy")
	var alternatives [][]sql.Condition
	for _, alternative := range splitWord(strings.TrimSuffix(predicate, "AllIgnoreCase"), "Or") {
		var conjuncts []sql.Condition
		for _, part := range splitWord(alternative, "And") {
			if part != "" {
				conjuncts = append(conjuncts, q.predicate(strings.TrimSuffix(strings.TrimSuffix(part, "IgnoreCase"), "IgnoringCase"))...)
			}
		}
		alternatives = append(alternatives, conjuncts)
	}
	q.Conditions = disjunction(alternatives)
	for _, part := range splitWord(strings.ReplaceAll(order+"X", "Desc", "Asc"), "Asc") {
		q.use(e, pathOf(e, strings.TrimSuffix(part, "X"), maxDepth), false)
	}
	a := q.in(m.Class.File.Path)
	a.line = m.Line()
	return a
}

func disjunction(alternatives [][]sql.Condition) []sql.Condition {
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	return []sql.Condition{sql.AnyOf(alternatives)}
}

// splitWord cuts a camel-cased name at a word that a capital follows.
func splitWord(name, word string) []string {
	var parts []string
	start := 0
	for i := 1; i+len(word) < len(name); i++ {
		if i > start && strings.HasPrefix(name[i:], word) && unicode.IsUpper(rune(name[i+len(word)])) {
			parts, start = append(parts, name[start:i]), i+len(word)
		}
	}
	return append(parts, name[start:])
}

// keywords lists Spring Data's, each before those that it ends in, with what it is in SQL.
const keywords = "NotNull:is not null,Null:is null,LessThanEqual:<= ?,GreaterThanEqual:>= ?,LessThan:< ?,GreaterThan:> ?,Before:< ?,After:> ?," +
	"Between:,NotIn:not in (?),In:in (?),NotLike:not like ?,Like:like ?,NotContaining:not like ?,Containing:like ?,Contains:like ?," +
	"StartingWith:like ?,StartsWith:like ?,EndingWith:like ?,EndsWith:like ?,True:= true,False:= false,Not:<> ?,Equals:= ?," +
	"NotEmpty:is not empty,Empty:is empty,Exists:exists,Regex:regexp ?,:= ?"

func (q *query) predicate(part string) []sql.Condition {
	for keyword := range strings.SplitSeq(keywords, ",") {
		word, test, _ := strings.Cut(keyword, ":")
		name, ok := strings.CutSuffix(part, word)
		if !ok {
			continue
		}
		if path := cmp.Or(pathOf(q.entity, strings.TrimSuffix(name, "Is"), maxDepth), pathOf(q.entity, name, maxDepth)); path != "" {
			return comparisons(cmp.Or(q.use(q.entity, path, false), path), test, q.line)
		}
	}
	return comparisons(snake(part), "= ?", q.line)
}

// comparisons makes the conditions of a test such as ">= ?". An empty one is BETWEEN.
func comparisons(column, test string, line int) []sql.Condition {
	if test == "" {
		return append(comparisons(column, ">= ?", line), comparisons(column, "<= ?", line)...)
	}
	for _, value := range []string{"?", "(?)", "true", "false"} {
		if operator, ok := strings.CutSuffix(test, " "+value); ok {
			return []sql.Condition{sql.Compare(column, operator, value, line)}
		}
	}
	return []sql.Condition{sql.Compare(column, test, "", line)}
}

// pathOf finds the properties that a run of capitalized names means, the longest first, or gives "".
func pathOf(e *Entity, words string, depth int) string {
	flat := strings.NewReplacer(".", "", "_", "")
	words, best := strings.ToLower(flat.Replace(words)), ""
	for _, p := range e.Properties {
		rest, ok := strings.CutPrefix(words, strings.ToLower(flat.Replace(p.Path)))
		switch {
		case !ok:
		case rest == "":
			return p.Path
		case depth > 0 && EntityOf(p.related) != nil:
			if tail := pathOf(EntityOf(p.related), rest, depth-1); tail != "" {
				best = p.Path + "." + tail
			}
		case e.store == documents && p.Field.Type() != nil && cmp.Or(p.Field.Type().Element(), p.Field.Type()).Class.InWorkspace():
			best = cmp.Or(best, p.Path)
		}
	}
	return best
}
