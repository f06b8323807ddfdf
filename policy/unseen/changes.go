package unseen

import (
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
	"bizguard/ingest/source"
	"bizguard/ingest/wire"
	"bizguard/policy"
	"bizguard/policy/contract"
	"bizguard/query"
)

// A change is one to something that another repository may have a side in.
type change struct {
	subject, what string
	file          string
	line          int
	before        bool
}

// breaking returns the changes that would break a user of a contract or a library, if it had one.
func breaking(in *policy.Input) (found []change) {
	for _, f := range contract.Check.Run(in) {
		if contract.ConcernsClients(f) {
			what, _, _ := strings.Cut(f.Message, "; ")
			found = append(found, change{f.Rule + " " + f.Subject, what, f.File, f.Line, f.Before})
		}
	}
	for _, symbol := range in.Changed {
		if symbol.How != query.Removed || symbol.Test || graphdb.Kinds[symbol.Type] != graphdb.Code || !isLibrary(in, symbol.File) {
			continue
		}
		// A private field may have generated accessors, or be on the wire.
		if m := in.Before.Member(symbol.ID); m == nil || !m.Has(facts.Private) || m.IsField() && !m.Has(facts.Static) {
			found = append(found, change{symbol.ID, "the library loses " + symbol.Name, symbol.File, symbol.Line, true})
		}
	}
	return found
}

func isLibrary(in *policy.Input, file string) bool {
	return len(in.Before.Project().ModuleOf(file).Services) == 0
}

// relying returns the calls and listeners that expect something new of a provider which is not in the workspace.
func relying(in *policy.Input) (found []change) {
	// The index traces a class only to the clients whose provider it has, so a changed one may be any client's.
	reshaped := slices.ContainsFunc(in.Changed, func(s query.Symbol) bool { return !s.Test && (s.Type == graphdb.Class || s.Type == graphdb.Field) })
	touched := func(port *link.Port) bool {
		return reshaped || slices.Contains(in.Relinked, port.File) ||
			slices.ContainsFunc(in.Edits, func(e source.Edit) bool { return e.OldPath == port.File || e.NewPath == port.File })
	}
	clients := func(p *link.Program) []*link.Port {
		ports := slices.Concat(p.AllPorts(link.Requests, wire.HTTP), p.AllPorts(link.Requests, wire.GRPC),
			p.AllPorts(link.Requests, wire.Dubbo), p.AllPorts(link.Consumes, wire.Message))
		return slices.DeleteFunc(ports, func(port *link.Port) bool {
			return !touched(port) || link.IsTestPath(port.File) || wire.IsLinked(port) && len(wire.Side(p, port.Node, true)) > 0
		})
	}
	target := func(port *link.Port) string { return strings.TrimSpace(port.Verb + " " + port.Address) }
	expected := map[[2]string]bool{}
	for _, port := range clients(in.Before) {
		expected[[2]string{target(port), wire.At(in.Before, port).Digest()}] = true
	}
	for _, port := range clients(in.After) {
		if !expected[[2]string{target(port), wire.At(in.After, port).Digest()}] {
			found = append(found, change{target(port), "the use of " + target(port) + " is new or changed", port.File, port.Line, false})
		}
	}
	return found
}
