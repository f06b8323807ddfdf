package rest

import (
	"slices"
	"strings"

	"bizguard/ingest/link"
)

const conditionsKey = "conditions"

// Conditions lists what an endpoint asks of a request or a deployment beyond its verb, path and inputs,
// as phrases such as "needs the parameter v=2".
func Conditions(port *link.Port) []string {
	return strings.FieldsFunc(port.Attributes[conditionsKey], func(r rune) bool { return r == '\n' })
}

// addConditions notes those of a Spring handler. Parameters and headers of the class and the method
// add up, while the method's media types replace the class's.
func (op *operation) addConditions(c *link.Class, m *link.Member) {
	mapping, shared := m.Inherited(springMappings...), c.Inherited("RequestMapping")
	var all []string
	for _, kind := range [][2]string{{"params", "parameter"}, {"headers", "header"}} {
		for _, expression := range append(shared.Strings(kind[0]), mapping.Strings(kind[0])...) {
			declared := func(p link.PortParam) bool { return p.Required && p.Name == expression }
			if !strings.Contains(expression, "!") && !isMediaHeader(expression) && !slices.ContainsFunc(op.params, declared) {
				all = append(all, "needs the "+kind[1]+" "+expression)
			}
		}
	}
	consumes := mapping.Strings("consumes")
	if consumes == nil {
		consumes = shared.Strings("consumes")
	}
	if op.request != nil && consumes != nil && !slices.ContainsFunc(consumes, mayBeJSON) {
		all = append(all, "takes no JSON")
	}
	if paths := mapping.Strings("value", "path"); paths != nil && !slices.ContainsFunc(op.paths, func(p string) bool { return p == "" || p == "/" }) &&
		!slices.ContainsFunc(paths, func(p string) bool { return !strings.HasSuffix(p, "/") }) {
		all = append(all, "needs a slash at the end of its path")
	}
	if result := c.Type().MemberType(m); result != nil && result.Class.InWorkspace() && !result.Is("HttpEntity", "ResponseEntity") &&
		c.Inherited("RestController", "ResponseBody", "RepositoryRestController") == nil && m.Inherited("ResponseBody") == nil {
		all = append(all, "renders a view, for lack of @ResponseBody")
	}
	if profiles := c.Annotations().Find("Profile").Strings("value"); profiles != nil && !slices.ContainsFunc(profiles, func(p string) bool { return strings.HasPrefix(p, "!") }) {
		all = append(all, "is served only under some profiles")
	}
	if all == nil {
		return
	}
	if op.attributes == nil {
		op.attributes = map[string]string{}
	}
	op.attributes[conditionsKey] = strings.Join(all, "\n")
}

func isMediaHeader(expression string) bool {
	name, _, _ := strings.Cut(strings.ToLower(expression), "=")
	return name == "accept" || name == "content-type"
}

func mayBeJSON(mediaType string) bool {
	return strings.ContainsAny(mediaType, "*!"+link.Hole) || strings.Contains(strings.ToLower(mediaType), "json")
}
