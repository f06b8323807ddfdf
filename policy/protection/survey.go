package protection

import (
	"slices"

	"bizguard/graphdb"
	"bizguard/ingest/extract/data"
	"bizguard/ingest/facts"
	"bizguard/policy"
	"bizguard/policy/flow"
	"bizguard/policy/flow/logic"
)

// Protected is an effect, with what protects it on every path from one method.
type Protected struct {
	Effect flow.Effect `json:"effect"`
	// Site is where the effect is, and Call what is called there, as Type.method.
	Site flow.Site `json:"-"`
	Call string    `json:"call,omitempty"`
	// Path leads from the method to the effect.
	Path        []policy.Evidence `json:"path"`
	Protections []Protection      `json:"protections"`
	// Together lists the Call of each other effect that its transaction always commits with it.
	Together []string `json:"together,omitempty"`
}

// Survey lists the protections in one state. It remembers what it has looked up, and is for one goroutine.
type Survey struct {
	reach   reach
	aspects aspects
}

// NewSurvey returns a survey for the methods of one flow.Program.
func NewSurvey() *Survey { return &Survey{reach: reach{}, aspects: aspects{}} }

// The calls that a survey follows: towards an effect, and into a helper that may refuse.
const maxSurveyDepth, maxHelperDepth = 5, 3

// maxSurveyWork is small, since a survey takes in many methods and proves nothing.
const maxSurveyWork = 150_000

// From returns the effects that a method leads to, as if it were an entry point. It fails if the method is too intricate.
// What it finds is a candidate for a rule, which rules.Audit can then prove from all entry points.
func (s *Survey) From(m *flow.Method) (found []Protected, err error) {
	space := logic.NewSpace(maxSurveyWork)
	err = flow.Bounded(func() {
		trace := flow.Walk(space, m, flow.Options{Entered: true, Follow: s.follows})
		effects := slices.DeleteFunc(slices.Clone(trace.Events), func(e *flow.Event) bool { _, ok := changing(e.Site); return !ok })
		for _, e := range effects {
			p := Protected{Site: e.Site, Call: callName(e.Site), Path: append(e.Frame.Path(), e.Note("the effect"))}
			p.Effect, _ = changing(e.Site)
			p.Protections = slices.Concat(guards(space, trace, e), held(space, e), s.declared(e), stored(e.Site, p.Effect))
			for _, other := range effects {
				if t := e.Transaction; t != nil && other.Transaction == t && other.Site != e.Site && other.IsCall() &&
					space.And(t.Commits, e.Done) == space.And(t.Commits, other.Done) {
					p.Together = append(p.Together, callName(other.Site))
				}
			}
			found = append(found, p)
		}
	})
	return found, err
}

func (s *Survey) follows(callee *flow.Method, from *flow.Frame) bool {
	all, depth := callee.Implementations(), len(slices.Collect(from.Stack()))
	return len(all) == 1 && (depth <= maxHelperDepth && all[0].Void() || depth < maxSurveyDepth && (s.reach.of(all[0]) != nil || throwsItself(all[0])))
}

func throwsItself(m *flow.Method) bool {
	return slices.ContainsFunc(m.Resolved().Nodes(), func(n facts.Node) bool { return n.Op == facts.Throw || n.Text == "orElseThrow" })
}

func callName(site flow.Site) string {
	if !site.IsCall() {
		return ""
	}
	return site.ReceiverClass() + "." + site.Node.Text
}

// guards returns the calls that must pass, and the branches that must go one way, before an effect.
func guards(s *logic.Space, trace *flow.Trace, effect *flow.Event) (found []Protection) {
	var helpers []*flow.Event
	inHelper := func(index int) bool {
		return slices.ContainsFunc(helpers, func(h *flow.Event) bool { return h.Index < index && index < h.End })
	}
	for _, g := range trace.Events[:effect.Index] {
		if g.End > effect.Index || !g.IsCall() || g.Node.Op == facts.New || inHelper(g.Index) || s.Without(effect.When, g.Done) != logic.False {
			continue
		}
		p := protectionAt(Guard, g.Site)
		p.Call = callName(g.Site)
		answer := g.Result.Test(s, s.Truth)
		always := s.Without(effect.When, answer) == logic.False
		switch {
		case g.Refuses != logic.False && s.And(g.Refuses, effect.When) == logic.False, len(g.Followed) == 0 && g.Fails != nil && g.SoundsLikeCheck() && g.Callee == nil:
			helpers, found = append(helpers, g), append(found, p)
		case g.Callee != nil && answer > logic.True && (always || s.And(effect.When, answer) == logic.False):
			p.Returns = &always
			helpers, found = append(helpers, g), append(found, p)
		}
	}
	for _, b := range trace.Branches {
		named := func(h *flow.Event) bool {
			return slices.ContainsFunc(slices.Collect(b.Frame.Stack()), func(f *flow.Frame) bool { return f.Call == h }) || h.Frame == b.Frame && h.Line() == b.Line()
		}
		passed := s.Without(effect.When, b.When) == logic.False && (s.And(effect.When, b.Test) == logic.False || s.Without(effect.When, b.Test) == logic.False)
		if b.Before <= effect.Index && b.Node.Op != facts.Catch && passed && !slices.ContainsFunc(helpers, named) {
			found = append(found, protectionAt(Guard, b.Site))
		}
	}
	return found
}

// declared returns the transaction and the annotations around an effect.
func (s *Survey) declared(e *flow.Event) (found []Protection) {
	if t := e.Transaction; t != nil {
		found = append(found, Protection{Kind: Transaction, Text: t.Text, File: t.File, Line: t.Line})
	}
	for _, a := range e.Aspects {
		if kind := s.aspects.kindOf(e.Method.Program(), a); kind != "" {
			found = append(found, annotated(kind, a))
		}
	}
	return found
}

// stored returns what the database enforces on a write.
func stored(site flow.Site, write flow.Effect) (found []Protection) {
	conditions, file := limits(site, write)
	for _, condition := range conditions {
		if !condition.Optional {
			found = append(found, whereAt(condition, file, site))
		}
	}
	p := site.Method.Program()
	for _, edge := range p.EdgesTo([]string{write.Target}, graphdb.MapsTo) {
		class := p.Link.ClassByID(edge.From)
		if class == nil {
			continue
		}
		if version := versionOf(class); version != nil && write.Detail != "insert" {
			found = append(found, versionAt(version))
		}
		if e := data.EntityOf(class); e != nil && (write.Detail == "insert" || write.Detail == "save") {
			for _, db := range data.DatabasesOf(e) {
				for _, key := range keysOf(e, db) {
					if !key.Primary && !slices.ContainsFunc(found, func(p Protection) bool { return p.Text == keyAt(key).Text }) {
						found = append(found, keyAt(key))
					}
				}
			}
		}
	}
	return found
}
