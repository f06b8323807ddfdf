package messaging

import (
	"cmp"
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// Spring Cloud Stream: code names a binding, and settings give its destination.

const streamPrefix = "spring.cloud.stream."

var stream = framework{
	calls: []callRule{
		{link.Publishes, []string{"StreamBridge", "StreamOperations"}, []string{"send"}, func(call link.Expr) usage {
			message := call.Arg(1)
			if len(call.Args()) > 2 && !call.Arg(-1).StaticType().Is("MimeType", "MediaType") {
				message = call.Arg(-1)
			}
			return sending(binding(link.Publishes, namesOf(call.Arg(0)), streamKeys(message)), message)
		}},
		{link.Publishes, []string{"MessageChannel", "org.springframework.cloud.stream.messaging.Source", "org.springframework.cloud.stream.messaging.Processor"},
			[]string{"send"}, outputSend},
	},
	declared: streamEnds,
}

// outputSend reads a send to a channel that @Output declares.
func outputSend(call link.Expr) usage {
	name := ""
	seek(call.At(call.Kids[0]), func(x link.Expr) bool {
		if m := x.Body().Target(x.Node); m.InWorkspace() && m.Annotations().Find("Output") != nil {
			name = cmp.Or(m.Annotations().Find("Output").Text("value"), m.Name)
		} else if x.Op == facts.Call && x.Text == "output" && !m.InWorkspace() {
			name = "output"
		}
		return name != ""
	})
	if name == "" {
		return usage{}
	}
	return sending(binding(link.Publishes, []string{name}, streamKeys(call.Arg(0))), call.Arg(0))
}

func streamKeys(message link.Expr) []string {
	if tag, ok := header(message, "PROPERTY_TAGS", "TAGS"); ok {
		return tag.Strings()
	}
	return nil
}

func streamEnds(m *link.Member) []end {
	if a := m.Annotations().Find("StreamListener"); a != nil {
		return withReply(m, []end{listening(a, namedBinding(link.Consumes, a))}, func(reply *link.Annotation) locator { return namedBinding(link.Publishes, reply) })
	}
	if m.Annotations().Find("Bean") == nil {
		return nil
	}
	var ends []end
	t := m.Type()
	if t.Is("java.util.function.Consumer", "java.util.function.Function") {
		ends = append(ends, end{link.Consumes, m.Line(), functionBinding(link.Consumes, m), unwrapped(t.Arg(0))})
	}
	if t.Is("java.util.function.Supplier", "java.util.function.Function") {
		ends = append(ends, end{link.Publishes, m.Line(), functionBinding(link.Publishes, m), unwrapped(t.Arg(max(0, len(t.Args)-1)))})
	}
	return ends
}

func namedBinding(role link.Role, a *link.Annotation) locator {
	return func(p *link.Program, s *link.Service) []destination {
		names := a.Strings("value", "target")
		if _, n := a.Arg("value", "target"); n != nil && slices.Contains(names, link.Hole) && (n.Text == "INPUT" || n.Text == "OUTPUT") {
			names = []string{strings.ToLower(n.Text)} // the library's own Sink, Source and Processor
		}
		return binding(role, names, nil)(p, s)
	}
}

// functionBinding locates the input or output of a function, if the service binds it. Of composed
// functions, the first has the input and the last the output.
func functionBinding(role link.Role, m *link.Member) locator {
	return func(p *link.Program, s *link.Service) []destination {
		name, suffix := beanName(m), "-in-0"
		if role == link.Publishes {
			suffix = "-out-0"
		}
		candidates := []string{name}
		for definition := range strings.SplitSeq(p.Expand(s, "${spring.cloud.function.definition:${"+streamPrefix+"function.definition:}}"), ";") {
			parts := strings.FieldsFunc(definition, func(r rune) bool { return r == '|' || r == ',' || r == ' ' })
			if len(parts) > 0 && (role == link.Consumes && parts[0] == name || role == link.Publishes && parts[len(parts)-1] == name) {
				candidates = append(candidates, strings.Join(parts, "|"), strings.Join(parts, ""))
			}
		}
		for _, candidate := range candidates {
			bound := p.Expand(s, "${"+streamPrefix+"function.bindings."+candidate+suffix+":"+candidate+suffix+"}")
			if _, ok := p.Setting(s, streamPrefix+"bindings."+bound+".destination"); ok || bound != candidate+suffix {
				return binding(role, []string{bound}, nil)(p, s)
			}
		}
		return nil
	}
}

func binding(role link.Role, names, tags []string) locator {
	return func(p *link.Program, s *link.Service) []destination {
		var all []destination
		for _, name := range expanded(p, s, names) {
			setting := func(key, fallback string) []string { return []string{"${" + streamPrefix + key + ":" + fallback + "}"} }
			topics := setting("bindings."+name+".destination", name)
			binder := p.Expand(s, setting("bindings."+name+".binder", setting("default-binder", "")[0])[0])
			broker := brokerOf(p, s, p.Expand(s, setting("binders."+binder+".type", binder)[0]), "stream")
			to := at(broker, plain, topics)
			switch {
			case broker == rabbitBroker && role == link.Consumes:
				to = at(broker, exchange, topics, strings.Split(p.Expand(s, setting("rabbit.bindings."+name+".consumer.binding-routing-key", "")[0]), ",")...)
			case broker == rabbitBroker:
				to = at(broker, exchange, topics, producerKey(p.Expand(s, setting("rabbit.bindings."+name+".producer.routing-key-expression", "")[0])))
			case broker == rocketBroker && role == link.Consumes:
				consumer := "rocketmq.bindings." + name + ".consumer."
				to = selecting(topics, setting(consumer+"subscription", setting(consumer+"tags", "")[0]))
			case broker == rocketBroker:
				to = at(broker, plain, topics, tags...)
			}
			all = append(all, listed(to)(p, s)...)
		}
		return all
	}
}

// producerKey evaluates a routing key's expression, which is known only if it is a literal.
func producerKey(text string) string {
	if m := quoted().FindStringSubmatch(text); m != nil {
		return m[1]
	} else if text != "" {
		return link.Hole
	}
	return ""
}

// brokerOf returns the broker that a binder's name tells of, or else the only one among the
// service's libraries of a family.
func brokerOf(p *link.Program, s *link.Service, binder, family string) string {
	hints := []string{binder}
	for _, m := range p.Project().Modules {
		if binder == "" && s != nil && slices.Contains(s.Modules, m.Dir) {
			hints = append(hints, p.Libraries(m, family)...)
		}
	}
	var brokers []string
	for _, broker := range []string{kafkaBroker, rabbitBroker, rocketBroker, jmsBroker} {
		if strings.Contains(strings.Join(hints, " "), strings.TrimSuffix(broker, "mq")) {
			brokers = append(brokers, broker)
		}
	}
	if len(brokers) != 1 {
		return someBroker
	}
	return brokers[0]
}
