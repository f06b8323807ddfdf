package rest

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"bizguard/ingest/link"
)

var gatewayPrefixes = []string{"spring.cloud.gateway.", "spring.cloud.gateway.server.webflux.", "spring.cloud.gateway.server.webmvc.", "spring.cloud.gateway.mvc."}

// configuredRoutes returns the routes of Spring Cloud Gateway and Zuul in any of a service's environments.
// Those that discovery adds for every service count only where no route is written.
func configuredRoutes(p *link.Program, s *link.Service) []route {
	var routes, discovered []route
	for env := range p.Environments(s) {
		found := zuulRoutes(env)
		for _, prefix := range gatewayPrefixes {
			found = append(found, gatewayRoutes(env, prefix)...)
			if on := env.Under(prefix + "discovery.locator.enabled"); len(on) > 0 && on[0].Value == "true" {
				discovered = discoveredRoutes(p, s, on[0].File, on[0].Line)
			}
		}
		for _, r := range found {
			if !slices.ContainsFunc(routes, func(other route) bool { return reflect.DeepEqual(r, other) }) {
				routes = append(routes, r)
			}
		}
	}
	if routes != nil {
		return routes
	}
	if main := p.File(s.File); len(main.Classes) > 0 {
		if a := main.Classes[0].Annotations().Find("EnableZuulProxy"); a != nil {
			return discoveredRoutes(p, s, s.File, a.Line())
		}
	}
	return discovered
}

func discoveredRoutes(p *link.Program, gateway *link.Service, file string, line int) []route {
	var routes []route
	for _, s := range p.Project().Services {
		if m := p.Project().ModuleOf(s.File); s != gateway && (p.Uses(m, "discovery") || p.Uses(m, "eureka")) && !p.Uses(m, "eureka-server") {
			routes = append(routes, route{file: file, line: line, paths: []string{"/" + s.Name + "/**"}, uri: "lb://" + s.Name, filters: []string{"StripPrefix=1"}})
		}
	}
	return routes
}

// groups splits settings by the part of their key before a separator, which is dropped with it.
func groups(settings []link.Setting, separator string) (names []string, byName map[string][]link.Setting) {
	byName = map[string][]link.Setting{}
	for _, s := range settings {
		name, rest, _ := strings.Cut(s.Key, separator)
		if byName[name] == nil {
			names = append(names, name)
		}
		s.Key = strings.TrimPrefix(rest, ".")
		byName[name] = append(byName[name], s)
	}
	return names, byName
}

func gatewayRoutes(env *link.Environment, prefix string) []route {
	var routes []route
	shared := definitions(env.Under(prefix+"default-filters["), "")
	indexes, byIndex := groups(env.Under(prefix+"routes["), "]")
	for _, index := range indexes {
		settings := byIndex[index]
		r := route{filters: slices.Concat(shared, definitions(settings, "filters["))}
		for _, s := range settings {
			if s.Key == "uri" {
				r.uri, r.file, r.line = s.Value, s.File, s.Line
			}
		}
		for _, predicate := range definitions(settings, "predicates[") {
			name, arguments, _ := strings.Cut(env.Expand(predicate), "=")
			values := strings.FieldsFunc(arguments, func(c rune) bool { return c == ',' || c == ' ' })
			switch strings.TrimSpace(name) {
			case "Path":
				r.paths = slices.DeleteFunc(values, func(v string) bool { return v == "true" || v == "false" })
			case "Method":
				r.verbs = values
			}
		}
		if r.paths == nil {
			r.paths = []string{"/**"}
		}
		if r.uri != "" && !strings.HasPrefix(r.uri, "forward:") && !strings.HasPrefix(r.uri, "no://") {
			routes = append(routes, r)
		}
	}
	return routes
}

// definitions reads a list of predicates or filters, and writes those given as name and args in the short form.
func definitions(settings []link.Setting, list string) []string {
	var items []link.Setting
	for _, s := range settings {
		if rest, ok := strings.CutPrefix(s.Key, list); ok {
			s.Key = rest
			items = append(items, s)
		}
	}
	var short []string
	indexes, byIndex := groups(items, "]")
	for _, index := range indexes {
		name, arguments := "", []string(nil)
		for _, s := range byIndex[index] {
			switch s.Key {
			case "":
				name = s.Value
			case "name":
				name = s.Value + "="
			case "args.regexp":
				arguments = slices.Insert(arguments, 0, s.Value)
			default:
				arguments = append(arguments, s.Value)
			}
		}
		short = append(short, name+strings.Join(arguments, ","))
	}
	return short
}

func zuulRoutes(env *link.Environment) []route {
	var routes []route
	names, byName := groups(env.Under("zuul.routes."), ".")
	for _, name := range names {
		setting := func(key string) string {
			value, _ := env.Get("zuul.routes." + name + key)
			return value
		}
		own := env.Expand(cmp.Or(setting(".path"), setting(""), "/"+name+"/**"))
		prefix, strip := env.Expand("${zuul.prefix:}"), 0
		r := route{file: byName[name][0].File, line: byName[name][0].Line, paths: []string{joinPath(prefix, own)},
			uri: cmp.Or(setting(".url"), "lb://"+cmp.Or(setting(".service-id"), name))}
		if setting(".strip-prefix") != "false" {
			literal, _, _ := strings.Cut(own, "*")
			strip = len(segments(literal))
		}
		r.filters = []string{"StripPrefix=" + strconv.Itoa(len(segments(prefix))+strip)}
		if env.Expand("${zuul.strip-prefix:}") == "false" {
			r.filters = append(r.filters, "PrefixPath="+prefix)
		}
		r.filters = append(r.filters, "PrefixPath="+parseAddress(env.Expand(r.uri)).path)
		if !strings.HasPrefix(r.uri, "forward:") {
			routes = append(routes, r)
		}
	}
	return routes
}
