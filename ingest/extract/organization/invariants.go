package organization

import (
	"maps"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/extract/messaging"
	"bizguard/ingest/facts"
	"bizguard/ingest/governance"
	"bizguard/ingest/link"
)

// InvariantID returns the id of a rule's node.
func InvariantID(rule string) string { return "invariant://" + rule }

func rulesOf(u *link.Unit) []placed[governance.Rule] {
	if u.File.Facts.Format != RulesReader.Format {
		return nil
	}
	return link.Document[declared](u.Program, RulesReader.Format, u.File.Path).Rules
}

func declareInvariants(u *link.Unit) {
	for _, r := range rulesOf(u) {
		id := InvariantID(r.Item.ID)
		u.Node(graphdb.Node{ID: id, Type: graphdb.Invariant, Name: r.Item.ID, Line: r.Line, Detail: r.Item.Title})
		owner{r.Item.Owner, u.File.Path, r.Line}.owns(u, id)
		u.Revisit()
	}
}

// traceInvariants ties each rule to the methods that have its effect, and to its guards.
// A name that does not bind is for the rule's check to report.
func traceInvariants(u *link.Unit) {
	for _, r := range rulesOf(u) {
		ids := causes(u, r.Item.Effect)
		for _, q := range r.Item.Requires {
			switch {
			case q.Guard != nil:
				for _, m := range membersOf(u, q.Guard.Call) {
					if m.InWorkspace() {
						ids = append(ids, m.ID())
					}
				}
			case q.Together != nil:
				ids = append(ids, causes(u, *q.Together)...)
			case q.Transitions != nil:
				ids = append(ids, states(u, r, q.Transitions)...)
			}
		}
		slices.Sort(ids)
		for _, id := range slices.Compact(ids) {
			u.Edge(graphdb.Edge{From: InvariantID(r.Item.ID), To: id, Type: graphdb.RealizedBy, Line: r.Line})
		}
	}
}

// causes returns the methods that have an effect themselves.
func causes(u *link.Unit, effect governance.Effect) []string {
	p := u.Program
	switch {
	case effect.Write != "":
		return sources(p.EdgesOfType(graphdb.Writes), func(e graphdb.Edge) bool {
			return strings.HasSuffix(strings.ToLower(e.To), "/"+strings.ToLower(effect.Write))
		})
	case effect.Publish != "":
		return sources(p.EdgesOfType(graphdb.Publishes), func(e graphdb.Edge) bool {
			return messaging.Named(e.To, effect.Publish)
		})
	case effect.Request != "":
		return sources(p.EdgesOfType(graphdb.Requests), func(e graphdb.Edge) bool {
			return effect.Request == "*" || strings.Contains(e.To+"/", "://"+effect.Request+"/")
		})
	}
	var ids []string
	for _, m := range membersOf(u, effect.Call) {
		if m.InWorkspace() {
			ids = append(ids, sources(p.Sources(m.ID()), func(e graphdb.Edge) bool { return e.Type == graphdb.Calls })...)
		} else {
			ids = append(ids, inheritedCallers(u, effect.Call[:len(effect.Call)-len(m.Name)-1], m)...)
		}
	}
	return ids
}

// inheritedCallers finds the calls of a library's method, such as save, on one of the workspace's
// types. They have no edge, so it looks in the code that uses a field of that type.
func inheritedCallers(u *link.Unit, typeName string, m *link.Member) []string {
	var ids []string
	for _, c := range classesOf(u, typeName) {
		files := map[string]bool{}
		for _, e := range u.Program.Sources(c.ID()) {
			if e.Type == graphdb.UsesType && !link.IsTestPath(e.File) {
				files[e.File] = true
			}
		}
		for _, file := range slices.Sorted(maps.Keys(files)) {
			for _, user := range u.Program.File(file).Members() {
				if b := user.Body(); b != nil && slices.ContainsFunc(b.Calls, func(call *facts.Node) bool {
					return call.Text == m.Name && b.Receiver(call).Is(c.Name)
				}) {
					ids = append(ids, user.ID())
				}
			}
		}
	}
	return ids
}

func sources(edges []graphdb.Edge, keep func(graphdb.Edge) bool) []string {
	var ids []string
	for _, e := range edges {
		if keep(e) && !link.IsTestPath(e.File) {
			ids = append(ids, e.From)
		}
	}
	return ids
}

// states declares those of a state machine, and returns the methods that set its field.
func states(u *link.Unit, r placed[governance.Rule], t *governance.Transitions) []string {
	names := slices.Collect(maps.Keys(t.Allow))
	for _, targets := range t.Allow {
		names = append(names, targets...)
	}
	slices.Sort(names)
	var writers []string
	var fields []*link.Member
	for _, m := range membersOf(u, t.Field) {
		if field := m.Class.Field(m.Name); field != nil {
			fields = append(fields, field)
			writers = append(writers, sources(u.Program.Sources(field.ID()), func(e graphdb.Edge) bool { return e.Type == graphdb.WritesField })...)
		}
	}
	for _, name := range slices.Compact(names) {
		id := "state://" + r.Item.ID + "/" + name
		u.Node(graphdb.Node{ID: id, Type: graphdb.State, Name: name, Line: r.Line, Detail: t.Field})
		u.Edge(graphdb.Edge{From: InvariantID(r.Item.ID), To: id, Type: graphdb.Contains, Line: r.Line})
		for _, holder := range fields {
			if kind := holder.Type(); kind != nil && kind.Class.InWorkspace() && kind.Class.Field(name) != nil {
				holder = kind.Class.Field(name)
			}
			u.Edge(graphdb.Edge{From: id, To: holder.ID(), Type: graphdb.RealizedBy, Line: r.Line})
		}
	}
	return writers
}
