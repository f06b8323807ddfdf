package contract

import (
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/extract/lineage"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
	"bizguard/ingest/shape"
	"bizguard/ingest/wire"
	"bizguard/policy"
)

// reads returns where a party is seen to read the value at a path, or a part of it.
func (c *check) reads(p *wire.Party, path string) (evidence []policy.Evidence) {
	for _, use := range p.Uses() {
		if use.How == wire.Reads && shape.Under(use.Path, path) {
			evidence = append(evidence, c.evidence(p.Program, use.File, use.Line, p.Service, "reads", use.Path, "here"))
		}
	}
	return evidence
}

// use says whether a party relies on the value at a path of what it takes. The value is followed
// as far as it can be; from where it escapes, any use of its field by the service counts.
func (c *check) use(p *wire.Party, path string) (effect, []policy.Evidence) {
	evidence := c.reads(p, path)
	var escape *wire.Use
	for _, use := range p.Uses() {
		if use.How == wire.Forwards && shape.Under(path, use.Path) && evidence == nil {
			evidence = append(evidence, c.evidence(p.Program, use.File, use.Line, p.Service, "forwards it here"))
		} else if use.How == wire.Escapes && (shape.Under(path, use.Path) || shape.Under(use.Path, path)) {
			escape = &use
		}
	}
	if evidence != nil {
		return breaks, evidence
	}
	if escape == nil {
		return unnoticed, nil
	}
	field, holder := p.Takes.At(path)
	if field == nil && holder != nil && holder.Name != "" {
		return unnoticed, nil
	}
	if field == nil || field.Symbol == "" {
		return mayBreak, []policy.Evidence{c.evidence(p.Program, escape.File, escape.Line, p.Service, "hands it on here")}
	}
	if e, evidence := c.useOfField(p, field, wire.ClassOf(holder)); e != unnoticed {
		return e, evidence
	}
	// A library that the value passes through may have lost its type, so that no read resolves.
	_, name, _ := strings.Cut(field.Symbol, "#")
	capital := facts.Capital(name)
	for _, use := range p.Uses() {
		if use.How != wire.Escapes {
			continue
		}
		if lines := mentions(p.Program.File(use.File), []string{"get" + capital, "is" + capital}); lines != nil {
			return mayBreak, []policy.Evidence{c.evidence(p.Program, use.File, lines[0], p.Service, "may read", name, "here")}
		}
	}
	return unnoticed, nil
}

// useOfField looks for any use of a field by a party's service, and for any of its class, if one is given.
func (c *check) useOfField(p *wire.Party, field *shape.Field, class string) (effect, []policy.Evidence) {
	var evidence []policy.Evidence
	add := func(file string, line int, verb string) {
		evidence = append(evidence, c.evidence(p.Program, file, line, p.Service, verb, field.Name, "here"))
	}
	if m := p.Program.Member(field.Symbol); m != nil && !m.IsField() {
		add(field.File, field.Line, "takes")
	}
	evidence = append(evidence, c.readers(p, field)...)
	for _, e := range p.Program.EdgesFrom(field.Symbol) {
		if e.Type == graphdb.FlowsTo && e.Detail != "" && packages(p, e.File) {
			add(e.File, e.Line, "copies")
		} else if e.Type == graphdb.MapsTo && packages(p, e.File) {
			add(e.File, e.Line, "stores")
		}
	}
	if sent := in(p.Service, p.Program.Ports(lineage.SentKey(class))); len(sent) > 0 && evidence == nil {
		add(sent[0].File, sent[0].Line, "forwards")
	}
	if evidence != nil {
		return breaks, evidence
	}
	for _, port := range p.Program.Ports(lineage.ReflectedKey(class)) {
		if packages(p, port.File) {
			add(port.File, port.Line, "may use reflection to read")
			return mayBreak, evidence
		}
	}
	return unnoticed, nil
}

// readers returns where a party's service reads a field, of whatever object.
func (c *check) readers(p *wire.Party, field *shape.Field) (evidence []policy.Evidence) {
	if field == nil || field.Symbol == "" {
		return nil
	}
	for _, e := range p.Program.EdgesTo(field.Symbol) {
		if e.Type == graphdb.ReadsField && runs(p, e) {
			evidence = append(evidence, c.evidence(p.Program, e.File, e.Line, p.Service, "reads", field.Name, "here"))
		}
	}
	return evidence
}

// packages says whether a file is part of a party's service.
func packages(p *wire.Party, file string) bool {
	s := p.Program.Project().Service(p.Service)
	return s != nil && !link.IsTestPath(file) && slices.Contains(s.Modules, p.Program.Project().ModuleOf(file).Dir)
}

// runs says whether a party's service runs the start of an edge. A class's boilerplate counts only where it is called.
func runs(p *wire.Party, e graphdb.Edge) bool {
	if !packages(p, e.File) {
		return false
	}
	m := p.Program.Member(e.From)
	switch {
	case m == nil || m.Accessed() != nil || slices.Contains([]string{"toString", "equals", "hashCode"}, m.Name):
		return false
	case m.Decl.Kind == facts.Constructor:
		return slices.ContainsFunc(p.Program.EdgesTo(m.ID()), func(call graphdb.Edge) bool { return call.Type == graphdb.Calls && packages(p, call.File) }) ||
			m.Class != p.Program.ClassByID(e.To) || len(m.Decl.Params) == 0
	}
	return slices.ContainsFunc(m.Runners(), func(s *link.Service) bool { return s.Name == p.Service })
}

func (c *check) writes(p *wire.Party, symbol string) (evidence []policy.Evidence) {
	for _, e := range p.Program.EdgesTo(symbol) {
		if e.Type == graphdb.WritesField && runs(p, e) || e.Type == graphdb.FlowsTo && e.Detail != "" && packages(p, e.File) {
			evidence = append(evidence, c.evidence(p.Program, e.File, e.Line, p.Service, "sets it here"))
		}
	}
	return evidence
}

// setsItself holds for a field that the reader's own code fills after it has read the rest.
func (c *check) setsItself(p *wire.Party, field *shape.Field) bool {
	return field.Symbol != "" && slices.ContainsFunc(c.writes(p, field.Symbol), func(e policy.Evidence) bool { return e.File != field.File })
}

// fills says whether a party gives a value to a field that it sends: breaks if it does, and
// mayBreak if it sends objects that were made elsewhere.
func (c *check) fills(p *wire.Party, field *shape.Field, holder *shape.Shape) (effect, []policy.Evidence) {
	if field == nil || field.Symbol == "" || holder == nil {
		return breaks, nil
	}
	if m := p.Program.Member(field.Symbol); m == nil || !m.IsField() || !m.Decl.Code.Absent() {
		return breaks, nil
	}
	if evidence := c.writes(p, field.Symbol); evidence != nil {
		return breaks, evidence
	}
	makes := slices.ContainsFunc(holder.Fields, func(other shape.Field) bool { return other.Symbol != "" && c.writes(p, other.Symbol) != nil })
	stored := slices.ContainsFunc(p.Program.EdgesFrom(field.Symbol), func(e graphdb.Edge) bool { return e.Type == graphdb.MapsTo })
	if makes && !stored && !takes(p, wire.ClassOf(holder)) {
		return unnoticed, nil
	}
	return mayBreak, nil
}

// takes says whether a party's service gets objects of a class from the wire.
func takes(p *wire.Party, class string) bool {
	return len(in(p.Service, p.Program.Ports(lineage.TakenKey(class)))) > 0
}

// compares finds a client that reads an enum as text and has one of its values as a constant.
func (c *check) compares(p *wire.Party, path, value string) (effect, []policy.Evidence) {
	_, reads := c.use(p, path)
	for _, read := range reads {
		m := p.Program.File(read.File).MemberAt(read.Line)
		if m == nil || m.Body() == nil {
			continue
		}
		b := m.Body()
		for n := range b.Root.All() {
			constant := n.Op == facts.String || b.Target(n).InWorkspace() && b.Target(n).IsField() && b.Target(n).Has(facts.Static)
			if constant && slices.Contains(b.Strings(n), value) {
				return breaks, []policy.Evidence{c.evidence(p.Program, read.File, n.Line, p.Service, "looks for", value, "here")}
			}
		}
	}
	return unnoticed, nil
}
