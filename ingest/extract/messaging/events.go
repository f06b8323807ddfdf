package messaging

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// Spring's application events. Their class is their destination, within one service.

var events = framework{
	calls: []callRule{
		{link.Publishes, []string{"ApplicationEventPublisher", "ApplicationContext", "ConfigurableApplicationContext", "WebApplicationContext", "SpringUtil",
			"ApplicationEventMulticaster", "AbstractAggregateRoot"}, []string{"publishEvent", "multicastEvent", "registerEvent"}, func(call link.Expr) usage {
			if call.Op == facts.MethodRef {
				return usage{to: event(call.StaticType().Arg(0))}
			}
			return sending(event(payloadOf(call.Arg(0))), call.Arg(0))
		}},
	},
	declared: eventListeners,
}

func local(s *link.Service, name string) destination {
	if s != nil {
		name = s.Name + "/" + name
	}
	return destination{broker: inProcess, name: name}
}

func event(t *link.Type) locator {
	return func(_ *link.Program, s *link.Service) []destination {
		if t == nil || t.Class.Is("Object", "ApplicationEvent") {
			return []destination{{broker: inProcess, name: link.Hole}}
		}
		d := local(s, t.Class.Name)
		for _, ancestor := range t.Class.Ancestors()[1:] {
			d.kinds = append(d.kinds, local(s, ancestor.Class.Name).name)
		}
		return []destination{d}
	}
}

func eventListeners(m *link.Member) []end {
	a, line := m.Annotations().Find("org.springframework.context.event.EventListener", "TransactionalEventListener", "ApplicationModuleListener"), m.Line()
	if a != nil {
		line = a.Line()
	} else if m.Name != "onApplicationEvent" {
		return nil
	}
	types := a.Types("value", "classes")
	if params := m.ParamTypes(); len(types) == 0 && len(params) == 1 {
		types = []*link.Type{unwrapped(params[0])}
	}
	var ends []end
	for _, t := range types {
		// The framework's own events have no publisher in the source.
		if t != nil && !t.Class.Is("Object") && !strings.HasPrefix(t.Class.Name, "org.springframework.") {
			ends = append(ends, end{link.Consumes, line, event(t), t})
		}
	}
	return ends
}

// eventProducers finds those of the listener's class or a subclass, and those that are known only by a supertype.
func eventProducers(p *link.Program, listener *link.Port) []*link.Port {
	found := p.Ports(sendKey(destinationOf(listener).name))
	if t := p.File(listener.File).Resolve(listener.Request); t != nil && t.Class.InWorkspace() {
		for _, ancestor := range t.Class.Ancestors()[1:] {
			name := local(p.Project().Service(listener.Service), ancestor.Class.Name).name
			found = append(found, slices.DeleteFunc(p.Ports(sendKey(name)), func(sent *link.Port) bool {
				return destinationOf(sent).name != name || !isOpenType(ancestor)
			})...)
		}
	}
	return slices.DeleteFunc(found, func(sent *link.Port) bool { return sent.Via != Event })
}
