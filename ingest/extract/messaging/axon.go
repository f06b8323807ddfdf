package messaging

import "bizguard/ingest/link"

// Axon routes a command, an event or a query by its class, and a handler also takes subclasses.

var axon = framework{
	calls: []callRule{
		{link.Publishes, []string{"CommandGateway", "ReactorCommandGateway"}, []string{"send", "sendAndWait"}, axonSend},
		{link.Publishes, []string{"QueryGateway", "ReactorQueryGateway"}, []string{"query", "scatterGather", "subscriptionQuery", "streamingQuery"}, axonSend},
		{link.Publishes, []string{"EventGateway", "org.axonframework.eventhandling.EventBus"}, []string{"publish"}, axonSend},
		{link.Publishes, []string{"AggregateLifecycle"}, []string{"apply"}, axonSend},
	},
	declared: func(m *link.Member) []end {
		a := m.Annotations().Find("org.axonframework.commandhandling.CommandHandler", "org.axonframework.eventhandling.EventHandler",
			"org.axonframework.queryhandling.QueryHandler", "SagaEventHandler", "EventSourcingHandler")
		if a == nil || len(m.Decl.Params) == 0 {
			return nil
		}
		return []end{{link.Consumes, a.Line(), axonMessage(m.ParamTypes()[0]), m.ParamTypes()[0]}}
	},
}

func axonSend(call link.Expr) usage {
	message := call.Arg(0)
	if wrapped, ok := option(message, "asEventMessage", "asCommandMessage"); ok {
		message = wrapped
	}
	return sending(axonMessage(payloadOf(message)), message)
}

func axonMessage(t *link.Type) locator {
	d := destination{broker: axonBroker, name: link.Hole}
	if !isVague(t) {
		d.name = t.Class.Name
		for _, ancestor := range t.Class.Ancestors()[1:] {
			d.kinds = append(d.kinds, ancestor.Class.Name)
		}
	}
	return func(*link.Program, *link.Service) []destination { return []destination{d} }
}
