package rules

import (
	"fmt"
	"slices"

	"bizguard/ingest/facts"
	"bizguard/policy"
	"bizguard/policy/flow"
)

// reflections returns an unknown for each method that the change newly looks up by name, if it may lead to the effect.
func (b *bound) reflections(c *flow.Change) (findings []policy.Finding) {
	for _, pair := range c.Edited {
		for _, site := range lookups(pair.After) {
			known := func(old flow.Site) bool { return flow.Spell(old.Node) == flow.Spell(site.Node) }
			if b.effect == nil || slices.ContainsFunc(lookups(pair.Before), known) || !b.mayName(site) {
				continue
			}
			findings = append(findings, b.finding(c, Fault{
				Requirement: "no reflection", Status: Unknown, File: site.Method.File, Line: site.Line(), entry: site.Method, site: identify(site),
				Message: fmt.Sprintf("%s may reach %s by reflection, where no path can be followed", site.Method, b.Effect),
				Remedy:  "Call the method directly.", Path: []policy.Evidence{site.Note("a method is looked up by its name")},
			}))
		}
	}
	return findings
}

func lookups(m *flow.Method) (sites []flow.Site) {
	if m == nil || m.Resolved() == nil {
		return nil
	}
	for _, call := range m.Resolved().Calls {
		if call.Op == facts.Call && len(call.Args()) > 0 && m.Callee(call) == nil &&
			slices.Contains([]string{"getMethod", "getDeclaredMethod", "findMethod", "invokeMethod", "findVirtual", "getattr"}, call.Text) {
			sites = append(sites, flow.Site{Method: m, Node: call})
		}
	}
	return sites
}

// mayName reports whether a lookup's name is computed, or is that of the effect or of a method on the way to it.
func (b *bound) mayName(lookup flow.Site) bool {
	at := slices.IndexFunc(lookup.Node.Args(), func(n *facts.Node) bool { return n.Op == facts.String })
	if at < 0 {
		return true
	}
	name := lookup.Node.Args()[at].Text
	way, complete := ancestors(holders(b.effect.sites))
	for m := range way {
		if m.Name == name {
			return true
		}
	}
	return !complete || slices.ContainsFunc(b.effect.sites, func(site flow.Site) bool { return site.Node.Text == name })
}
