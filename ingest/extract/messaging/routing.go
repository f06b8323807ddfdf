package messaging

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// A route is how RabbitMQ itself moves a message: by a binding from an exchange to a queue or to
// another exchange, or from a queue to the exchange of its dead letters. Its port is found by where it leads.

const routeVia = "rabbitmq route"

func routeKey(f form, name string) string { return "route into " + string(f) + " " + name }

const deadLetterExchange, deadLetterKey = "x-dead-letter-exchange", "x-dead-letter-routing-key"

func declaresRoute(b *link.Body, call *facts.Node) bool {
	switch {
	case call.Op == facts.New:
		return b.TypeOf(call).Is("org.springframework.amqp.core.Binding") || len(call.Args()) == 5 && b.TypeOf(call).Is("org.springframework.amqp.core.Queue")
	case call.Op != facts.Call || len(call.Args()) == 0:
		return false
	case call.Text == "to":
		return receiverOf(b, call).Is("BindingBuilder")
	case call.Text == "queueBind" || call.Text == "exchangeBind":
		return receiverOf(b, call).Is(rabbitChannel)
	}
	return (call.Text == "durable" || call.Text == "nonDurable") && b.Receiver(call).Is("QueueBuilder")
}

func declareRoute(u *link.Unit, call link.Expr, here place) {
	var from, into locator
	target := func(isExchange bool, x link.Expr) locator {
		if isExchange {
			return at(rabbitBroker, exchange, namesOf(x))
		}
		return at(rabbitBroker, plain, namesOf(x))
	}
	switch {
	case call.Text == "to":
		bind, ok := chained(call.At(call.Kids[0]), calling("bind"))
		if !ok {
			return
		}
		var keys []string
		if next := call.Body().Parent(call.Node); next != nil && next.Op == facts.Call && next.Text == "with" {
			keys = namesOf(call.At(next).Arg(0))
		} else if next != nil && next.Text == "withQueueName" {
			keys = namesOf(bind.Arg(0))
		}
		bound := bind.Arg(0).StaticType()
		from, into = at(rabbitBroker, exchange, namesOf(call.Arg(0)), keys...), target(bound != nil && strings.HasSuffix(bound.Class.Name, "Exchange"), bind.Arg(0))
	case call.Op == facts.Call && strings.HasSuffix(call.Text, "Bind"):
		from, into = at(rabbitBroker, exchange, namesOf(call.Arg(1)), namesOf(call.Arg(2))...), target(call.Text == "exchangeBind", call.Arg(0))
	case call.StaticType().Is("Binding") && len(call.Args()) == 5:
		from, into = at(rabbitBroker, exchange, namesOf(call.Arg(2)), namesOf(call.Arg(3))...), target(call.Arg(1).Text == "EXCHANGE", call.Arg(0))
	default:
		exchanges := queueArgument(call, "deadLetterExchange", deadLetterExchange)
		if exchanges == nil {
			return
		}
		// Without a key of its own a dead letter keeps the one that it came with.
		keys := orSetting(queueArgument(call, "deadLetterRoutingKey", deadLetterKey), link.Hole)
		from, into = target(false, call.Arg(0)), routed(exchanges, keys)
	}
	route(u, here, from, into)
}

// declareQueues declares the routes of the queues that a listener's annotation makes.
func declareQueues(u *link.Unit, m *link.Member) {
	for _, a := range listeners(m, "RabbitListener", "RabbitHandler") {
		here, queues := place{member: m, line: a.Line()}, a.Nested("queuesToDeclare")
		for _, binding := range a.Nested("bindings") {
			for _, queue := range binding.Nested("value") {
				queues = append(queues, queue)
				for _, source := range binding.Nested("exchange") {
					route(u, here, onlyIfKnown(boundTo(source, binding)), written(rabbitBroker, plain, queue, "value", "name"))
				}
			}
		}
		for _, queue := range queues {
			arguments := map[string][]string{}
			for _, argument := range queue.Nested("arguments") {
				arguments[argument.Text("name")] = annotated(argument, "value")
			}
			if exchanges := arguments[deadLetterExchange]; exchanges != nil {
				route(u, here, onlyIfKnown(written(rabbitBroker, plain, queue, "value", "name")), routed(exchanges, orSetting(arguments[deadLetterKey], link.Hole)))
			}
		}
	}
}

func route(u *link.Unit, here place, from, into locator) {
	for _, s := range here.runners() {
		for _, source := range from(u.Program, s) {
			for _, d := range into(u.Program, s) {
				if d.matchable() && !source.matchable() {
					u.Unknown(unknownAt(link.Consumes, here, source))
				} else if d.matchable() {
					u.Port(link.Port{Role: link.Declares, Via: routeVia, Keys: []string{routeKey(d.form, d.name)}, File: here.file(), Line: here.line, Address: d.key, Attributes: source.attributes()})
				}
			}
		}
	}
}

// queueArgument returns what the method that makes a queue gives to one of its arguments, by the builder or in a map.
func queueArgument(queue link.Expr, method, name string) []string {
	for _, n := range queue.Body().Calls {
		switch call := queue.At(n); {
		case n.Op != facts.Call:
		case calling(method)(call):
			return namesOf(call.Arg(0))
		case calling("put", "withArgument", "of")(call):
			for i := 0; i+1 < len(n.Args()); i += 2 {
				if slices.Contains(call.Arg(i).Strings(), name) {
					return namesOf(call.Arg(i + 1))
				}
			}
		}
	}
	return nil
}

// routing walks routes backwards to the sends that feed them.
type routing struct {
	*link.Program
	seen map[[3]string]bool
}

func (r routing) into(d destination) []*link.Port {
	visit := [3]string{string(d.form), d.name, d.key}
	if r.seen[visit] {
		return nil
	}
	r.seen[visit] = true
	found := sendsTo(r.Program, d, func(sent destination) bool {
		return sent.broker == someBroker || sent.form == d.form && takesKey(d.key, sent.key)
	})
	for _, route := range r.Ports(routeKey(d.form, d.name)) {
		switch source := destinationOf(route); {
		case source.form == exchange && d.form == exchange:
			found = append(found, slices.DeleteFunc(r.into(source), func(sent *link.Port) bool { return !takesKey(d.key, destinationOf(sent).key) })...)
		case takesKey(d.key, route.Address):
			found = append(found, r.into(source)...)
		}
	}
	return found
}

// takesKey matches a routing key as a topic exchange does. A binding without a key is a fanout's.
func takesKey(binding, key string) bool {
	if binding == "" || strings.Contains(binding, link.Hole) {
		return true
	}
	if known, _, partial := strings.Cut(key, link.Hole); partial {
		fixed, _, wild := strings.Cut(strings.ReplaceAll(binding, "#", "*"), "*")
		return overlap(key, binding) || wild && (strings.HasPrefix(fixed, known) || strings.HasPrefix(known, fixed))
	}
	words := strings.Split(key, ".")
	// reached[i] says that the binding so far can take the first i words.
	reached := make([]bool, len(words)+1)
	reached[0] = true
	for part := range strings.SplitSeq(binding, ".") {
		next := make([]bool, len(reached))
		for i := range next {
			if part == "#" {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else {
				next[i] = i > 0 && reached[i-1] && (part == "*" || part == words[i-1])
			}
		}
		reached = next
	}
	return reached[len(words)]
}
