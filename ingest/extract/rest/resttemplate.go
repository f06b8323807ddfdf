package rest

import (
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// restTemplateMethods gives each method's verb, and which argument is the body and which the reply's type.
var restTemplateMethods = map[string]struct {
	verb        string
	body, reply int
}{
	"getForObject": {"GET", 0, 1}, "getForEntity": {"GET", 0, 1}, "headForHeaders": {"HEAD", 0, 0}, "optionsForAllow": {"OPTIONS", 0, 0},
	"postForObject": {"POST", 1, 2}, "postForEntity": {"POST", 1, 2}, "postForLocation": {"POST", 1, 0},
	"put": {"PUT", 1, 0}, "patchForObject": {"PATCH", 1, 2}, "delete": {"DELETE", 0, 0},
	"exchange": {"", 2, 3}, "execute": {"", 0, 0},
}

func isRestTemplateCall(b *link.Body, call *facts.Node) bool {
	if _, ok := restTemplateMethods[call.Text]; !ok || call.Op != facts.Call || len(call.Args()) == 0 {
		return false
	}
	t := b.Receiver(call)
	if t == nil {
		t = b.ChainType(call.Kids[0])
	}
	return t.Is("RestOperations", "RestTemplate", "OAuth2RestOperations", "OAuth2RestTemplate", "KeycloakRestTemplate", "AsyncRestTemplate", "RestTemplateBuilder")
}

func readRestTemplateCall(b *link.Body, call *facts.Node) []request {
	method, args := restTemplateMethods[call.Text], call.Args()
	r := request{url: args[0]}
	switch {
	case method.verb != "":
		r.verbs = []string{method.verb}
	case len(args) > 2:
		r.verb = args[1]
	default:
		method.body, method.reply = 0, 1
		r.requestEntity(b, definition(b, args[0]))
	}
	if 0 < method.body && method.body < len(args) {
		r.request = payload(b, args[method.body])
	}
	if 0 < method.reply && method.reply < len(args) {
		r.response = typeToken(b, args[method.reply])
	}
	// A root URI is put before nothing but a path.
	for _, url := range b.Strings(r.url) {
		if url == link.Hole || strings.HasPrefix(url, "/") {
			r.bases = b.Strings(call.Kids[0])
			break
		}
	}
	return []request{r}
}

// requestEntity reads RequestEntity.post(url).body(x), or new RequestEntity(x, verb, url).
func (r *request) requestEntity(b *link.Body, made *facts.Node) {
	if made.Op == facts.New {
		for _, arg := range made.Args() {
			if b.TypeOf(arg).Is("HttpMethod") {
				r.verb = arg
			}
		}
		if len(made.Args()) > 2 {
			r.request = payload(b, made.Args()[0])
		}
	}
	for ; made.Op == facts.Call; made = made.Kids[0] {
		r.readStep(b, made)
	}
}
