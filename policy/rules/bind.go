package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/extract/messaging"
	"bizguard/ingest/facts"
	"bizguard/ingest/governance"
	"bizguard/policy/flow"
)

// bound is a rule with its names resolved in one state.
type bound struct {
	governance.Rule
	program *flow.Program
	// methodLimit and workLimit bound the proof.
	methodLimit, workLimit int
	effect                 *effect
	// siblings are the other writes to the tables that a named call writes.
	siblings []flow.Site
	tables   []string
	needs    []need
	unbound  []string
	// focus holds the methods that a proof climbs through, unless it is nil.
	focus map[*flow.Method]bool
	// nearest holds the edited methods, and their callers up to the first that lead to the effect.
	nearest map[*flow.Method]bool
	// lostName says that the change is what unbinds a name.
	lostName bool
	// throws gathers the guards that refuse by a throw of their own; those in mustThrow did so before the change.
	throws, mustThrow map[string]bool
}

// need is a requirement with its names resolved.
type need struct {
	governance.Requirement
	// call is the guard or the lock; other the partner or the forbidden forerunner.
	call    *name
	other   *effect
	through []*name
	field   *flow.Method
}

// effect is a declared effect with the places where it happens.
type effect struct {
	governance.Effect
	call  *name
	sites []flow.Site
}

func (e *effect) at(site flow.Site) bool { return e != nil && slices.Contains(e.sites, site) }

func bind(p *flow.Program, rule governance.Rule) *bound {
	b := &bound{Rule: rule, program: p, methodLimit: maxMethods, workLimit: maxRuleWork, throws: map[string]bool{}}
	if rule.Effect != (governance.Effect{}) {
		b.effect = b.bindEffect(rule.Effect)
		b.watchTables(b.effect.tables(p))
	}
	for _, q := range rule.Requires {
		n := need{Requirement: q}
		switch {
		case q.Guard != nil:
			n.call = b.bindName(q.Guard.Call)
		case q.Lock != nil && q.Lock.Call != "":
			n.call = b.bindName(q.Lock.Call)
		case q.Together != nil:
			n.other = b.bindEffect(*q.Together)
		case q.Never != nil && q.Never.After != nil:
			n.other = b.bindEffect(*q.Never.After)
		case q.Transitions != nil:
			n.field = b.bindField(q.Transitions)
		}
		for _, text := range q.OnlyFrom {
			n.through = append(n.through, b.bindName(text))
		}
		b.needs = append(b.needs, n)
	}
	return b
}

func (b *bound) complain(complaint string) {
	if complaint != "" && !slices.Contains(b.unbound, complaint) {
		b.unbound = append(b.unbound, complaint)
	}
}

func (b *bound) bindName(text string) *name {
	n := resolve(b.program, b.At.Root, text)
	if complaint := n.complaint(b.program, false); complaint != "" && !b.callsLibrary(n) {
		b.complain(complaint)
	}
	return n
}

// callsLibrary reports whether a method with no source is called anywhere, or at least near the effect.
func (b *bound) callsLibrary(n *name) bool {
	if len(n.sites(b.program)) > 0 || b.effect == nil {
		return b.effect != nil
	}
	near, _ := ancestors(holders(b.effect.sites))
	for m := range near {
		if body := m.Resolved(); body != nil && slices.ContainsFunc(body.Calls, func(call *facts.Node) bool { return n.surely(flow.Site{Method: m, Node: call}) }) {
			return true
		}
	}
	return false
}

func (b *bound) bindEffect(declared governance.Effect) *effect {
	p, e := b.program, &effect{Effect: declared}
	if declared.Call != "" {
		e.call = resolve(p, b.At.Root, declared.Call)
		e.sites = e.call.sites(p)
		if b.complain(e.call.complaint(p, len(e.sites) > 0)); e.call.member == "" && len(e.call.classes) > 0 {
			b.complain(declared.Call + " is a type; name one of its methods")
		}
		return e
	}
	kind, node, edge := "table", graphdb.Table, graphdb.Writes
	if declared.Publish != "" {
		kind, node, edge = "topic", graphdb.Topic, graphdb.Publishes
	} else if declared.Request != "" {
		kind, node, edge = "service", graphdb.Service, graphdb.Requests
	}
	wanted := cmp.Or(declared.Write, declared.Publish, declared.Request)
	var known []string
	fits := func(target flow.Effect) bool {
		name := target.Name()
		if declared.Request != "" {
			name = target.Host()
		}
		known = append(known, name)
		if declared.Publish != "" && messaging.Named(target.Target, wanted) {
			return true
		}
		return wanted == "*" || wanted == target.Target || wanted == target.Host()+"/"+target.Name() || wanted == name || declared.Write != "" && strings.EqualFold(wanted, name)
	}
	edges := slices.DeleteFunc(p.EdgesOfType(edge), func(edge graphdb.Edge) bool {
		target, _ := flow.EffectOf(edge)
		return !fits(target)
	})
	// A repository's rule about a table means its own table of that name, if it has one.
	if own := slices.DeleteFunc(slices.Clone(edges), func(e graphdb.Edge) bool { return !governance.Within(b.At.Root, e.File) }); len(own) > 0 && declared.Publish == "" {
		edges = slices.DeleteFunc(edges, func(e graphdb.Edge) bool {
			return !slices.Contains(own, e) && (declared.Write == "" || !slices.ContainsFunc(own, func(o graphdb.Edge) bool { return o.To == e.To }))
		})
	}
	e.sites = sitesOf(p, edges)
	if len(edges) == 0 && wanted != "*" && !slices.ContainsFunc(p.NodesOfType(node), func(n graphdb.Node) bool { return fits(flow.Effect{Target: n.ID}) }) {
		b.complain(fmt.Sprintf("no %s is called %s%s", kind, wanted, nearest(wanted, known)))
	}
	return e
}

// sitesOf returns the calls, outside tests, that make the edges.
func sitesOf(p *flow.Program, edges []graphdb.Edge) []flow.Site {
	var sites []flow.Site
	for i, edge := range edges {
		for _, m := range p.Sources(edges[i : i+1]) {
			if site := (flow.Site{Method: m, Node: m.Resolved().Node(edge.Site)}); site.Node != nil && !slices.Contains(sites, site) {
				sites = append(sites, site)
			}
		}
	}
	return sites
}

// tables returns the ids of the tables that a named call itself writes. If it runs code of the workspace, that code's
// write counts where it has just one table, as a data access object's has.
func (e *effect) tables(p *flow.Program) (ids []string) {
	if e.call == nil {
		return nil
	}
	for _, site := range e.sites {
		ids = append(ids, tablesWritten(site.Method, site.Node)...)
	}
	for _, m := range e.bodies(p) {
		if own := tablesWritten(m, m.Resolved().Calls...); len(own) == 1 {
			ids = append(ids, own...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func tablesWritten(m *flow.Method, nodes ...*facts.Node) (ids []string) {
	for _, node := range nodes {
		for _, done := range m.EffectsAt(node) {
			if done.Kind == flow.Write && !slices.Contains(ids, done.Target) {
				ids = append(ids, done.Target)
			}
		}
	}
	return ids
}

// bodies returns the methods with code that a named call may run.
func (e *effect) bodies(p *flow.Program) (methods []*flow.Method) {
	if e.call == nil {
		return nil
	}
	for _, member := range e.call.members {
		if member.InWorkspace() {
			methods = append(append(methods, p.Method(member)), p.Method(member).Implementations()...)
		}
	}
	return slices.DeleteFunc(methods, func(m *flow.Method) bool { return m.Resolved() == nil })
}

// watchTables makes siblings of the other writes to the tables.
func (b *bound) watchTables(ids []string) {
	if len(ids) > 0 && b.effect != nil {
		b.tables = slices.Concat(b.tables, ids)
		own := b.effect.bodies(b.program)
		b.siblings = slices.DeleteFunc(sitesOf(b.program, b.program.EdgesTo(b.tables, graphdb.Writes)), func(site flow.Site) bool {
			return b.effect.at(site) || slices.Contains(own, site.Method)
		})
	}
}

func (b *bound) bindField(t *governance.Transitions) *flow.Method {
	n := resolve(b.program, b.At.Root, t.Field)
	for _, c := range n.classes {
		if field := b.program.Method(c.Field(n.member)); field != nil {
			if states := statesOf(field); states != nil {
				for _, move := range t.Moves() {
					for state := range strings.SplitSeq(move, " > ") {
						if !slices.Contains(states, state) {
							b.complain(fmt.Sprintf("%s has no state %s%s", t.Field, state, nearest(state, states)))
						}
					}
				}
			}
			return field
		}
	}
	b.complain(cmp.Or(n.complaint(b.program, false), t.Field+" is not a field"))
	return nil
}

// statesOf lists the constants of a field's enum, and is nil for a field of another type.
func statesOf(field *flow.Method) (states []string) {
	if t := field.Link.Type(); t != nil && t.Class.InWorkspace() {
		for _, m := range t.Class.Decl.Members {
			if m.Kind == facts.EnumConstant {
				states = append(states, m.Name)
			}
		}
	}
	return states
}

func holders(sites []flow.Site) []*flow.Method {
	methods := make([]*flow.Method, len(sites))
	for i, site := range sites {
		methods[i] = site.Method
	}
	return distinct(methods)
}

// maxAncestors bounds the search for the methods that lead to a guard or another effect.
const maxAncestors = 2000

// ancestors returns the methods and all that may call them.
func ancestors(methods []*flow.Method) (found map[*flow.Method]bool, complete bool) {
	found = map[*flow.Method]bool{}
	for queue := slices.Clone(methods); len(queue) > 0; queue = queue[1:] {
		if m := queue[0]; !found[m] {
			if found[m] = true; len(found) > maxAncestors {
				return found, false
			}
			queue = append(queue, m.Callers()...)
		}
	}
	return found, true
}
