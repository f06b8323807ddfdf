package rest

import (
	"cmp"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

var springMappings = []string{
	"GetMapping", "PostMapping", "PutMapping", "DeleteMapping", "PatchMapping", "RequestMapping",
	"GetExchange", "PostExchange", "PutExchange", "DeleteExchange", "PatchExchange", "HttpExchange",
}

var springParams = map[string]string{
	"PathVariable": "path", "RequestParam": "query", "RequestHeader": "header", "CookieValue": "cookie", "RequestPart": "form",
}

// springController serves the mappings of a controller of Spring MVC or WebFlux.
func springController(u *link.Unit, c *link.Class) {
	if c.Decl.Kind != facts.Class && c.Decl.Kind != facts.Record || c.Decl.Has(facts.Abstract) ||
		c.Inherited("RestController", "Controller", "RepositoryRestController", "BasePathAwareController", "FrameworkEndpoint") == nil &&
			(c.Annotations().Find("RequestMapping") == nil || c.Annotations().Find("Component", "Service") == nil) {
		return
	}
	for _, m := range instanceMethods(c) {
		if op, ok := springOperation(c, m, false); ok {
			op.addConditions(c, m)
			serve(u, c, methodHandler(m), op, func(s *link.Service) string { return springRoot + "/" + pathPrefix(u.Program, s, c) })
		}
	}
}

// springOperation reads a method of a controller or, with Feign's defaults, of a client.
func springOperation(c *link.Class, m *link.Member, client bool) (operation, bool) {
	mapping := m.Inherited(springMappings...)
	if mapping == nil {
		return operation{}, false
	}
	shared := c.Inherited("RequestMapping", "HttpExchange")
	op := operation{verbs: mapping.Strings("method"), response: ref(c.Type().MemberType(m))}
	if name := mapping.Class.Simple; name != "RequestMapping" && name != "HttpExchange" {
		op.verbs = []string{strings.ToUpper(strings.TrimSuffix(strings.TrimSuffix(name, "Mapping"), "Exchange"))}
	}
	if op.verbs = append(op.verbs, shared.Strings("method")...); len(op.verbs) == 0 {
		op.verbs = []string{AnyVerb}
	}
	for _, outer := range orEmpty(shared.Strings("value", "path", "url")) {
		for _, inner := range orEmpty(mapping.Strings("value", "path", "url")) {
			op.paths = append(op.paths, strings.TrimPrefix(outer+"/"+inner, "/"))
		}
	}
	for i := range m.Decl.Params {
		op.springParam(m.Decl.Params[i].Name, paramType(c, m, i), paramAnnotations(m, i), client)
	}
	if client && op.verbs[0] == AnyVerb {
		op.verbs = []string{"GET"}
	}
	return op, true
}

func (op *operation) springParam(name string, t *link.Type, annotations link.Annotations, client bool) {
	for _, a := range annotations {
		in, isParam := springParams[a.Class.Simple]
		if !isParam && !a.Class.Is("RequestBody") || strings.HasPrefix(a.Class.Name, "io.swagger.") {
			continue
		}
		if in == "query" && isUpload(t) {
			in = "form"
		}
		_, fallback := a.Arg("defaultValue")
		required := a.Text("required") != "false" && fallback == nil && !t.Is("Optional")
		switch {
		case !isParam:
			if op.request = ref(t); !required {
				op.attributes = map[string]string{"body": "optional"}
			}
		case t.Is("Map", "MultiValueMap", "HttpHeaders") && a.Text("value", "name") == "":
			if client {
				op.params = append(op.params, link.PortParam{In: in})
			}
		default:
			op.params = append(op.params, link.PortParam{In: in, Name: cmp.Or(a.Text("value", "name"), name), Required: required, Type: ref(t)})
		}
		return
	}
	switch bound := annotations.Find("ModelAttribute", "SpringQueryMap", "QueryMap", "ParameterObject") != nil; {
	case t == nil || t.Is("URI", "Principal") || annotations.Find("AuthenticationPrincipal", "RequestAttribute", "SessionAttribute") != nil:
	case t.Is("HttpEntity", "RequestEntity"):
		op.request = ref(t.Arg(0))
	case client && !bound && !t.Is("Pageable"):
		op.request = ref(t)
	case isText(t):
		// Spring has no value for a primitive that is left out, except false.
		required := t.Is("int", "long", "short", "byte", "double", "float", "char")
		op.params = append(op.params, link.PortParam{In: "query", Name: name, Required: required, Type: ref(t)})
	case bound || t.Class.InWorkspace():
		op.params = append(op.params, link.PortParam{In: "query", Type: ref(t)})
	}
}

// isUpload holds for files, which Spring takes from a multipart body under @RequestParam too.
func isUpload(t *link.Type) bool {
	return t.Is("MultipartFile") || t.Element().Is("MultipartFile")
}
