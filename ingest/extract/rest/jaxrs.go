package rest

import (
	"cmp"
	"slices"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

var jaxrsPath = []string{"jakarta.ws.rs.Path", "javax.ws.rs.Path"}

var jaxrsParams = map[string]string{
	"PathParam": "path", "QueryParam": "query", "HeaderParam": "header", "CookieParam": "cookie", "FormParam": "form", "FormDataParam": "form",
	"RestPath": "path", "RestQuery": "query", "RestHeader": "header", "RestCookie": "cookie", "RestForm": "form",
}

// maxLocators bounds a chain of sub-resources, which may be a cycle.
const maxLocators = 3

// jaxrsResource serves a root resource and its sub-resources.
func jaxrsResource(u *link.Unit, c *link.Class) {
	if c.Decl.Kind != facts.Class || c.Decl.Has(facts.Abstract) {
		return
	}
	path := c.Inherited(jaxrsPath...)
	if path == nil || c.Inherited("RegisterRestClient", "FeignClient") != nil {
		return
	}
	var visit func(resource *link.Class, prefix string, depth int)
	visit = func(resource *link.Class, prefix string, depth int) {
		for _, m := range instanceMethods(resource) {
			if op, ok := jaxrsOperation(resource, m, prefix); ok {
				serve(u, c, methodHandler(m), op, func(s *link.Service) string { return servletRoot + "/" + applicationPath(u.Program, s) })
			} else if locator := m.Inherited(jaxrsPath...); locator != nil && depth < maxLocators && m.Type() != nil && m.Type().Class.InWorkspace() {
				visit(m.Type().Class, prefix+"/"+locator.Text("value"), depth+1)
			}
		}
	}
	visit(c, path.Text("value"), 0)
}

func applicationPath(p *link.Program, s *link.Service) string {
	type key struct{ *link.Service }
	return link.Memo(p, key{s}, func() string {
		declared := ""
		for _, path := range slices.Sorted(slices.Values(p.PathsUsing("ApplicationPath"))) {
			if !link.IsTestPath(path) && slices.Contains(s.Modules, p.Project().ModuleOf(path).Dir) {
				declared = p.File(path).Classes[0].Annotations().Find("ApplicationPath").Text("value")
			}
		}
		return "${spring.jersey.application-path:${quarkus.rest.path:${quarkus.resteasy.path:${quarkus.resteasy-reactive.path:" + declared + "}}}}"
	})
}

func jaxrsOperation(c *link.Class, m *link.Member, prefix string) (operation, bool) {
	verb := m.Inherited(verbs...)
	if verb == nil {
		return operation{}, false
	}
	op := operation{verbs: []string{verb.Class.Simple}, paths: []string{prefix + "/" + m.Inherited(jaxrsPath...).Text("value")}, response: ref(c.Type().MemberType(m))}
	for i, param := range m.Decl.Params {
		annotations, t := paramAnnotations(m, i), paramType(c, m, i)
		at := slices.IndexFunc(annotations, func(a *link.Annotation) bool { return jaxrsParams[a.Class.Simple] != "" })
		switch {
		case at >= 0:
			in := jaxrsParams[annotations[at].Class.Simple]
			required := in == "path" || annotations.Find("NotNull", "NotBlank", "NotEmpty") != nil && annotations.Find("DefaultValue") == nil
			op.params = append(op.params, link.PortParam{In: in, Name: cmp.Or(annotations[at].Text("value"), param.Name), Required: required, Type: ref(t)})
		case annotations.Find("BeanParam") != nil:
			op.params = append(op.params, link.PortParam{In: "query", Type: ref(t)})
		case annotations.Find("Context", "Suspended", "Auth") == nil && !t.Is("UriInfo", "HttpHeaders", "SecurityContext"):
			op.request = ref(t)
		}
	}
	return op, true
}
