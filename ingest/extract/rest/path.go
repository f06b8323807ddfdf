package rest

import (
	"slices"
	"strings"

	"bizguard/ingest/link"
)

// joinPath gives a path one slash before each segment, and none at its end.
func joinPath(parts ...string) string {
	return "/" + strings.Join(segments(strings.Join(parts, "/")), "/")
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// mapVariables rewrites each {name} or {name:pattern}.
func mapVariables(path string, rewrite func(name string) string) string {
	var out strings.Builder
	depth, start := 0, 0
	for i, c := range []byte(path) {
		switch {
		case c == '{':
			if depth++; depth == 1 {
				start = i + 1
			}
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				name, _, _ := strings.Cut(path[start:i], ":")
				out.WriteString(rewrite(strings.TrimSpace(name)))
			}
		case depth == 0:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// readable keeps the names of a path's variables, and shows what is not known as {}.
func readable(path string) string {
	return strings.ReplaceAll(mapVariables(path, func(name string) string { return "{" + name + "}" }), link.Hole, "{}")
}

// EndpointID returns the id of the node of a service's endpoint, in which variables have no names.
func EndpointID(service, verb, path string) string {
	return "http://" + service + "/" + verb + mapVariables(joinPath(readable(path)), func(string) string { return "{}" })
}

const anySegments = "**"

// pattern is a path's segments, with a Hole for each variable or wildcard.
type pattern []string

func parsePattern(path string) pattern {
	p := segments(mapVariables(path, func(name string) string {
		if strings.HasPrefix(name, "*") {
			return anySegments
		}
		return link.Hole
	}))
	for i, segment := range p {
		if segment != anySegments {
			p[i] = strings.ReplaceAll(segment, "*", link.Hole)
		}
	}
	return p
}

func isLiteral(segment string) bool {
	return segment != anySegments && !strings.Contains(segment, link.Hole)
}

func (p pattern) literals() []string {
	return slices.DeleteFunc(slices.Clone(p), func(segment string) bool { return !isLiteral(segment) })
}

// accepts says whether the pattern takes every path that a request's may be, and how specific it is.
func (p pattern) accepts(request pattern) (specificity int, ok bool) {
	for i, segment := range p {
		switch {
		case segment == anySegments:
			return specificity - 1, true
		case i == len(request) || !fills(segment, request[i]):
			return 0, false
		case isLiteral(segment):
			specificity += 4
		case segment != link.Hole:
			specificity += 2
		}
	}
	return specificity, len(p) == len(request)
}

func fills(segment, text string) bool {
	prefix, rest, variable := strings.Cut(segment, link.Hole)
	if !variable {
		return segment == text
	}
	return strings.HasPrefix(text, prefix) && strings.HasSuffix(text, rest[strings.LastIndex(rest, link.Hole)+1:])
}

// overlaps says whether some path fits both patterns.
func (p pattern) overlaps(other pattern) bool {
	for i := 0; ; i++ {
		switch {
		case i < len(p) && p[i] == anySegments || i < len(other) && other[i] == anySegments:
			return true
		case i == len(p) || i == len(other):
			return len(p) == len(other)
		case !fills(p[i], other[i]) && !fills(other[i], p[i]):
			return false
		}
	}
}

// address is a URL in its parts, any of which may have Holes.
type address struct {
	// host is in lower case, and empty where the URL is only a path.
	host, port, path, query string
}

func parseAddress(url string) address {
	var a address
	url, a.query, _ = strings.Cut(strings.TrimSpace(url), "?")
	url, _, _ = strings.Cut(url, "#")
	// A base with a whole URL after it is that URL.
	if at := strings.LastIndex(url, "://"); at >= 0 {
		url = url[at+3:]
	} else if first, _, _ := strings.Cut(url, "/"); !strings.ContainsAny(first, ".:"+link.Hole) {
		a.path = joinPath(url)
		return a
	}
	authority, path, _ := strings.Cut(url, "/")
	authority = mapVariables(authority[strings.LastIndexByte(authority, '@')+1:], func(string) string { return link.Hole })
	a.host, a.port, _ = strings.Cut(strings.ToLower(authority), ":")
	// What is appended to a host or to a port's digits starts the path.
	for _, part := range []*string{&a.port, &a.host} {
		if known, ok := strings.CutSuffix(*part, link.Hole); ok && known != "" && path == "" && a.path == "" {
			*part, a.path = known, link.Hole
		}
	}
	a.path = joinPath(a.path, path)
	return a
}

// String leaves out the query and any password.
func (a address) String() string {
	switch {
	case a.host == "" || a.host == link.Hole && (a.port == "" || a.port == link.Hole):
		return strings.TrimSuffix("{}"+readable(a.path), "/")
	case a.port != "":
		return readable("http://" + a.host + ":" + a.port + a.path)
	}
	return readable("http://" + a.host + a.path)
}

func (a address) params() []link.PortParam {
	var params []link.PortParam
	for pair := range strings.SplitSeq(a.query, "&") {
		name, _, _ := strings.Cut(pair, "=")
		if strings.ContainsAny(name, "{"+link.Hole) {
			params = append(params, link.PortParam{In: "query"})
		} else if name != "" {
			params = append(params, link.PortParam{In: "query", Name: name})
		}
	}
	return params
}

// MayReach reports whether the call that an UnresolvedURL's Detail describes could be one to an endpoint.
func MayReach(detail string, endpoint *link.Port) bool {
	verb, url, _ := strings.Cut(detail, " ")
	if verb != endpoint.Verb && verb != AnyVerb && endpoint.Verb != AnyVerb {
		return false
	}
	a, served := parseAddress(strings.ReplaceAll(url, "{}", link.Hole)), parsePattern(endpoint.Address)
	if a.host != "" && !strings.Contains(a.host, link.Hole) && !isPrivate(a.host) {
		return false
	}
	// An unknown start may hold a part of the path, and an unknown end the rest of it.
	known := parsePattern(a.path)
	if len(known) > 0 && !isLiteral(known[len(known)-1]) {
		known = append(known[:len(known)-1], anySegments)
	}
	for start := range len(served) + 1 {
		if known.overlaps(served[start:]) && (start == 0 || len(known) == 0 || slices.ContainsFunc(served[start:], isLiteral)) &&
			!slices.ContainsFunc(known.literals(), func(word string) bool { return !slices.Contains(served, word) }) {
			return true
		}
	}
	return false
}
