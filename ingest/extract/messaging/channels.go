package messaging

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// MicroProfile Reactive Messaging: code names a channel, and settings connect it to a broker.

const (
	reactivePackage = "org.eclipse.microprofile.reactive.messaging."
	reactiveMessage = reactivePackage + "Message"
	reactiveChannel = reactivePackage + "Channel"
	channelVia      = "channel"
)

var channels = framework{
	calls: []callRule{
		{link.Publishes, []string{reactivePackage + "Emitter", "MutinyEmitter"}, []string{"send", "sendAndAwait", "sendAndForget", "sendMessage", "sendMessageAndAwait", "sendMessageAndForget"}, func(call link.Expr) usage {
			names := call.Body().InjectedWith(call.Kids[0], reactiveChannel).Strings("value")
			return usage{to: channel(link.Publishes, orSetting(names, link.Hole)), class: call.Body().Receiver(call.Node).Arg(0)}
		}},
	},
	declared: func(m *link.Member) []end {
		var ends []end
		if a := m.Annotations().Find(reactiveChannel); a != nil && isStream(m) {
			return []end{{link.Consumes, a.Line(), channel(link.Consumes, a.Strings("value")), unwrapped(m.Type())}}
		}
		for _, a := range annotations(m.Annotations(), reactivePackage+"Incoming") {
			ends = append(ends, listening(a, channel(link.Consumes, a.Strings("value"))))
		}
		for _, a := range annotations(m.Annotations(), reactivePackage+"Outgoing") {
			ends = append(ends, end{link.Publishes, a.Line(), channel(link.Publishes, a.Strings("value")), unwrapped(m.Type())})
		}
		return ends
	},
}

// isStream holds for a field that receives a channel's messages, where an emitter would send them.
func isStream(m *link.Member) bool { return m.IsField() && m.Type().Is("Multi", "Publisher") }

// declareChannels notes which ends of a channel a service has: one with both and no connector stays in the process.
func declareChannels(u *link.Unit, m *link.Member) {
	all := m.Annotations()
	if m.Decl.Kind == facts.Constructor {
		for i := range m.Decl.Params {
			all = slices.Concat(all, m.ParamAnnotations(i))
		}
	}
	for _, a := range all {
		role := link.Publishes
		if a.Class.Is(reactivePackage+"Incoming") || isStream(m) && a.Class.Is(reactiveChannel) {
			role = link.Consumes
		} else if !a.Class.Is(reactiveChannel, reactivePackage+"Outgoing") {
			continue
		}
		u.Port(link.Port{Role: link.Declares, Via: channelVia, Keys: []string{channelKey(role, a.Text("value"))}, Service: u.File.Service(), Line: a.Line()})
	}
}

func channelKey(role link.Role, name string) string {
	return channelVia + " " + string(role) + " " + name
}

func channel(role link.Role, names []string) locator {
	return func(p *link.Program, s *link.Service) []destination {
		direction, opposite := "incoming", link.Publishes
		if role == link.Publishes {
			direction, opposite = "outgoing", link.Consumes
		}
		var all []destination
		for _, name := range names {
			setting := func(fallback string, keys ...string) string {
				for _, key := range keys {
					fallback = "${mp.messaging." + direction + "." + name + "." + key + ":" + fallback + "}"
				}
				return fallback
			}
			connector := p.Expand(s, setting("", "connector"))
			if connector == "" && s != nil && slices.ContainsFunc(p.Ports(channelKey(opposite, name)), func(other *link.Port) bool { return other.Service == s.Name }) {
				all = append(all, local(s, name))
				continue
			}
			broker := brokerOf(p, s, connector, "messaging")
			to := at(broker, plain, []string{setting(name, "topic", "topics", "address", "destination")})
			if broker == rabbitBroker {
				keys := strings.Split(p.Expand(s, setting("", "routing-keys", "default-routing-key")), ",")
				to = at(broker, exchange, []string{setting(name, "exchange.name")}, keys...)
			}
			all = append(all, listed(to)(p, s)...)
		}
		return all
	}
}
