package rest

import (
	"cmp"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

var repositories = []string{
	"Repository", "CrudRepository", "ListCrudRepository", "PagingAndSortingRepository", "JpaRepository", "MongoRepository",
	"Neo4jRepository", "ElasticsearchRepository", "CassandraRepository",
}

// exportedRepository serves the collection, the items and the searches of a Spring Data REST repository.
func exportedRepository(u *link.Unit, c *link.Class) {
	if !c.IsInterface() || len(c.Decl.Supers) == 0 {
		return
	}
	resource := c.Annotations().Find("RepositoryRestResource", "RestResource")
	if resource == nil && (!u.File.Uses("data-rest") || !c.Decl.Has(facts.Public)) || resource.Text("exported") == "false" {
		return
	}
	entity := c.Type().As(repositories...).Arg(0)
	if entity == nil || entity.Var != nil || c.Annotations().Find("NoRepositoryBean") != nil {
		return
	}
	root := func(*link.Service) string {
		return springRoot + "/${spring.data.rest.base-path:}/" + cmp.Or(resource.Text("path"), plural(entity.Class.Simple))
	}
	hidden := map[string]bool{}
	for _, m := range c.Members() {
		own := m.Annotations().Find("RestResource")
		hidden[m.Name] = own.Text("exported") == "false"
		if !hidden[m.Name] && m.Has(facts.Abstract) && m.Annotations().Find("Override") == nil {
			op := operation{verbs: []string{"GET"}, paths: []string{"search/" + cmp.Or(own.Text("path"), m.Name)}}
			serve(u, c, methodHandler(m), op, root)
		}
	}
	item := entity.Ref()
	for _, r := range []struct {
		method, verb, path string
		request, response  *facts.TypeRef
	}{
		{"findAll", "GET", "", nil, nil}, {"save", "POST", "", item, item}, {"findById", "GET", "{id}", nil, item},
		{"save", "PUT", "{id}", item, item}, {"save", "PATCH", "{id}", item, item}, {"deleteById", "DELETE", "{id}", nil, nil},
	} {
		if !hidden[r.method] {
			op := operation{verbs: []string{r.verb}, paths: []string{r.path}, request: r.request, response: r.response}
			serve(u, c, handler{c.ID(), u.File.Path, c.Line()}, op, root)
		}
	}
}

// plural knows English's regular forms only.
func plural(name string) string {
	name = facts.Small(name)
	if stem, ok := strings.CutSuffix(name, "y"); ok && strings.TrimRight(stem, "aeiou") == stem {
		return stem + "ies"
	}
	for _, hiss := range []string{"s", "x", "z", "ch", "sh"} {
		if strings.HasSuffix(name, hiss) {
			return name + "es"
		}
	}
	return name + "s"
}
