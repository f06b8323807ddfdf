// Package trial takes a rule through its life: it suggests rules from what the code already does,
// tries them on examples and past commits, and says when the evidence allows the next mode.
package trial

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/governance"
	"bizguard/policy"
	"bizguard/policy/flow"
	"bizguard/policy/protection"
	"bizguard/policy/rules"
)

// Suggestion is a rule that is proved on the current code.
type Suggestion struct {
	Rule governance.Rule `json:"rule"`
	// Stake says what the rule seems to protect, such as money, or is empty.
	Stake string `json:"stake,omitempty"`
	Score int    `json:"score"`
	// Effects are the places that it protects, and Evidence shows each requirement being met.
	Effects  []policy.Evidence `json:"effects"`
	Evidence []policy.Evidence `json:"evidence"`
	// YAML is the rule as an item of a file's list of rules.
	YAML string `json:"yaml"`
}

// The work that one suggestion may cost: entry points surveyed, and candidates proved.
const entriesPerSuggestion, proofsPerSuggestion = 15, 10

// Suggest returns up to limit rules, best first. It leaves out the effects that declared rules protect.
func Suggest(ctx context.Context, p *flow.Program, declared []governance.Rule, limit int) ([]Suggestion, error) {
	budget := max(limit, 10)
	found, survey := candidates{}, protection.NewSurvey()
	for _, entry := range weightiestEntries(p, budget*entriesPerSuggestion) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		effects, _ := survey.From(entry) // what is too intricate to survey gives no suggestion
		for _, effect := range effects {
			found.add(entry, effect, effects)
		}
	}
	for _, c := range found {
		c.narrow()
	}
	ranked := slices.DeleteFunc(slices.SortedFunc(maps.Values(found), byScore), func(c *candidate) bool { return c.hub || len(c.needs) == 0 })
	var proved []*candidate
	for _, c := range ranked[:min(len(ranked), budget*proofsPerSuggestion)] {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if c.prove(p) {
			proved = append(proved, c)
		}
	}
	slices.SortFunc(proved, byScore)
	return choose(proved, rules.Audit(p, declared), limit), nil
}

func byScore(a, b *candidate) int {
	return cmp.Or(b.score()-a.score(), a.depth-b.depth, strings.Compare(a.effect.String(), b.effect.String()))
}

// weightiestEntries returns the entry points that lead to the effects with most at stake.
func weightiestEntries(p *flow.Program, limit int) (entries []*flow.Method) {
	weights := map[*flow.Method]int{}
	edges := p.EdgesOfType(graphdb.Writes, graphdb.Publishes, graphdb.Requests)
	for i, edge := range edges {
		if effect, _ := flow.EffectOf(edge); effect.Changes() {
			for _, m := range p.Sources(edges[i : i+1]) {
				weight := stakeOf(effect.Name(), m.String()).weight
				if movesValue(m.Name) {
					weight += weight / 2
				}
				weights[m] = max(weights[m], weight)
			}
		}
	}
	holders := slices.SortedFunc(maps.Keys(weights), func(a, b *flow.Method) int { return cmp.Or(weights[b]-weights[a], strings.Compare(a.ID, b.ID)) })
	seen := map[*flow.Method]bool{}
	for _, holder := range holders {
		for m := range climb(holder, seen) {
			if m.Entry() || rules.OnBus(m) {
				// One way in shows what is worth proving on all of them.
				entries = append(entries, m)
				break
			}
		}
		if len(entries) >= limit {
			break
		}
	}
	return entries
}

// choose keeps one rule for each thing that is protected, and spreads the choice over targets.
func choose(proved []*candidate, declared []rules.Report, limit int) []Suggestion {
	const perTarget = 2
	chosen, taken, ids, targets := []Suggestion{}, map[policy.Evidence]bool{}, map[string]bool{}, map[string]int{}
	for _, report := range declared {
		ids[report.Rule.ID] = true
		for _, site := range report.Effects {
			taken[site] = true
		}
	}
	for _, c := range proved {
		news := slices.ContainsFunc(c.needs, func(n need) bool { return !taken[n.evidence] && n.Together == nil })
		covered := slices.ContainsFunc(c.sites, func(site policy.Evidence) bool { return taken[site] })
		if len(chosen) == limit || !news || covered || targets[c.target] == perTarget || c.partnerOf(declared) {
			continue
		}
		targets[c.target]++
		s := Suggestion{Rule: c.rule(), Stake: c.stake.name, Score: c.score(), Effects: c.sites}
		s.Rule.ID = freshID(s.Rule.ID, ids)
		for _, n := range c.needs {
			s.Evidence, taken[n.evidence] = append(s.Evidence, n.evidence), true
		}
		for _, site := range c.sites {
			taken[site] = true
		}
		s.YAML = s.item()
		chosen = append(chosen, s)
	}
	return chosen
}

func (c *candidate) partnerOf(declared []rules.Report) bool {
	return slices.ContainsFunc(declared, func(r rules.Report) bool {
		return slices.ContainsFunc(r.Rule.Requires, func(q governance.Requirement) bool { return q.Together != nil && *q.Together == c.effect })
	})
}
