package contract

import (
	"cmp"
	"fmt"
	"slices"

	"bizguard/ingest/link"
	"bizguard/ingest/shape"
	"bizguard/ingest/wire"
	"bizguard/policy"
)

func (c *check) payloads(node string, was, now []*link.Port) {
	if len(now) > 0 && now[0].Via != wire.GRPC {
		c.compare(node, node, was, now)
	}
}

// compare judges the payloads of an operation or topic, whose id may differ between the states.
func (c *check) compare(oldNode, newNode string, was, now []*link.Port) {
	oldClients, newClients := wire.Side(c.Before, oldNode, false), wire.Side(c.After, newNode, false)
	for _, port := range now {
		mine := in(port.Service, was)
		if len(was) == 1 && len(now) == 1 {
			mine = was
		}
		sameType := func(old *link.Port) bool { return old.Request.String() == port.Request.String() }
		earlier := cmp.Or(
			first(mine, func(old *link.Port) bool { return old.Method == port.Method && sameType(old) }), first(mine, sameType),
			first(mine, func(old *link.Port) bool { return old.Method == port.Method || len(mine) == len(in(port.Service, now)) }))
		v := versions{check: c, now: wire.At(c.After, port)}
		if earlier != nil {
			v.was = wire.At(c.Before, earlier)
			v.changes = c.changes(v.was, v.now)
		} else if len(was) > 0 {
			continue // another kind of message on a topic
		}
		for _, service := range servicesOf(oldClients, newClients) {
			if service != "" {
				v.client(service, parties(c.Before, in(service, oldClients)), parties(c.After, in(service, newClients)))
			}
		}
		for _, one := range v.changes {
			if !one.silent && !c.audience(one.flaw, earlier) {
				c.report(one.flaw, unnoticed, "", port.Service)
			}
		}
	}
}

func parties(p *link.Program, ports []*link.Port) []*wire.Party {
	var all []*wire.Party
	for _, port := range ports {
		all = append(all, wire.At(p, port))
	}
	return all
}

// versions is one provider before and after. was is nil for one that is new.
type versions struct {
	*check
	was, now *wire.Party
	changes  []*change
}

// fault is a mismatch between a provider and a client.
type fault struct {
	shape.Mismatch
	channel          channel
	provider, client *wire.Party
	effect           effect
	evidence         []policy.Evidence
}

func (f fault) sides() (writer, reader *wire.Party) {
	if f.channel == response {
		return f.provider, f.client
	}
	return f.client, f.provider
}

func faultsOf(provider *wire.Party, clients []*wire.Party) (all []fault) {
	for _, client := range clients {
		for _, ch := range channels {
			f := fault{channel: ch, provider: provider, client: client}
			if writer, reader := f.sides(); provider != nil && ch.of(writer).Root != nil && ch.of(reader).Root != nil {
				for _, f.Mismatch = range shape.Mismatches(ch.of(writer), ch.of(reader), shape.Jackson, ch.direction()) {
					all = append(all, f)
				}
			}
		}
	}
	return all
}

// is holds for the same fault, also where a new field makes the first path to its class another.
func (f fault) is(other fault) bool {
	name := func(f fault) string {
		if field := cmp.Or(f.Read, f.Written); field != nil {
			return field.Symbol
		}
		return ""
	}
	return f.channel == other.channel && f.Fault == other.Fault && f.Fatal == other.Fatal && (f.Value == nil || other.Value != nil && f.Value.Name == other.Value.Name) &&
		(f.Path == other.Path || name(f) != "" && name(f) == name(other) && (f.Fault == shape.Missing || f.Fault == shape.Unread) && f.Writer.Name == other.Writer.Name && f.Reader.Name == other.Reader.Name)
}

// client judges the calls or listeners of one service.
func (v versions) client(service string, old, now []*wire.Party) {
	baseline := faultsOf(v.was, old)
	harm := func(provider *wire.Party, clients []*wire.Party, rollout bool) []fault {
		fresh := where(faultsOf(provider, clients), func(f fault) bool { return !slices.ContainsFunc(baseline, f.is) })
		for i := range fresh {
			fresh[i].effect, fresh[i].evidence = v.weigh(fresh[i], fresh, old, rollout)
		}
		return where(fresh, func(f fault) bool { return f.effect != unnoticed })
	}
	final := harm(v.now, now, false)
	var oldClient, newClient []fault
	if v.was != nil && v.was.Digest() != v.now.Digest() {
		oldClient, newClient = harm(v.now, old, false), harm(v.was, now, true)
	}
	for _, f := range final {
		byProvider := slices.ContainsFunc(oldClient, f.is)
		party := service
		if !byProvider && v.edits(service) {
			party = ""
		}
		v.report(v.flawOf(f, byProvider), f.effect, party, v.now.Service, f.evidence...)
	}
	for _, one := range v.changes {
		for _, client := range now {
			if e, evidence := v.blind(one, client); e != unnoticed {
				v.report(one.flaw, e, service, v.now.Service, evidence...)
			}
		}
	}
	if service == v.now.Service || v.After.Project().Service(service) == nil {
		return
	}
	for _, f := range oldClient {
		if order := consumerFirst; !slices.ContainsFunc(final, f.is) {
			if len(newClient) > 0 && len(final) == 0 {
				order = noSafeOrder
			}
			if f.effect == mayBreak {
				order = mayBreak
			}
			v.report(v.flawOf(f, true), order, service, v.now.Service, f.evidence...)
		}
	}
	if len(final)+len(oldClient) == 0 && len(newClient) > 0 {
		f := flaw{code: deployOrder, cause: v.now.Node, operation: nameOf(v.now.Port), Place: placeOf(v.now.Port),
			clause: "the new client relies on " + cmp.Or(newClient[0].Path, "a form") + " as only the new provider has it"}
		v.report(f, providerFirst, service, v.now.Service, newClient[0].evidence...)
	}
}

// flawOf returns the change of the provider that causes a fault, or else describes the fault itself.
func (v versions) flawOf(f fault, byProvider bool) flaw {
	if one := first(v.changes, func(one *change) bool {
		return byProvider && one.channel == f.channel && (one.Path == f.Path || one.twin != "" && one.twin == f.Path) &&
			(one.Value == nil) == (f.Value == nil) && (f.Value == nil || f.Value.Name == one.Value.Name)
	}); one != nil {
		return one.flaw
	}
	described := shape.Describe(f.Mismatch, f.channel.direction())
	made := flaw{code: described.Code, cause: v.now.Node + "#" + f.Path, operation: nameOf(v.now.Port),
		clause: f.channel.words(v.now.Port, described.Message), Place: cmp.Or(described.Place, placeOf(v.now.Port))}
	theirs, ours := f.Written, f.Read
	if f.channel != response {
		theirs, ours = ours, theirs
	}
	if byProvider {
		if f.Value != nil {
			made.cause = cmp.Or(f.Value.Symbol, made.cause)
		} else if theirs != nil && theirs.Symbol != "" {
			made.cause = theirs.Symbol
		}
		return made
	}
	made.code, made.cause, made.Place = clientMismatch, f.client.Method+" "+made.cause, placeOf(f.client.Port)
	if ours != nil && ours.File != "" {
		made.cause, made.Place = cmp.Or(ours.Symbol, made.cause), ours.Place
	}
	made.clause = f.channel.words(v.now.Port, f.complaint())
	return made
}

// complaint words a fault that is the client's doing.
func (f fault) complaint() string {
	writer, reader := f.sides()
	subject := "the " + string(f.channel.direction())
	if f.Path != "" {
		subject = fmt.Sprintf("%s field %s", f.channel.direction(), f.Path)
	}
	switch f.Fault {
	case shape.Missing, shape.Omitted:
		return fmt.Sprintf("%s expects %s, which %s does not send", reader.Service, subject, writer.Service)
	case shape.Unread:
		return fmt.Sprintf("%s sends %s, which %s does not take", writer.Service, subject, reader.Service)
	case shape.NewValue:
		return fmt.Sprintf("%s may send value %s of %s, which %s refuses", writer.Service, f.Value.Name, subject, reader.Service)
	}
	return fmt.Sprintf("%s sends %s as %s, and %s reads it as %s", writer.Service, subject, f.Wrote, reader.Service, f.Wants)
}

// paired says whether a path led to a field on both sides before the change.
func (v versions) paired(f fault, old []*wire.Party) bool {
	has := func(p *wire.Party) bool {
		field, _ := f.channel.of(p).At(f.Path)
		return field != nil
	}
	return v.was != nil && has(v.was) && slices.ContainsFunc(old, has)
}

// weigh says whether the code on either side would notice a fault. In a rollout the client is newer than the provider.
func (v versions) weigh(f fault, fresh []fault, old []*wire.Party, rollout bool) (effect, []policy.Evidence) {
	writer, reader := f.sides()
	call := v.evidence(f.client.Program, f.client.File, f.client.Line, f.client.Service, "calls it here")
	if f.client.Role == link.Consumes {
		call.Note = f.client.Service + " listens here"
	}
	known := len(old) > 0 && v.was != nil
	switch paired := v.paired(f, old); f.Fault {
	case shape.Missing:
		if sent, _ := f.channel.of(writer).At(f.Path); sent != nil || f.channel == parameters && shape.Under(f.Path, "path") {
			break
		}
		switch {
		case f.Fatal && !known && shape.Under(f.Path, "header"):
			return mayBreak, []policy.Evidence{call} // an interceptor may add it
		case f.Fatal:
			return breaks, []policy.Evidence{call}
		case f.channel == response && (paired || rollout):
			return v.use(reader, f.Path)
		case f.channel == response:
			if reads := v.reads(reader, f.Path); reads != nil && !v.setsItself(reader, f.Read) {
				return breaks, reads
			}
		case paired && v.needed(reader, f.channel, f.Path) && slices.ContainsFunc(fresh, func(other fault) bool {
			return other.Fault == shape.Unread && other.client == f.client && other.Writer == f.Writer
		}):
			return breaks, []policy.Evidence{call}
		}
	case shape.Unread:
		if f.Fatal {
			return breaks, v.declaredAt(f, call, "refuses fields that this class does not have")
		}
		if f.channel != response && paired && v.needed(v.was, f.channel, f.Path) {
			return v.ifFilled(f, call)
		}
	case shape.Omitted:
		if filled, _ := v.fills(writer, f.Written, f.Writer); filled == unnoticed && f.channel != response {
			return breaks, []policy.Evidence{call}
		} else if filled == mayBreak && known && f.channel != response {
			return mayBreak, []policy.Evidence{call}
		}
	case shape.NewValue, shape.WrongType:
		structural := (f.Writer.Kind == shape.Object) != (f.Reader.Kind == shape.Object) && (f.Writer.Elem != nil || f.Reader.Elem != nil)
		switch {
		case !f.Fatal || !known && f.Fault == shape.WrongType && !structural, f.channel == parameters && f.Reader.Kind == shape.Array:
		case f.channel == response:
			return breaks, v.declaredAt(f, call, "would fail to read it into this")
		default:
			return v.ifFilled(f, call)
		}
	}
	return unnoticed, nil
}

func (v versions) declaredAt(f fault, call policy.Evidence, note string) []policy.Evidence {
	_, reader := f.sides()
	at := f.Reader.Place
	if f.Read != nil && f.Value == nil {
		at = f.Read.Place
	}
	if at.File == "" {
		return []policy.Evidence{call}
	}
	return []policy.Evidence{call, v.evidence(reader.Program, at.File, at.Line, reader.Service, note)}
}

func (v versions) ifFilled(f fault, call policy.Evidence) (effect, []policy.Evidence) {
	_, holder := f.channel.of(f.client).At(f.Path)
	if filled, evidence := v.fills(f.client, f.Written, holder); filled != unnoticed {
		return breaks, append(evidence, call)
	}
	return unnoticed, nil
}

// blind weighs a change for a client whose types do not show it.
func (v versions) blind(one *change, client *wire.Party) (effect, []policy.Evidence) {
	field, holder := one.channel.of(client).At(one.Path)
	call := []policy.Evidence{v.evidence(v.After, client.File, client.Line, client.Service, "calls it here")}
	if one.channel != response {
		switch {
		case one.silent:
		case one.Fault == shape.Omitted && one.Path == "":
			if client.Request == nil {
				return breaks, call
			}
		case one.Path == "" && client.Sends.Root != nil && client.Sends.Root.Kind != shape.Any:
		case one.Fault == shape.OutOfRange && field != nil, field != nil && field.Shape.Kind == shape.Any && one.Fault != shape.Omitted && one.Fault != shape.Unread,
			field == nil && (holder == nil || holder.Open):
			return mayBreak, call
		}
		return unnoticed, nil
	}
	switch {
	case one.Fault == shape.LostValue:
		return v.compares(client, one.Path, one.Value.Name)
	case one.Fault == shape.Opaque || one.Writer.Kind == shape.Null:
		e, evidence := v.use(client, one.Path)
		if one.Fault == shape.Opaque {
			e = min(e, mayBreak)
		}
		return e, evidence
	case field != nil && field.Shape.Kind == shape.Any && one.Fault == shape.WrongType:
		e, evidence := v.use(client, one.Path)
		return min(e, mayBreak), evidence
	case field != nil || holder != nil && holder.Name != "":
		return unnoticed, nil
	}
	worst, evidence := unnoticed, []policy.Evidence(nil)
	for _, use := range client.Untyped() {
		if e, note := mayBreak, "hands it on as a map or a raw type here"; shape.Under(one.Path, use.Path) {
			if use.How == wire.Forwards {
				e, note = breaks, "forwards it here"
			}
			worst, evidence = max(worst, e), append(evidence, v.evidence(v.After, use.File, use.Line, client.Service, note))
		}
	}
	return worst, evidence
}
