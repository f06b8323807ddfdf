package sql

import (
	"cmp"
	"slices"
	"strings"
)

// scope holds the names that one query can see.
type scope struct {
	outer   *scope
	jpql    bool
	sources []*source
	// common holds the names that WITH defines.
	common []string
	// labels holds the names that the select list gives, which ORDER BY and its like may use.
	labels     []string
	seesLabels bool
}

// source is one item of a FROM list. Its table has no name if it is a subquery, or is not known.
type source struct {
	use   TableUse
	alias string
	// path leads from the entity to what a JPQL join names, and ends in a dot.
	path string
}

func (s *scope) find(alias string) *source {
	for ; s != nil; s = s.outer {
		for _, source := range s.sources {
			if source.alias == alias {
				return source
			}
		}
	}
	return nil
}

func (s *scope) isCommon(name string) bool {
	return s != nil && (slices.Contains(s.common, name) || s.outer.isCommon(name))
}

// spelled is the name of a table or column as the language compares it.
func (s *scope) spelled(t token) string {
	if s.jpql {
		return t.raw
	}
	return t.text
}

// resolve finds the source that qualifies a dotted name, if any does, and the name within it.
func (s *scope) resolve(name tokens) (*source, string) {
	if !s.jpql {
		return s.find(name.at(len(name) - 2).text), name[len(name)-1].text
	}
	owner, path := s.find(name[0].text), ""
	if owner != nil {
		name, path = name[1:], owner.path
	}
	for _, part := range name {
		path += part.raw + "."
	}
	return owner, cmp.Or(strings.TrimSuffix(path, "."), "*")
}

// maxSources bounds the tables of one query; MySQL joins at most 61.
const maxSources = 128

// sources reads a FROM list with its joins, and returns the join conditions.
func (a *analyzer) sources(ts tokens, s *scope) []tokens {
	var joins []tokens
	for _, item := range ts.split(",", "join", "straight_join") {
		if len(s.sources) > maxSources {
			a.Incomplete = true
			break
		}
		item.skip("lateral", "fetch", "only")
		if first := item.at(0); first.kind == group && !startsQuery(first.inner) && !first.inner.at(0).is("values") {
			joins = append(joins, a.sources(item.next().inner, s)...)
		} else if !first.is("using") {
			a.source(&item, s)
		}
		if item.at(0).is("using") && (item.at(1).kind != group || startsQuery(item[1].inner)) {
			item.next() // the second list of DELETE, or the source of MERGE
			a.source(&item, s)
		}
		if at := item.index("on", "using", "with"); at >= 0 {
			joins = append(joins, item[at+1:])
		}
	}
	return joins
}

func (a *analyzer) source(ts *tokens, s *scope) {
	switch {
	case ts.at(0).kind == group:
		a.statement(ts.next().inner, s)
	case ts.at(0).kind == word && ts.at(1).kind == group: // a function that gives rows
		*ts = (*ts)[2:]
	default:
		a.table(ts, s)
		return
	}
	s.sources = append(s.sources, &source{alias: ts.alias()})
}

func (a *analyzer) table(ts *tokens, s *scope) {
	name := ts.dotted()
	last := name.at(len(name) - 1)
	added := &source{alias: cmp.Or(ts.alias(), last.text)}
	switch {
	case !last.isName():
		a.Incomplete = true
	case s.jpql && len(name) > 1 && s.find(name[0].text) != nil:
		owner, path := s.resolve(name)
		added.use, added.path = owner.use, path+"."
		a.record(ColumnUse{Name: path, Line: last.line}, owner)
	case !s.isCommon(last.text) && last.text != "dual":
		added.use = TableUse{Name: s.spelled(last), Line: last.line}
		if qualifier := name.at(len(name) - 2); qualifier.isName() && !s.jpql {
			added.use.Schema = qualifier.text
		}
	}
	s.sources = append(s.sources, added)
}

func (ts *tokens) alias() string {
	first := ts.at(0)
	if ts.accept("as") || first.kind == quoted || first.kind == word && !isKeyword(first.text) && !first.is("value") {
		return ts.next().text
	}
	return ""
}

func (a *analyzer) record(use ColumnUse, owners ...*source) {
	for _, owner := range owners {
		if owner.use.Name != "" && !slices.Contains(use.Tables, owner.use.Name) {
			use.Tables = append(use.Tables, owner.use.Name)
		}
	}
	key := columnKey{strings.Join(use.Tables, " "), use.Name, use.Written}
	if len(use.Tables) > 0 && !a.seen[key] {
		a.seen[key] = true
		a.Columns = append(a.Columns, use)
	}
}

// write records an assignment to a column, of the first table unless it is qualified.
func (a *analyzer) write(name tokens, s *scope, verb Verb, value string) {
	if len(s.sources) == 0 {
		return
	}
	owner, column := s.resolve(name)
	owner = cmp.Or(owner, s.sources[0])
	owner.use.Verb = verb
	if name[len(name)-1].kind != hole {
		a.record(ColumnUse{Name: column, Written: true, Value: value, Line: name[0].line}, owner)
	}
}

func (a *analyzer) read(name tokens, s *scope) {
	owner, column := s.resolve(name)
	use := ColumnUse{Name: column, Line: name[0].line}
	switch {
	case name[len(name)-1].kind == hole:
	case owner != nil:
		a.record(use, owner)
	case s.jpql && len(s.sources) > 0:
		a.record(use, s.sources[0])
	case len(name) == 1 && (!s.seesLabels || !slices.Contains(s.labels, column)):
		a.record(use, s.sources...)
	}
}

// expression records the columns and the subqueries in a list of expressions.
func (a *analyzer) expression(ts tokens, s *scope) {
	afterValue := false // a name that follows a value is a label, a unit or a type, and no column
	for len(ts) > 0 {
		switch t := ts[0]; {
		case t.kind == group:
			a.parenthesized(ts.next().inner, s)
			afterValue = true
		case t.is("as", "::", "collate", "new", "using"):
			if ts.next(); ts.at(0).kind != group {
				name := ts.dotted()
				s.labels = append(s.labels, name.at(0).text)
			}
			afterValue = true
		case t.is("*") && !afterValue:
			a.record(ColumnUse{Name: "*", Line: ts.next().line}, s.sources...)
			afterValue = true
		case t.kind == word && ts.at(1).kind == group && !isKeyword(t.text):
			a.call(ts.next(), ts.next().inner, s)
			afterValue = true
		case t.kind == quoted || t.kind == word && (!isKeyword(t.text) || ts.at(1).is(".")):
			name := ts.dotted()
			if afterValue && !t.optional {
				s.labels = append(s.labels, t.text)
			} else if after := ts.at(0); after.kind != group && (after.kind != literal || after.text[0] != '\'' || len(name) > 1 || !isLiteralPrefix(t.text)) {
				a.read(name, s)
			}
			afterValue = true
		default:
			ts.next()
			afterValue = t.kind == literal || t.kind == parameter || t.is("end", "null", "true", "false", "asc", "desc", "over", "]") ||
				t.kind == word && strings.HasPrefix(t.text, "current_")
		}
	}
}

// isLiteralPrefix reports whether a word in front of a string is part of it, as in DATE '2020-01-01'.
func isLiteralPrefix(text string) bool {
	return len(text) == 1 || text[0] == '_' || text == "date" || text == "time" || text == "timestamp"
}

func (a *analyzer) parenthesized(ts tokens, s *scope) {
	if startsQuery(ts) || a.jpql && ts.at(0).is("from") {
		a.statement(ts, s)
	} else {
		a.expression(ts, s)
	}
}

func (a *analyzer) call(function token, arguments tokens, s *scope) {
	switch {
	case function.is("count") && len(arguments) == 1 && (arguments[0].is("*") || s.jpql):
		return
	case function.is("extract", "timestampdiff", "timestampadd", "dateadd", "datepart"):
		arguments.next() // a unit of time
	case function.is("convert") && arguments.index(",") >= 0:
		arguments = arguments[:arguments.index(",")] // a type follows
	}
	a.parenthesized(arguments, s)
}

// isKeyword reports whether a word cannot be the unquoted name of a column or an alias.
func isKeyword(text string) bool {
	switch text {
	case "select", "from", "where", "and", "or", "not", "in", "is", "null", "like", "ilike", "rlike", "regexp", "between",
		"exists", "case", "when", "then", "else", "end", "as", "on", "using", "join", "left", "right", "inner", "outer",
		"full", "cross", "natural", "group", "order", "by", "having", "limit", "union", "all", "any", "some", "distinct",
		"asc", "desc", "set", "values", "default", "true", "false", "interval", "escape", "over", "partition", "with",
		"for", "div", "xor", "binary", "separator", "use", "force", "ignore", "returning", "of", "both", "leading",
		"trailing", "current_date", "current_time", "current_timestamp", "current_user", "localtime", "localtimestamp",
		"sysdate", "rownum", "unbounded", "preceding", "following", "rows", "array", "similar", "to", "sql_calc_found_rows":
		return true
	}
	return false
}
