package messaging

import "bizguard/ingest/link"

// Spring Integration's channels are not followed, so each adapter that leaves the process is an unknown.

var integrationAdapters = []string{"org.springframework.integration.amqp.dsl.Amqp", "org.springframework.integration.kafka.dsl.Kafka",
	"org.springframework.integration.jms.dsl.Jms", "org.springframework.integration.http.dsl.Http", "org.springframework.integration.webflux.dsl.WebFlux"}

var integration = framework{calls: []callRule{
	{link.Publishes, integrationAdapters, []string{"outboundAdapter", "outboundChannelAdapter", "outboundGateway", "asyncOutboundGateway"}, adapter},
	{link.Consumes, integrationAdapters, []string{"inboundAdapter", "inboundChannelAdapter", "inboundGateway", "messageDrivenChannelAdapter"}, adapter},
	{link.Publishes, []string{"AmqpOutboundEndpoint", "KafkaProducerMessageHandler", "JmsSendingMessageHandler", "HttpRequestExecutingMessageHandler",
		"PubSubMessageHandler", "SqsMessageHandler", "SnsMessageHandler", "RedisPublishingMessageHandler"}, []string{constructor}, adapter},
	{link.Consumes, []string{"AmqpInboundChannelAdapter", "KafkaMessageDrivenChannelAdapter", "JmsMessageDrivenEndpoint",
		"PubSubInboundChannelAdapter", "SqsMessageDrivenChannelAdapter", "RedisInboundChannelAdapter"}, []string{constructor}, adapter},
}}

func adapter(link.Expr) usage { return usage{to: at(integrationBroker, unfollowed, unknownName)} }
