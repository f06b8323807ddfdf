package trial

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/governance"
	"bizguard/policy"
	"bizguard/policy/flow"
	"bizguard/policy/protection"
	"bizguard/policy/rules"
)

// candidate is an effect with the requirements that were seen on some way to it.
type candidate struct {
	effect governance.Effect
	// target is the table, topic or operation that the effect comes down to, depth calls below it.
	target string
	depth  int
	stake  stake
	// step says that the effect moves value, and does not just keep a list.
	step bool
	// hub says that so much code leads to the effect that one rule is unlikely to fit it all, and dear to prove.
	hub bool
	// ways counts those that were surveyed.
	ways  int
	needs []need
	sites []policy.Evidence
}

type need struct {
	governance.Requirement
	worth    int
	evidence policy.Evidence
	// ways counts those on which it was seen.
	ways int
}

type candidates map[governance.Effect]*candidate

// add notes an effect under each name that a rule could give it: its target, its call, and the calls that lead to it.
func (all candidates) add(entry *flow.Method, e protection.Protected, beside []protection.Protected) {
	holder, needs := e.Site.Method, needsOf(entry, e, beside)
	stake := stakeOf(e.Effect.Name(), holder.String())
	note := func(effect governance.Effect, in *flow.Method, depth int, needs []need) {
		c := all[effect]
		if c == nil {
			c = &candidate{effect: effect}
			all[effect] = c
		}
		c.hub = c.hub || isHub(in)
		if stake.weight > c.stake.weight {
			c.stake, c.target, c.depth = stake, e.Effect.Key(), depth
		}
		c.step = c.step || movesValue(cmp.Or(facts.Simple(effect.Call), holder.Name)) || depth == 0 && movesValue(holder.Name)
		c.meet(needs)
	}
	if e.Effect.Kind == flow.Write && e.Effect.Detail != flow.Apparent {
		writers := needs
		if e.Site.IsCall() { // an entity's own assignments say nothing of who may write
			writers = append(slices.Clip(needs), onlyFrom(holder))
		}
		note(governance.Effect{Write: e.Effect.Name()}, holder, 0, writers)
	}
	if ownCode(holder.Program(), e.Call) && !onlyAsks(facts.Simple(e.Call)) {
		note(governance.Effect{Call: e.Call}, holder, 0, needs)
	}
	// Below a call, a partner is not beside it.
	needs = slices.DeleteFunc(slices.Clone(needs), func(n need) bool { return n.Together != nil })
	for i, step := range e.Path {
		if m := holder.Program().MethodAt(step.File, step.Line, entry); m != entry && m.Kind == facts.Method && !m.Has(facts.Private) && !onlyAsks(m.Name) {
			declarations := m.Declarations()
			note(governance.Effect{Call: nameOf(declarations[len(declarations)-1])}, m, len(e.Path)-i, needs)
		}
	}
}

// meet notes the requirements that one more way to the effect meets.
func (c *candidate) meet(needs []need) {
	c.ways++
	met := map[string]bool{}
	for _, n := range needs {
		text := n.String()
		if met[text] || n.Guard != nil && n.Guard.Call == c.effect.Call || n.Together != nil && *n.Together == c.effect {
			continue
		}
		met[text] = true
		at := slices.IndexFunc(c.needs, func(other need) bool { return other.String() == text })
		if at < 0 {
			at, c.needs = len(c.needs), append(c.needs, n)
		}
		c.needs[at].ways++
	}
}

// narrow drops what a surveyed way lacks, since a proof that fails is the dearest kind.
func (c *candidate) narrow() {
	c.needs = slices.DeleteFunc(c.needs, func(n need) bool { return n.OnlyFrom == nil && n.ways < c.ways })
}

func onlyAsks(name string) bool {
	return flow.SoundsLikeQuery(name) || flow.StartsWith(name, "preview")
}

func isHub(m *flow.Method) bool {
	const most = 60
	seen := map[*flow.Method]bool{}
	for range climb(m, seen) {
		if len(seen) > most {
			return true
		}
	}
	return false
}

func nameOf(m *flow.Method) string { return m.OwnerName() + "." + m.Name }

// ownCode reports whether Type.method is the workspace's, and more than a helper for any purpose.
func ownCode(p *flow.Program, name string) bool {
	owner, _ := flow.SplitName(name)
	return owner != "" && len(p.Link.Classes(owner)) > 0 && !speaksOf(owner, "util utils assert json gson parser result response")
}

func onlyFrom(m *flow.Method) need {
	return need{Requirement: governance.Requirement{OnlyFrom: []string{nameOf(m)}}, worth: 1, evidence: policy.Evidence{File: m.File, Line: m.Line, Note: nameOf(m) + " writes it"}}
}

// needsOf turns the protections that a rule can name into requirements.
func needsOf(entry *flow.Method, e protection.Protected, beside []protection.Protected) (needs []need) {
	p := entry.Program()
	for _, found := range e.Protections {
		add := func(q governance.Requirement, worth int) {
			if soundsIdempotent(found.Call + " " + found.Text) {
				worth += 6
			}
			needs = append(needs, need{Requirement: q, worth: worth, evidence: policy.Evidence{File: found.File, Line: found.Line, Note: found.Text}})
		}
		annotation, annotated := strings.CutPrefix(found.Text, "@")
		annotation, _, _ = strings.Cut(annotation, "(")
		switch {
		case found.Kind == protection.Transaction:
			if e.Effect.Kind == flow.Write { // no transaction takes back a request or a message
				add(governance.Requirement{Transaction: true}, 2)
			}
		case annotated && found.Kind != protection.Version && found.Kind != protection.UniqueKey:
			add(governance.Requirement{Annotated: []string{annotation}}, 2)
		case found.Kind == protection.Lock:
			add(governance.Requirement{Lock: &governance.Lock{}}, 6)
		case found.Kind == protection.Guard && ownCode(p, found.Call) && decides(found):
			for _, param := range entry.Params {
				if soundsIdempotent(param.Name) && strings.Contains(found.Text, param.Name) {
					add(governance.Requirement{Guard: &governance.Guard{Call: found.Call, Returns: found.Returns, Key: param.Name}}, 6)
				}
			}
			worth := 5
			if speaksOf(found.Call, "exists exist") {
				worth = 2
			}
			add(governance.Requirement{Guard: &governance.Guard{Call: found.Call, Returns: found.Returns}}, worth)
		}
	}
	for _, partner := range e.Together {
		otherTable := slices.ContainsFunc(beside, func(other protection.Protected) bool {
			return other.Call == partner && other.Effect.Kind == flow.Write && other.Effect.Target != e.Effect.Target
		})
		if e.Effect.Kind == flow.Write && otherTable && ownCode(p, partner) {
			last := e.Path[len(e.Path)-1]
			needs = append(needs, need{Requirement: governance.Requirement{Together: &governance.Effect{Call: partner}}, worth: 3,
				evidence: policy.Evidence{File: last.File, Line: last.Line, Note: "committed together with " + partner}})
		}
	}
	return needs
}

// decides tells a guard from a step of the work that merely can fail.
func decides(guard protection.Protection) bool {
	name := facts.Simple(guard.Call)
	// A setting, or a comparison that picks among commands, chooses a way and refuses nothing.
	return guard.Returns != nil && !flow.StartsWith(name, "get", "compare", "equals") && name != "is" && !speaksOf(guard.Call, "configuration config") ||
		speaksOf(name, "validate valid check verify assert ensure require throw must authorize authorise guard claim")
}

// maxNeeds keeps a rule short enough to read.
const maxNeeds = 4

func (c *candidate) score() (score int) {
	for i, n := range c.best() {
		score += n.worth * (maxNeeds + 1 - i)
	}
	if c.step {
		score *= 3
	}
	return score * c.stake.weight
}

func (c *candidate) best() []need {
	slices.SortStableFunc(c.needs, func(a, b need) int { return b.worth - a.worth })
	return c.needs[:min(len(c.needs), maxNeeds)]
}

// prove drops the requirements that do not hold on every path, and reports whether a rule is left.
func (c *candidate) prove(p *flow.Program) bool {
	c.mergeWriters()
	for len(c.needs) > 0 {
		report := rules.Glance(p, c.rule())
		if report.Status == rules.Unbound || len(report.Effects) == 0 {
			return false
		}
		before := len(c.needs)
		c.needs = slices.DeleteFunc(c.needs, func(n need) bool {
			return slices.ContainsFunc(report.Faults, func(f rules.Fault) bool { return !f.Sibling && f.Requirement == n.String() })
		})
		if report.Status == rules.Holds {
			c.sites = report.Effects
			c.trim()
			return len(c.needs) > 0
		}
		if len(c.needs) == before {
			break
		}
	}
	return false
}

// mergeWriters makes one requirement of the methods that write a table, if they are few and much is at stake.
func (c *candidate) mergeWriters() {
	const most, weighty = 3, 6
	var merged need
	c.needs = slices.DeleteFunc(c.needs, func(n need) bool {
		if n.OnlyFrom != nil {
			n.OnlyFrom = slices.Concat(merged.OnlyFrom, n.OnlyFrom)
			merged = n
		}
		return n.OnlyFrom != nil
	})
	if merged.OnlyFrom != nil && len(merged.OnlyFrom) <= most && c.stake.weight >= weighty {
		slices.Sort(merged.OnlyFrom)
		c.needs = append(c.needs, merged)
	}
}

// trim drops what a stronger requirement implies or makes needless, and what is past the most.
func (c *candidate) trim() {
	all := slices.Clone(c.needs)
	c.needs = slices.DeleteFunc(c.needs, func(n need) bool {
		return slices.ContainsFunc(all, func(other need) bool {
			return n.Guard != nil && other.Guard != nil && n.Guard.Call == other.Guard.Call && n.Guard.Key < other.Guard.Key ||
				n.OnlyFrom != nil && other.Guard != nil
		})
	})
	c.needs = c.best()
}

// climb yields a method and those that may call it short of a bus, nearest first, but for those already seen.
func climb(from *flow.Method, seen map[*flow.Method]bool) iter.Seq[*flow.Method] {
	return func(yield func(*flow.Method) bool) {
		for queue := []*flow.Method{from}; len(queue) > 0; queue = queue[1:] {
			if m := queue[0]; !seen[m] {
				if seen[m] = true; !yield(m) {
					return
				}
				if !rules.OnBus(m) {
					queue = append(queue, m.Callers()...)
				}
			}
		}
	}
}
