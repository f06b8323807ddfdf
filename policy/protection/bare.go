package protection

import (
	"cmp"
	"slices"

	"bizguard/graphdb"
	"bizguard/policy"
	"bizguard/policy/flow"
)

// Bare is an effect that some entry point reaches with nothing in the way.
type Bare struct {
	Effect string `json:"effect"`
	// Target is the id of the table, topic or operation, and Method that of the code with the effect.
	Target string `json:"target"`
	Method string `json:"method"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	// Entry is the first such entry point, and Path leads from it.
	Entry string            `json:"entry"`
	Path  []policy.Evidence `json:"path"`
}

// BareEffects surveys every endpoint, job and consumer. It also counts those that are too intricate for that.
func BareEffects(p *flow.Program) (bare []Bare, intricate int) {
	survey, listed := NewSurvey(), map[flow.Site]bool{}
	for _, entry := range handlers(p) {
		effects, err := survey.From(entry)
		if err != nil {
			intricate++
		}
		for _, e := range effects {
			// A condition on the id only says what row is meant.
			if listed[e.Site] || slices.ContainsFunc(e.Protections, func(p Protection) bool { return p.Kind != Where || p.Text != "id = ?" }) {
				continue
			}
			listed[e.Site] = true
			bare = append(bare, Bare{e.Effect.String(), e.Effect.Target, e.Site.Method.ID, e.Site.Method.File, e.Site.Line(), entry.String(), e.Path})
		}
	}
	slices.SortStableFunc(bare, func(a, b Bare) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return bare, intricate
}

func handlers(p *flow.Program) (found []*flow.Method) {
	var ids []string
	for _, e := range p.EdgesOfType(graphdb.HandledBy, graphdb.Consumes) {
		if e.Type == graphdb.HandledBy {
			e.From = e.To
		}
		ids = append(ids, e.From)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if m := p.ByID(id); m != nil && !m.Link.Class.File.Test && m.Body() != nil {
			found = append(found, m)
		}
	}
	return found
}
