package contract

import (
	"slices"
	"strings"

	"bizguard/ingest/extract/rest"
	"bizguard/ingest/link"
)

// narrowed reports a condition that every handler of an endpoint now puts on requests, and one of them did not.
func (c *check) narrowed(was, now, clients []*link.Port) {
	if len(was) == 0 {
		return
	}
	for _, condition := range rest.Conditions(now[0]) {
		lacks := func(port *link.Port) bool { return !slices.Contains(rest.Conditions(port), condition) }
		if slices.ContainsFunc(now, lacks) || !slices.ContainsFunc(was, lacks) {
			continue
		}
		f := flaw{code: "ENDPOINT_NARROWED", cause: now[0].Method + " " + condition, operation: nameOf(was[0]), clause: "it now " + condition, Place: placeOf(now[0])}
		for _, call := range clients {
			sent := func(p link.PortParam) bool { return p.Name != "" && strings.HasSuffix(condition, " "+p.Name) }
			if call.Service != "" && !slices.ContainsFunc(call.Params, sent) {
				c.report(f, mayBreak, call.Service, now[0].Service, c.evidence(c.After, call.File, call.Line, call.Service, "calls it here"))
			}
		}
		if !c.audience(f, was[0]) {
			c.report(f, unnoticed, "", now[0].Service)
		}
	}
}
