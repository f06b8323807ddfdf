package contract

import (
	"cmp"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/extract/messaging"
	"bizguard/ingest/extract/rest"
	"bizguard/ingest/governance"
	"bizguard/ingest/link"
	"bizguard/ingest/wire"
	"bizguard/policy"
)

// audience reports a flaw against each sign that an operation or topic has clients whose code
// cannot be read, and says whether there is one.
func (c *check) audience(f flaw, was *link.Port) bool {
	count := len(c.incidents)
	sign := func(e effect, party, reason string, evidence ...policy.Evidence) {
		c.incidents = append(c.incidents, incident{flaw: f, effect: e, party: party, provider: was.Service, reason: reason, evidence: evidence})
	}
	for _, declared := range c.Governance.Contracts {
		if c.lists(declared, was) {
			c.published(f, declared, was.Service)
		}
	}
	clients := wire.Side(c.Before, was.Node, false)
	for _, e := range c.Before.EdgesTo(was.Node) {
		service := strings.TrimPrefix(e.From, link.ServiceID(""))
		if n, ok := c.Before.Node(e.From); ok && n.Service != "" {
			service = n.Service
		}
		switch {
		case e.Type == graphdb.Routes:
			sign(outside, "", "clients outside the workspace reach it through "+service)
		case (e.Type == graphdb.Declared || e.Type == graphdb.Observed) && len(in(service, clients)) == 0:
			certainty := mayBreak
			if f.code == endpointRemoved || f.code == operationRemoved || f.code == topicRemoved {
				certainty = breaks
			}
			sign(certainty, service, "", c.evidence(c.Before, e.File, e.Line, service, "is", strings.ToLower(string(e.Type)), "to depend on it"))
		}
	}
	for _, u := range c.hiding(was) {
		sign(outside, "", "a client that could not be resolved may use it", c.evidence(c.Before, u.File, u.Line, u.Message))
		c.incidents[len(c.incidents)-1].unknown = &u
	}
	if !slices.ContainsFunc(clients, func(client *link.Port) bool { return client.Service != "" }) {
		sign(outside, "", "no service in the workspace uses it, so any client is outside")
	}
	return len(c.incidents) > count
}

// published reports a flaw of a contract that contracts.yaml declares.
func (c *check) published(f flaw, declared governance.Contract, provider string) {
	i := incident{flaw: f, effect: outside, provider: provider, critical: declared.Critical, reason: "it is part of the published contract " + declared.ID}
	if declared.Critical {
		i.reason = "the contract " + declared.ID + " is declared critical"
	}
	i.evidence = []policy.Evidence{{File: declared.At.File, Line: declared.At.Line, Note: i.reason}}
	if declared.Owner != "" {
		i.owners = []string{declared.Owner}
	}
	for _, consumer := range declared.Consumers {
		named := incident{flaw: f, effect: breaks, party: consumer.Name, provider: provider}
		if consumer.Owner != "" {
			named.owners = []string{consumer.Owner}
		}
		c.incidents = append(c.incidents, named)
	}
	c.incidents = append(c.incidents, i)
}

// lists says whether a declared contract covers an operation or topic.
func (c *check) lists(declared governance.Contract, port *link.Port) bool {
	if s := c.Before.Project().Service(port.Service); declared.Service != "" &&
		(s == nil || !slices.Contains(c.Before.Project().Aliases(s), strings.ToLower(declared.Service))) {
		return false
	}
	switch {
	case len(declared.Operations)+len(declared.Topics)+len(declared.Files) == 0:
		return declared.Service != ""
	case port.Via == wire.Message:
		return slices.ContainsFunc(declared.Topics, func(topic string) bool { return messaging.Named(port.Node, topic) })
	case len(declared.Operations) > 0:
		return listsOperation(declared, nameOf(port))
	}
	return port.Via == wire.HTTP && slices.ContainsFunc(c.described(c.Before), func(d *description) bool {
		return slices.Contains(declared.Files, d.file) && d.operation(port) != nil
	})
}

func listsOperation(declared governance.Contract, name string) bool {
	key := func(operation string) string {
		if verb, path, ok := strings.Cut(strings.TrimSpace(operation), " "); ok {
			return rest.EndpointID("", strings.ToUpper(verb), strings.TrimSpace(path))
		}
		return "." + strings.NewReplacer("/", ".", "#", ".").Replace(operation)
	}
	return slices.ContainsFunc(declared.Operations, func(listed string) bool { return strings.HasSuffix(key(name), key(listed)) })
}

// hiding returns the unresolved calls or listeners that could be clients of an operation or topic.
func (c *check) hiding(was *link.Port) []graphdb.Unknown {
	if c.unknowns == nil {
		c.unknowns = append([]graphdb.Unknown{}, where(c.Before.State().Graph().Unknowns(), func(u graphdb.Unknown) bool {
			return strings.HasPrefix(u.Code, "UNRESOLVED_") && !c.settled(u)
		})...)
	}
	return where(c.unknowns, func(u graphdb.Unknown) bool {
		if c.Before.Project().ModuleOf(u.File).Service == cmp.Or(was.Service, "?") {
			return false
		}
		if u.Code == rest.UnresolvedURL {
			return was.Via == wire.HTTP && rest.MayReach(u.Detail, was)
		}
		listens := func(port *link.Port) bool { return port.Role == link.Consumes && messaging.MayHear(port, was) }
		return was.Via == wire.Message && u.Node != "" && slices.ContainsFunc(c.Before.Ports(u.Node), listens)
	})
}

// settled says whether the catalog, as it was before the change, declares what an unknown stands for.
func (c *check) settled(u graphdb.Unknown) bool {
	return u.Node != "" && slices.ContainsFunc(c.Before.EdgesFrom(u.Node), func(e graphdb.Edge) bool { return e.Type == graphdb.Declared })
}
