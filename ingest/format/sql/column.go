package sql

import (
	"slices"
	"strings"
)

// tableElement reads a column or a constraint of a table. The column has no name if it is a constraint.
func tableElement(ts tokens) (Column, []Key) {
	key := Key{Line: ts.at(0).line}
	if ts.accept("constraint") && !ts.at(0).is("primary", "unique", "foreign", "check") {
		key.Name = ts.next().text
	}
	switch {
	case ts.accept("primary", "key"):
		key.Primary = true
	case ts.accept("unique"):
		ts.skip("key", "index")
		ts.accept("if", "not", "exists")
		if name := ts.at(0); name.isName() && !name.is("using", "nulls") {
			key.Name = name.text
		}
	case isOtherConstraint(ts) || !ts.at(0).isName():
		return Column{}, nil
	default:
		return columnDefinition(ts)
	}
	if key.Columns = keyColumns(ts); key.Columns == nil {
		return Column{}, nil
	}
	return Column{}, []Key{key}
}

// isOtherConstraint tells "key by_name (name)" from a column that PostgreSQL lets be called key.
func isOtherConstraint(ts tokens) bool {
	if ts.at(0).is("key", "index") {
		listsColumns := func(t token) bool { return t.kind == group && t.inner.at(0).kind != literal }
		return listsColumns(ts.at(1)) || listsColumns(ts.at(2)) || ts.index("using") > 0 || ts.at(1).is("if")
	}
	return ts.at(0).is("foreign", "check", "fulltext", "spatial", "exclude", "like")
}

// keyColumns reads the first list in parentheses. An expression such as lower(email) counts as its column.
func keyColumns(ts tokens) []string {
	at := slices.IndexFunc(ts, func(t token) bool { return t.kind == group })
	if at < 0 {
		return nil
	}
	var columns []string
	for _, item := range ts[at].inner.split(",") {
		if item[0].kind == group || item.at(1).kind == group && item.at(1).inner.at(0).kind != literal {
			columns = append(columns, keyColumns(item)...)
		} else if item[0].isName() {
			columns = append(columns, item[0].text)
		}
	}
	return columns
}

func columnDefinition(ts tokens) (Column, []Key) {
	name := ts.next()
	column := Column{Name: name.text, Line: name.line}
	if ts.at(0).is("serial", "bigserial", "smallserial", "serial2", "serial4", "serial8") {
		column.Default, column.NotNull = Generated, true
	}
	column.Type = ts.columnType()
	var keys []Key
	key := Key{Columns: []string{column.Name}, Line: column.Line}
	for len(ts) > 0 {
		switch {
		case ts.accept("not", "null"):
			column.NotNull = true
		case ts.accept("constraint"):
			key.Name = ts.next().text
		case ts.accept("primary", "key"):
			column.NotNull = true
			keys = append(keys, Key{Name: key.Name, Columns: key.Columns, Primary: true, Line: key.Line})
		case ts.accept("unique"):
			keys = append(keys, key)
		case ts.accept("by", "default"), ts.accept("set", "default"), ts.accept("after", ts.at(1).text):
		case ts.accept("default"):
			column.Default = ts.defaultValue()
		case ts.next().is("auto_increment", "autoincrement", "generated", "identity", "as"):
			column.Default = Generated
		}
	}
	return column, keys
}

// defaultValue removes the start of the expression after DEFAULT, which is enough to show it. NULL is no default.
func (ts *tokens) defaultValue() string {
	length := 1
	if ts.at(0).is("-", "+") || ts.at(0).kind == word && (ts.at(1).kind == group || ts.at(1).kind == literal) {
		length = 2
	}
	value := (*ts)[:min(length, len(*ts))]
	*ts = (*ts)[len(value):]
	if value.at(0).is("null") {
		return ""
	}
	return render(value)
}

// NormalType gives one spelling to each type: "CHARACTER VARYING (20)" is varchar(20), and "int(11)" is int.
func NormalType(text string) string {
	ts, _ := tokenize(strings.TrimPrefix(text, "java.sql.Types."), 1, false)
	return ts.columnType()
}

func (ts *tokens) columnType() string {
	if ts.at(0).is("not", "null", "default", "primary", "unique") {
		return ""
	}
	_, name := ts.tableName()
	size, suffix := "", ""
	for name != "" {
		switch t := ts.at(0); {
		case t.kind == group && size == "":
			size = "(" + strings.ReplaceAll(render(t.inner), ", ", ",") + ")"
		case t.is("varying", "precision"):
			name += " " + t.text
		case t.is("unsigned"):
			suffix = " unsigned"
		case t.is("["):
			suffix = "[]"
		case t.is("with") && ts.at(1).is("time"):
			name += "tz"
		case !t.is("without", "time", "zone", "zerofill", "signed", "]"):
			return typeName(name, size) + suffix
		}
		ts.next()
	}
	return ""
}

func typeName(name, size string) string {
	switch name {
	case "int", "integer", "int4", "serial", "serial4":
		return "int"
	case "bigint", "int8", "bigserial", "serial8":
		return "bigint"
	case "smallint", "int2", "smallserial", "serial2":
		return "smallint"
	case "tinyint", "mediumint":
		return name // the size of an integer is only its width on display
	case "character varying", "varchar2", "nvarchar", "nvarchar2":
		name = "varchar"
	case "character", "bpchar", "nchar":
		name = "char"
	case "numeric", "number", "dec":
		name = "decimal"
	case "bool":
		name = "boolean"
	case "double precision", "float8":
		name = "double"
	case "real", "float4":
		name = "float"
	}
	return name + size
}
