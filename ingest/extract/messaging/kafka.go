package messaging

import "bizguard/ingest/link"

var kafkaTemplates = []string{"KafkaTemplate", "KafkaOperations", "ReplyingKafkaTemplate", "RoutingKafkaTemplate", "ReactiveKafkaProducerTemplate",
	"KafkaProducer", "org.apache.kafka.clients.producer.Producer"}

var kafka = framework{
	calls: []callRule{
		{link.Publishes, kafkaTemplates, []string{"send", "sendDefault", "sendAndReceive"}, kafkaSend},
		{link.Publishes, []string{"KStream", "KTable", "StreamsBuilder"}, []string{"to"}, kafkaTopics},
		{link.Consumes, []string{"StreamsBuilder"}, []string{"stream", "table", "globalTable"}, kafkaTopics},
		{link.Consumes, []string{"KafkaConsumer", "org.apache.kafka.clients.consumer.Consumer", "ReceiverOptions"}, []string{"subscribe", "subscription"}, kafkaTopics},
		{link.Consumes, []string{"ContainerProperties"}, []string{constructor}, kafkaTopics},
	},
	declared: kafkaListeners,
}

func kafkaSend(call link.Expr) usage {
	first := call.Arg(0)
	if call.Text != "sendDefault" && first.Node != nil {
		if t := first.StaticType(); t.Is("String") || len(call.Args()) > 1 && !t.Is("ProducerRecord") {
			return sending(at(kafkaBroker, plain, namesOf(first)), call.Arg(-1))
		}
		if record, ok := creation(first, "ProducerRecord"); ok {
			return sending(at(kafkaBroker, plain, namesOf(record.Arg(0))), first)
		}
		if topic, ok := header(first, "TOPIC", "kafka_topic"); ok {
			return sending(at(kafkaBroker, plain, namesOf(topic)), first)
		}
		if first.StaticType().Is("ProducerRecord") {
			return sending(at(kafkaBroker, plain, unknownName), first)
		}
	}
	return sending(at(kafkaBroker, plain, orSetting(configured(call, "setDefaultTopic"), "${spring.kafka.template.default-topic}")), call.Arg(-1))
}

// recordValue returns the value among a ProducerRecord's arguments, which only headers may follow.
func recordValue(record link.Expr) link.Expr {
	if len(record.Args()) > 4 && record.Arg(-1).StaticType().Is("Iterable", "Headers", "RecordHeaders") {
		return record.Arg(-2)
	}
	return record.Arg(-1)
}

func kafkaTopics(call link.Expr) usage {
	topics := call.Arg(0)
	if _, ok := chained(topics, calling("compile")); ok {
		return usage{to: at(kafkaBroker, pattern, namesOf(topics))}
	}
	return usage{to: listed(at(kafkaBroker, plain, namesOf(topics)))}
}

func kafkaListeners(m *link.Member) []end {
	var ends []end
	for _, a := range listeners(m, "KafkaListener", "KafkaHandler") {
		switch {
		case has(a, "topicPartitions"):
			for _, partition := range a.Nested("topicPartitions") {
				ends = append(ends, listening(a, written(kafkaBroker, plain, partition, "topic")))
			}
		case has(a, "topics"):
			ends = append(ends, listening(a, written(kafkaBroker, plain, a, "topics")))
		default:
			ends = append(ends, listening(a, written(kafkaBroker, pattern, a, "topicPattern")))
		}
	}
	return withReply(m, ends, func(reply *link.Annotation) locator { return written(kafkaBroker, plain, reply, "value") })
}

func listening(a *link.Annotation, to locator) end {
	return end{role: link.Consumes, line: a.Line(), to: to}
}

// withReply adds to a listener's ends the destination of its result, if @SendTo names one.
func withReply(m *link.Member, ends []end, to func(*link.Annotation) locator) []end {
	if reply := m.Annotations().Find("SendTo"); ends != nil && has(reply, "value") {
		return append(ends, end{link.Publishes, reply.Line(), to(reply), unwrapped(m.Type())})
	}
	return ends
}
