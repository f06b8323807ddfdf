package messaging

import (
	"slices"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

var (
	jmsTemplates = []string{"JmsTemplate", "JmsOperations", "JmsMessagingTemplate"}
	jmsSessions  = []string{"javax.jms.Session", "jakarta.jms.Session", "JMSContext"}
)

var jms = framework{
	calls: []callRule{
		{link.Publishes, jmsTemplates, []string{"send", "convertAndSend", "sendAndReceive", "convertSendAndReceive"}, jmsSend},
		{link.Publishes, []string{"javax.jms.MessageProducer", "jakarta.jms.MessageProducer", "JMSProducer", "JMSContext"}, []string{"send"}, jmsSend},
		{link.Consumes, jmsTemplates, []string{"receive", "receiveAndConvert"}, jmsDestination},
		{link.Consumes, jmsSessions, []string{"createConsumer", "createDurableSubscriber", "createSharedConsumer"}, jmsDestination},
		{link.Consumes, []string{"DefaultMessageListenerContainer", "SimpleJmsListenerEndpoint"}, []string{"setDestination", "setDestinationName"}, jmsDestination},
	},
	declared: jmsListeners,
}

func jmsSend(call link.Expr) usage {
	first := call.Arg(0)
	if len(call.Args()) > 1 && first.StaticType().Is("String", "Destination", "Queue", "Topic", "ActiveMQQueue", "ActiveMQTopic") {
		return sending(at(jmsBroker, plain, namesOf(first)), call.Arg(1))
	}
	if producer, ok := chained(call.At(call.Kids[0]), calling("createProducer")); ok {
		return sending(at(jmsBroker, plain, namesOf(producer.Arg(0))), first)
	}
	names := configured(call, "setDefaultDestination", "setDefaultDestinationName")
	return sending(at(jmsBroker, plain, orSetting(names, "${spring.jms.template.default-destination}")), first)
}

func jmsDestination(call link.Expr) usage {
	return usage{to: at(jmsBroker, plain, namesOf(call.Arg(0)))}
}

func jmsListeners(m *link.Member) []end {
	var ends []end
	for _, a := range annotations(m.Annotations(), "JmsListener") {
		ends = append(ends, listening(a, written(jmsBroker, plain, a, "destination")))
	}
	if m.Name == "onMessage" && !m.Has(facts.Abstract) {
		for _, a := range m.Class.Annotations().Find("MessageDriven").Nested("activationConfig") {
			if slices.Contains([]string{"destination", "destinationLookup"}, a.Text("propertyName")) {
				ends = append(ends, listening(a, written(jmsBroker, plain, a, "propertyValue")))
			}
		}
	}
	return withReply(m, ends, func(reply *link.Annotation) locator { return written(jmsBroker, plain, reply, "value") })
}
