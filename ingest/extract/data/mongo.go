package data

import (
	"cmp"
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/sql"
	"bizguard/ingest/link"
)

func mapDocument(c *link.Class) *Entity {
	name := cmp.Or(c.Inherited("Document").Text("collection", "value"), facts.Small(c.Simple))
	e := mapFields(c, name, func(field *link.Member) string {
		if own := field.Annotations(); field.Name != "id" && own.Find("Id", "MongoId") == nil {
			return cmp.Or(own.Find("Field").Text("value", "name"), field.Name)
		}
		return "_id"
	})
	e.store = documents
	for _, p := range e.Properties {
		if index := p.Field.Annotations().Find("Indexed"); index.Text("unique") == "true" {
			e.Keys = append(e.Keys, sql.Key{Columns: []string{p.Column}, File: p.Field.Class.File.Path, Line: index.Line()})
		}
	}
	own := c.Annotations()
	for _, index := range slices.Concat(own, own.Find("CompoundIndexes").Nested("value")) {
		if index.Class.Is("CompoundIndex") && index.Text("unique") == "true" {
			e.Keys = append(e.Keys, sql.Key{Columns: documentKeys(index.Text("def")), File: c.File.Path, Line: index.Line()})
		}
	}
	return e
}

func mapAggregate(c *link.Class) *Entity {
	return mapFields(c, plain(cmp.Or(c.Annotations().Find("Table").Text("value", "name"), snake(c.Simple))), func(field *link.Member) string {
		if own := field.Annotations(); own.Find("MappedCollection", "Embedded") == nil && !field.Type().Is("Set", "Map") {
			return plain(cmp.Or(own.Find("Column").Text("value"), snake(field.Name)))
		}
		return ""
	})
}

// documentKeys returns the keys of a JSON text at any depth, but for operators.
func documentKeys(text string) []string {
	var keys []string
	parts := strings.Split(text, ":")
	for _, part := range parts[:len(parts)-1] {
		if key := strings.Trim(part[strings.LastIndexAny(part, "{,")+1:], "'\" \n\t"); key != "" && key[0] != '$' {
			keys = append(keys, key)
		}
	}
	return keys
}

// documentField adds a field that is named as Java or as the database has it, and returns the latter name.
func (q *query) documentField(name string, written bool) string {
	top, _, _ := strings.Cut(name, ".")
	if p := cmp.Or(q.entity.property(top), q.entity.find(func(p Property) bool { return p.Column == top })); p != nil {
		q.column(q.Tables[0].Name, p.Column, written)
		return p.Column + name[len(top):]
	}
	return name
}

func mongoQuery(e *Entity, m *link.Member, a *link.Annotation) *Access {
	verb, update := sql.Select, m.Annotations().Find("Update")
	if update != nil {
		verb = sql.Update
	} else if a.Text("delete") == "true" || a.Class.Is("DeleteQuery") {
		verb = sql.Delete
	}
	q := e.query(verb, a.Line())
	for _, key := range documentKeys(a.Text("value")) {
		q.Conditions = append(q.Conditions, sql.Compare(q.documentField(key, false), "matches", "?", q.line))
	}
	for _, key := range documentKeys(update.Text("value", "update")) {
		q.documentField(key, true)
	}
	access := q.in(m.Class.File.Path)
	access.Written, access.line = true, a.Line()
	return access
}

func isMongoTemplate(c *link.Class) bool {
	return !c.InWorkspace() && c.Is("MongoTemplate", "MongoOperations", "ReactiveMongoTemplate", "ReactiveMongoOperations")
}

func mongoVerb(name string) sql.Verb {
	switch {
	case hasPrefix(name, "update", "findAndModify", "findAndReplace", "replace"):
		return sql.Update
	case hasPrefix(name, "remove", "findAndRemove", "findAllAndRemove", "dropCollection"):
		return sql.Delete
	case hasPrefix(name, "upsert", "bulkOps"):
		return sql.Save
	case hasPrefix(name, "aggregate", "stream", "query", "estimatedCount"):
		return sql.Select
	}
	return crudVerb(name)
}

func mongoCall(s site) *Access {
	verb, args := mongoVerb(s.node.Text), s.args()
	if verb == "" || len(args) == 0 {
		return nil
	}
	e := entityOfType(s.classArgument(), mongoDocument)
	if first := s.itemType(args[0]); e == nil && verb != sql.Select {
		e = entityOfType(first, mongoDocument)
	}
	for i, arg := range args {
		// The first argument of findById is a key, and the second of findDistinct a field.
		if s.TypeOf(arg).Is("String") && (i > 0 && i == len(args)-1 || s.node.Text == "aggregate" || s.node.Text == "dropCollection") {
			named := *cmp.Or(e, &Entity{store: documents})
			if names := s.Strings(arg); len(names) == 1 && !strings.Contains(names[0], link.Hole) {
				named.Table, e = names[0], &named
			} else {
				e = nil
			}
		}
	}
	if e == nil {
		return s.access(sql.Statement{Verb: verb, Incomplete: true})
	}
	q := e.query(verb, s.node.Line)
	for _, arg := range args {
		q.criteria(s.at(arg), maxDepth)
	}
	return q.in(s.Class.File.Path)
}

// criteria reads the steps that build a Query, its Criteria or an Update.
func (q *query) criteria(s site, depth int) {
	if depth == 0 {
		return
	}
	field := ""
	for _, step := range s.steps(depth) {
		args := step.args()
		switch name := step.node.Text; {
		case len(args) == 0:
		case name == "where" || name == "and":
			field = q.documentField(step.text(args[0]), false)
		case slices.Contains([]string{"set", "setOnInsert", "unset", "inc", "push", "pull", "addToSet", "update", "currentDate"}, name):
			q.documentField(step.text(args[0]), true)
		case step.node.Op == facts.New || name == "query" || name == "addCriteria" || name == "andOperator":
			for _, arg := range args {
				q.criteria(step.at(arg), depth-1)
			}
		case testOf(name) != "" && field != "":
			q.require(step, comparisons(field, testOf(name), step.node.Line))
		}
	}
}
