package data

import (
	"cmp"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/sql"
	"bizguard/ingest/link"
)

const springData = "org.springframework.data."

func asRepository(t *link.Type) *link.Type {
	return t.As(springData+"repository.Repository", springData+"jpa.repository.JpaSpecificationExecutor")
}

func isRepository(c *link.Class) bool { return asRepository(c.Type()) != nil }

// repositoryKind says how a repository maps a class that has no annotation.
func repositoryKind(t *link.Type) kind {
	switch {
	case t.Is("MongoRepository", "ReactiveMongoRepository"):
		return mongoDocument
	case t.Is("JpaRepository") || !t.Class.InWorkspace():
		return unmapped
	case t.Class.File.Uses("data-mongodb"):
		return mongoDocument
	case t.Class.File.Uses("data-jdbc") || t.Class.File.Uses("data-r2dbc"):
		return aggregate
	}
	return unmapped
}

func repositoryEntity(t *link.Type) *Entity {
	return entityOfType(asRepository(t).Arg(0), repositoryKind(t))
}

func repositoryCall(s site) *Access {
	on, name := s.Receiver(s.node), s.node.Text
	if m := s.Target(s.node); m.InWorkspace() {
		if !m.Has(facts.Abstract) {
			return nil
		}
		if a := repositoryMethod(on, m); a != nil || !isRepository(m.Class) {
			return a
		}
	}
	verb, entity := crudVerb(name), asRepository(on).Arg(0)
	// A repository of what is no entity belongs to a search index or a cache.
	if verb == "" || entity != nil && entity.Var == nil && repositoryEntity(on) == nil {
		return nil
	}
	return s.onEach(entity, repositoryKind(on), verb, func(q *query) {
		if strings.Contains(name, "ById") || verb == sql.Save || verb == sql.Delete && (len(s.args()) > 0 || s.node.Op == facts.MethodRef) {
			q.byID()
		}
	})
}

func crudVerb(name string) sql.Verb {
	switch {
	case hasPrefix(name, "save"):
		return sql.Save
	case hasPrefix(name, "insert", "persist"):
		return sql.Insert
	case hasPrefix(name, "delete"):
		return sql.Delete
	case hasPrefix(name, "find", "exists", "count", "getOne", "getById", "getReferenceById"):
		return sql.Select
	}
	return ""
}

// repositoryMethod reads a method's @Query, the named query of its name, or else its name.
func repositoryMethod(on *link.Type, m *link.Member) *Access {
	type key struct {
		*Entity
		*link.Member
	}
	e := repositoryEntity(on)
	if e == nil {
		return nil
	}
	return link.Memo(m.Class.Program(), key{e, m}, func() *Access {
		a := m.Annotations().Find("Query", "NativeQuery", "DeleteQuery", "CountQuery", "ExistsQuery", "Aggregation")
		switch text := a.Text("value"); {
		case e.store == documents && a != nil:
			return mongoQuery(e, m, a)
		case text != "":
			return e.annotated(a, text, a.Text("nativeQuery") == "true" || a.Class.Is("NativeQuery") || kindOf(e.Class) != jpaEntity)
		}
		if named := e.namedQuery(cmp.Or(a.Text("name"), e.Class.Simple+"."+m.Name)); named != nil {
			return named
		}
		// A fragment's method has code of its own elsewhere.
		if !isRepository(m.Class) {
			return nil
		}
		return derived(e, m)
	})
}
