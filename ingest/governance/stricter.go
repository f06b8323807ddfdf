package governance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"bizguard/internal/lists"
)

// Weakening is one way in which a change asks less than its base did.
type Weakening struct {
	// Subject is the id of the rule, capability or contract, or else the catalog's key.
	Subject string
	Message string
	// Owner owned the subject in the base, if anyone did.
	Owner string
	// At is the declaration in the change, or in the base if it is gone.
	At Place
}

// Stricter returns the governance under which a change is judged: all that either side demands,
// with the base's owners. A rule that the change alters without only tightening it appears twice,
// as it was and with what is new. Pass the base through Renamed first, so that it follows renames.
func Stricter(base, change Governance) (Governance, []Weakening) {
	var m merger
	return Governance{
		Rules:     m.rules(base.Rules, change.Rules),
		Catalog:   m.catalog(base.Catalog, change.Catalog),
		Contracts: merge(base.Contracts, change.Contracts, func(c Contract) (string, Place) { return c.ID, c.At }, m.contract),
	}, m.weakenings
}

type merger struct{ weakenings []Weakening }

// subject reports the weakenings of one declaration.
type subject struct {
	*merger
	kind, id, owner string
	at              Place
}

func (s subject) weakened(format string, args ...any) {
	message := s.kind + " " + s.id + " " + fmt.Sprintf(format, args...)
	s.weakenings = append(s.weakenings, Weakening{Subject: s.id, Message: message, Owner: s.owner, At: s.at})
}

// kept returns the base's value where it has one, and reports a change to it.
func (s subject) kept(what, old, now string) string {
	if old != "" && old != now {
		s.weakened("changes its %s from %s to %s", what, old, cmp.Or(now, "none"))
	}
	return cmp.Or(old, now)
}

// union returns the items of both sides, and reports those that the change drops.
func union[T comparable](s subject, what string, old, now []T) []T {
	all := slices.Clone(now)
	for _, item := range old {
		if !slices.Contains(now, item) {
			s.weakened("drops the %s %v", what, item)
			all = append(all, item)
		}
	}
	return all
}

// merge pairs declarations by id, in the same root if there is a choice. A removed one is paired with nil.
func merge[T any](base, change []T, identify func(T) (string, Place), pair func(old T, now *T) []T) []T {
	partners := make([]*T, len(base))
	taken := make([]bool, len(change))
	for _, anyRoot := range []bool{false, true} {
		for i, old := range base {
			oldID, oldAt := identify(old)
			for j := range change {
				if id, at := identify(change[j]); partners[i] == nil && !taken[j] && id == oldID && (anyRoot || at.Root == oldAt.Root) {
					partners[i], taken[j] = &change[j], true
				}
			}
		}
	}
	var all []T
	for i, old := range base {
		all = append(all, pair(old, partners[i])...)
	}
	for j, now := range change {
		if !taken[j] {
			all = append(all, now)
		}
	}
	return all
}

func (m *merger) rules(base, change []Rule) []Rule {
	return merge(base, change, func(r Rule) (string, Place) { return r.ID, r.At }, func(old Rule, now *Rule) []Rule {
		if old.Mode.Rank() < Warning.Rank() { // still on trial, so its author may do as they like
			if now == nil {
				return nil
			}
			return []Rule{*now}
		}
		if now == nil {
			subject{m, "rule", old.ID, old.Owner, old.At}.weakened("is removed")
			return []Rule{old}
		}
		return m.rule(old, *now)
	})
}

func (m *merger) rule(old, now Rule) []Rule {
	s := subject{m, "rule", old.ID, old.Owner, now.At}
	now.Owner = s.kept("owner", old.Owner, now.Owner)
	before := len(m.weakenings)
	if now.Mode.Rank() < old.Mode.Rank() {
		s.weakened("goes from %s to %s mode", old.Mode, now.Mode)
	}
	if now.Severity.Rank() < old.Severity.Rank() {
		s.weakened("goes from %s to %s severity", old.Severity, now.Severity)
	}
	if now.Effect != old.Effect {
		s.weakened("no longer protects %s", old.Effect)
	}
	for _, q := range old.Requires {
		if !impliedBy(now.Requires, q) {
			s.weakened("no longer requires %s", q)
		}
	}
	if len(m.weakenings) == before {
		return []Rule{now}
	}
	if now.Effect == old.Effect && (old.Blocks() || !now.Blocks()) && (old.Enforced() || !now.Enforced()) {
		now.Requires = slices.DeleteFunc(slices.Clone(now.Requires), func(q Requirement) bool { return impliedBy(old.Requires, q) })
	}
	if len(now.Requires) == 0 {
		return []Rule{old}
	}
	return []Rule{old, now}
}

func impliedBy(requirements []Requirement, weak Requirement) bool {
	return slices.ContainsFunc(requirements, func(strong Requirement) bool { return implies(strong, weak) })
}

// implies reports whether all code that meets strong also meets weak.
func implies(strong, weak Requirement) bool {
	narrows := func(strong, weak string) bool { return weak == "" || strong == weak }
	switch {
	case strong.Guard != nil && weak.Guard != nil:
		a, b := strong.Guard, weak.Guard
		sameAnswer := a.Returns == b.Returns || a.Returns != nil && b.Returns != nil && *a.Returns == *b.Returns
		return a.Call == b.Call && narrows(a.Key, b.Key) && sameAnswer
	case strong.Lock != nil && weak.Lock != nil:
		return narrows(strong.Lock.Call, weak.Lock.Call) && narrows(strong.Lock.Key, weak.Lock.Key)
	case strong.Annotated != nil:
		return lists.Subset(strong.Annotated, weak.Annotated)
	case strong.OnlyFrom != nil:
		return lists.Subset(strong.OnlyFrom, weak.OnlyFrom)
	case strong.Transitions != nil && weak.Transitions != nil:
		return strong.Transitions.Field == weak.Transitions.Field && lists.Subset(strong.Transitions.Moves(), weak.Transitions.Moves())
	}
	return strong.String() == weak.String()
}

func (m *merger) catalog(old, now Catalog) Catalog {
	s := subject{m, "the", "catalog", old.FallbackOwner, cmp.Or(now.At, old.At)}
	now.FallbackOwner = s.kept("fallback owner", old.FallbackOwner, now.FallbackOwner)
	if len(old.RootOwners)+len(now.RootOwners) > 0 {
		owners := map[string]string{}
		maps.Copy(owners, old.RootOwners)
		maps.Copy(owners, now.RootOwners)
		// A folder's first owner of its own takes over from the one around it.
		for _, root := range slices.Sorted(maps.Keys(owners)) {
			owners[root] = s.kept("fallback owner for "+root, old.FallbackFor(root+"/"), now.RootOwners[root])
		}
		now.RootOwners = owners
	}
	now.Repositories = union(s, "repository", old.Repositories, now.Repositories)
	now.Capabilities = merge(old.Capabilities, now.Capabilities, func(c Capability) (string, Place) { return c.ID, c.At }, m.capability)
	now.Edges = s.edges(old.Edges, now.Edges)
	return now
}

func (s subject) edges(base, change []Edge) []Edge {
	proposed := mapped(change, func(e Edge) Edge { e.Proposed = true; return e })
	all := merge(base, proposed, func(e Edge) (string, Place) { return e.From + "\n" + e.To, e.At }, func(old Edge, now *Edge) []Edge {
		if now == nil {
			s.at = old.At
			s.weakened("drops the edge from %s to %s", old.From, old.To)
		}
		return []Edge{old}
	})
	for _, e := range all {
		if e.Proposed {
			s.at = e.At
			s.weakened("gains an edge to %s, which settles the unknowns in %s", e.To, e.From)
		}
	}
	return all
}

func (m *merger) capability(old Capability, changed *Capability) []Capability {
	if changed == nil {
		subject{m, "capability", old.ID, old.Owner, old.At}.weakened("is removed")
		return []Capability{old}
	}
	now := *changed
	s := subject{m, "capability", old.ID, old.Owner, now.At}
	now.Owner = s.kept("owner", old.Owner, now.Owner)
	now.Symbols = union(s, "symbol", old.Symbols, now.Symbols)
	now.Paths = union(s, "path", old.Paths, now.Paths)
	now.Tests = merge(old.Tests, now.Tests, func(t Test) (string, Place) { return t.Name, t.At }, func(old Test, now *Test) []Test {
		if now == nil {
			s.weakened("drops the test %s", old.Name)
		} else if old.Dir != now.Dir || !slices.Equal(old.Command, now.Command) {
			s.weakened("changes how the test %s is run", old.Name)
		}
		return []Test{old}
	})
	return []Capability{now}
}

func (m *merger) contract(old Contract, changed *Contract) []Contract {
	if changed == nil {
		subject{m, "contract", old.ID, old.Owner, old.At}.weakened("is removed")
		return []Contract{old}
	}
	now := *changed
	s := subject{m, "contract", old.ID, old.Owner, now.At}
	if old.Critical && !now.Critical {
		s.weakened("is no longer critical")
		now.Critical = true
	}
	now.Owner = s.kept("owner", old.Owner, now.Owner)
	now.Service = s.kept("service", old.Service, now.Service)
	now.Operations = union(s, "operation", old.Operations, now.Operations)
	now.Topics = union(s, "topic", old.Topics, now.Topics)
	now.Files = union(s, "file", old.Files, now.Files)
	now.Consumers = union(s, "consumer", old.Consumers, now.Consumers)
	if old.whole() && !changed.whole() {
		s.weakened("no longer covers the whole of %s", old.Service)
		return []Contract{old, now}
	}
	return []Contract{now}
}

// whole reports whether the contract names only a service, and so covers all that it offers.
func (c Contract) whole() bool { return len(c.Operations)+len(c.Topics)+len(c.Files) == 0 }

func (c Consumer) String() string { return c.Name + prefixed(" of ", c.Owner) }
