package rest

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// plainCall recognises where the JDK's clients, Apache's, OkHttp, Vert.x, Hutool, Unirest and Spring's ProxyExchange are given a URL.
// They send bytes, so the call has no types.
func plainCall(b *link.Body, call *facts.Node) (url *facts.Node, verb string) {
	if call.Op == facts.MethodRef {
		return nil, ""
	}
	args := call.Args()
	if call.Text == "openConnection" || call.Text == "openStream" {
		if made := definition(b, call.Kids[0]); b.Receiver(call).Is("java.net.URL") && !strings.HasPrefix(made.Text, "getResource") {
			return call.Kids[0], AnyVerb
		}
	}
	if len(args) == 0 {
		return nil, ""
	}
	if call.Op == facts.New {
		name, _ := strings.CutPrefix(facts.Simple(call.Type.Name), "Http")
		if verb := strings.ToUpper(name); slices.Contains(verbs, verb) && from(b.TypeOf(call), "org.apache.h") {
			return args[0], verb
		}
		return nil, ""
	}
	switch call.Text {
	case "uri", "newBuilder", "url":
		if t := b.ChainType(call.Kids[0]); from(t, "java.net.http.HttpRequest") || from(t, "okhttp3.Request") || t != nil && t.Class.Name == "Request.Builder" {
			return args[0], ""
		} else if t.Is("ProxyExchange") {
			return args[0], AnyVerb
		}
	case "get", "post", "put", "delete", "patch", "createGet", "createPost", "downloadBytes", "downloadString", "downloadFile":
		if t := b.Receiver(call); b.IsType(call.Kids[0]) && (from(t, "cn.hutool.http.") || t.Is("Unirest")) {
			if strings.HasPrefix(call.Text, "download") {
				return args[0], "GET"
			}
			return args[0], strings.ToUpper(strings.TrimPrefix(call.Text, "create"))
		}
	case "getAbs", "postAbs", "putAbs", "deleteAbs", "patchAbs":
		if b.Receiver(call).Is("WebClient") {
			return args[0], strings.ToUpper(strings.TrimSuffix(call.Text, "Abs"))
		}
	}
	return nil, ""
}

func from(t *link.Type, prefix string) bool {
	return t != nil && strings.HasPrefix(t.Class.Name, prefix)
}

func isPlainCall(b *link.Body, call *facts.Node) bool {
	url, _ := plainCall(b, call)
	return url != nil
}

func readPlainCall(b *link.Body, call *facts.Node) []request {
	url, verb := plainCall(b, call)
	r := request{url: url}
	if verb != "" {
		r.verbs = []string{verb}
		return []request{r}
	}
	// A builder names its verb before or after its URL, and GET is its default.
	steps := chainFrom(b, call)
	for n := call.Kids[0]; n.Op == facts.Call; n = n.Kids[0] {
		steps = append(steps, n)
	}
	for _, step := range steps {
		r.readStep(b, step)
	}
	if r.request = nil; r.verbs == nil && r.verb == nil {
		r.verbs = []string{"GET"}
	}
	return []request{r}
}
