package messaging

import (
	"slices"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// forSubscribers handles a system's own bus, which subscribes to subscriber.topic() and calls
// subscriber.handle(message): the call is read once for each class of subscriber, and put down to
// that class's handler. The rule is nil for a route. It reports whether the body is such a bus.
func (out *emitter) forSubscribers(rule *callRule, b *link.Body, call *facts.Node) bool {
	subscriber, handle := subscriberIn(b)
	if subscriber == nil {
		return false
	}
	classes := slices.DeleteFunc(slices.Clone(subscriber.Type.Class.Subtypes()), func(c *link.Class) bool {
		return c.File.Test || c.IsInterface() || c.Decl.Has(facts.Abstract) || !c.Implementation(handle).InWorkspace()
	})
	for _, c := range classes {
		handler := c.Implementation(handle)
		here, x := place{member: handler, line: handler.Line()}, b.Assuming(call, subscriber, c).Expr(call)
		if rule == nil {
			declareRoute(out.Unit, x, here)
		} else {
			out.emit(link.Consumes, here, rule.read(x).to, []carried{{here, received(handler)}})
		}
	}
	return len(classes) > 0
}

// subscriberIn returns a variable that is both asked for a name and given something, by abstract methods.
func subscriberIn(b *link.Body) (*link.Variable, *link.Member) {
	asked := map[*link.Variable]bool{}
	for _, handling := range []bool{false, true} {
		for _, call := range b.Calls {
			m, v := b.Target(call), b.Variable(call.Kids[0])
			switch {
			case v == nil || v.Type == nil || !m.InWorkspace() || !m.Has(facts.Abstract):
			case len(m.Decl.Params) == 0:
				asked[v] = asked[v] || m.Type().Is("String")
			case handling && asked[v]:
				return v, m
			}
		}
	}
	return nil, nil
}
