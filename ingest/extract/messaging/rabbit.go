package messaging

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

const rabbitChannel = "com.rabbitmq.client.Channel"

var rabbit = framework{
	calls: []callRule{
		{link.Publishes, []string{"RabbitTemplate", "AmqpTemplate", "RabbitOperations", "AsyncRabbitTemplate", "RabbitMessagingTemplate"},
			[]string{"send", "convertAndSend", "sendAndReceive", "convertSendAndReceive", "convertSendAndReceiveAsType"}, rabbitSend},
		{link.Publishes, []string{rabbitChannel}, []string{"basicPublish"}, func(call link.Expr) usage {
			return sending(routed(namesOf(call.Arg(0)), namesOf(call.Arg(1))), call.Arg(-1))
		}},
		{link.Consumes, []string{rabbitChannel}, []string{"basicConsume", "basicGet"}, rabbitQueues},
		{link.Consumes, []string{"RabbitTemplate", "AmqpTemplate"}, []string{"receive", "receiveAndConvert"}, rabbitQueues},
		{link.Consumes, []string{"SimpleMessageListenerContainer", "DirectMessageListenerContainer", "SimpleRabbitListenerEndpoint"},
			[]string{"setQueues", "addQueues", "setQueueNames", "addQueueNames"}, rabbitQueues},
	},
	declared: rabbitListeners,
}

// rabbitSend reads ([[exchange,] key,] message, ...).
func rabbitSend(call link.Expr) usage {
	count := len(call.Args())
	for ; count > 1; count-- {
		last := call.Arg(count - 1)
		if last.Op != facts.Lambda && last.Op != facts.MethodRef && !last.StaticType().Is("MessagePostProcessor", "CorrelationData", "ParameterizedTypeReference") {
			break
		}
	}
	switch count {
	case 0:
		return usage{to: at(rabbitBroker, plain, unknownName)}
	case 1:
		return sending(routed(templateExchange(call), orSetting(configured(call, "setRoutingKey"), "${spring.rabbitmq.template.routing-key:}")), call.Arg(0))
	case 2:
		return sending(routed(templateExchange(call), namesOf(call.Arg(0))), call.Arg(1))
	}
	return sending(routed(namesOf(call.Arg(0)), namesOf(call.Arg(1))), call.Arg(2))
}

func templateExchange(call link.Expr) []string {
	return orSetting(configured(call, "setExchange"), "${spring.rabbitmq.template.exchange:}")
}

// routed locates a send. The nameless exchange delivers to the queue that the key names.
func routed(exchanges, keys []string) locator {
	return func(p *link.Program, s *link.Service) []destination {
		all := at(rabbitBroker, exchange, exchanges, keys...)(p, s)
		for i, d := range all {
			if d.name == "" {
				all[i] = destination{broker: rabbitBroker, name: d.key}
			}
		}
		return all
	}
}

func rabbitQueues(call link.Expr) usage {
	names := namesOf(call.Arg(0))
	for i := 1; i < len(call.Args()) && strings.Contains(call.Text, "Queue"); i++ {
		names = append(names, namesOf(call.Arg(i))...)
	}
	return usage{to: at(rabbitBroker, plain, names)}
}

func rabbitListeners(m *link.Member) []end {
	var ends []end
	for _, a := range listeners(m, "RabbitListener", "RabbitHandler") {
		if has(a, "queues") {
			ends = append(ends, listening(a, written(rabbitBroker, plain, a, "queues")))
		}
		queues := a.Nested("queuesToDeclare")
		for _, binding := range a.Nested("bindings") {
			queues = append(queues, binding.Nested("value")...)
			for _, source := range binding.Nested("exchange") {
				ends = append(ends, listening(a, boundTo(source, binding)))
			}
		}
		for _, queue := range slices.DeleteFunc(queues, func(q *link.Annotation) bool { return !has(q, "value") && !has(q, "name") }) {
			to := written(rabbitBroker, plain, queue, "value", "name")
			if has(a, "bindings") {
				to = onlyIfKnown(to)
			}
			ends = append(ends, listening(a, to))
		}
	}
	return withReply(m, ends, func(reply *link.Annotation) locator {
		return func(p *link.Program, s *link.Service) []destination {
			name, key, found := strings.Cut(p.Expand(s, annotated(reply, "value")[0]), "/")
			if !found {
				name, key = "", name
			}
			return routed([]string{name}, []string{key})(p, s)
		}
	})
}

// onlyIfKnown is for the queue of a binding, which is often named at random and is reached through its exchange.
func onlyIfKnown(inner locator) locator {
	return func(p *link.Program, s *link.Service) []destination {
		return slices.DeleteFunc(inner(p, s), func(d destination) bool { return d.partial() || d.name == "" })
	}
}

func boundTo(source, binding *link.Annotation) locator {
	return func(p *link.Program, s *link.Service) []destination {
		keys := annotated(binding, "key")
		if _, kind := source.Arg("type"); kind != nil && (strings.EqualFold(kind.Text, "fanout") || strings.EqualFold(kind.Text, "headers")) {
			keys = nil
		}
		return at(rabbitBroker, exchange, annotated(source, "value", "name"), keys...)(p, s)
	}
}
