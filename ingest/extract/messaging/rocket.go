package messaging

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

const rocketMessage = "org.apache.rocketmq.common.message.Message"

var rocket = framework{
	calls: []callRule{
		{link.Publishes, []string{"RocketMQTemplate", "RocketMQClientTemplate"}, []string{
			"send", "convertAndSend", "syncSend", "asyncSend", "sendOneWay", "syncSendOrderly", "asyncSendOrderly", "sendOneWayOrderly", "sendAndReceive",
			"sendMessageInTransaction", "syncSendDelayTimeSeconds", "syncSendDelayTimeMills", "syncSendDeliverTimeMills",
			"syncSendNormalMessage", "asyncSendNormalMessage", "syncSendFifoMessage", "syncSendDelayMessage"}, rocketSend},
		{link.Publishes, []string{"DefaultMQProducer", "TransactionMQProducer", "MQProducer"}, []string{"send", "sendOneway", "sendMessageInTransaction"}, rocketClientSend},
		{link.Consumes, []string{"DefaultMQPushConsumer", "DefaultLitePullConsumer", "MQPushConsumer"}, []string{"subscribe"}, func(call link.Expr) usage {
			return usage{to: selecting(namesOf(call.Arg(0)), call.Arg(1).Strings())}
		}},
	},
	declared: rocketListeners,
}

// rocketSend reads ("topic:tag", message, ...). Older versions put a transaction's group first.
func rocketSend(call link.Expr) usage {
	first := 0
	if call.Text == "sendMessageInTransaction" && len(call.Args()) == 4 {
		first = 1
	}
	whole := at(rocketBroker, plain, namesOf(call.Arg(first)))
	return sending(func(p *link.Program, s *link.Service) []destination {
		all := whole(p, s)
		for i, d := range all {
			all[i].name, all[i].key, _ = strings.Cut(d.name, ":")
		}
		// A wrapper appends the tag if there is one, so the bare topic beside it is never sent.
		tagged := slices.DeleteFunc(slices.Clone(all), func(d destination) bool { return d.key == "" })
		return slices.DeleteFunc(all, func(d destination) bool {
			return d.key == "" && slices.ContainsFunc(tagged, func(other destination) bool { return other.name == d.name })
		})
	}, call.Arg(first+1))
}

func rocketClientSend(call link.Expr) usage {
	message, ok := creation(call.Arg(0), rocketMessage)
	if !ok {
		return sending(at(rocketBroker, plain, unknownName), call.Arg(0))
	}
	set := func(setter string, position, least int) []string {
		for _, n := range message.Body().Calls {
			if x := message.At(n); n.Op == facts.Call && calling(setter)(x) {
				return x.Arg(0).Strings()
			}
		}
		if len(message.Args()) < least {
			return nil
		}
		return message.Arg(position).Strings()
	}
	return sending(at(rocketBroker, plain, set("setTopic", 0, 2), set("setTags", 1, 3)...), message)
}

func rocketListeners(m *link.Member) []end {
	if m.Name != "onMessage" && m.Name != "consume" {
		return nil
	}
	var ends []end
	for _, c := range append([]*link.Class{m.Class}, m.Class.Subtypes()...) {
		a := c.Annotations().Find("RocketMQMessageListener")
		if a == nil || c.File.Test || c.Implementation(m) != m {
			continue
		}
		e := listening(a, func(p *link.Program, s *link.Service) []destination {
			tags := annotated(a, "selectorExpression", "tag")
			if _, kind := a.Arg("selectorType"); kind != nil && kind.Text == "SQL92" {
				tags = nil
			}
			return selecting(annotated(a, "topic"), tags)(p, s)
		})
		if c != m.Class {
			e.line = m.Line()
		}
		if t := c.Type().As("RocketMQListener").Arg(0); !isVague(t) {
			e.payload = t
		}
		ends = append(ends, e)
	}
	return ends
}

// selecting locates a subscription to expressions such as "paid || refunded", one destination for each tag.
func selecting(topics, expressions []string) locator {
	return func(p *link.Program, s *link.Service) []destination {
		var tags []string
		for _, text := range expanded(p, s, expressions) {
			for tag := range strings.SplitSeq(text, "||") {
				tags = append(tags, strings.Trim(tag, " *"))
			}
		}
		return at(rocketBroker, plain, topics, tags...)(p, s)
	}
}

func takesTag(wanted, tag string) bool { return wanted == "" || overlap(wanted, tag) }
