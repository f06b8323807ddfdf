package trial

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"bizguard/ingest/governance"
	"bizguard/policy"
	"bizguard/policy/flow"
)

func (c *candidate) rule() governance.Rule {
	name := cmp.Or(c.effect.Call, c.effect.Write+" write")
	words := slices.Compact(strings.Fields(strings.ToLower(strings.Join(slices.Collect(flow.Words(strings.NewReplacer(".", "_", " ", "_").Replace(name))), " "))))
	words = slices.DeleteFunc(words, func(word string) bool { return speaksOf(word, "impl service repository mapper dao platform wrapper") })
	rule := governance.Rule{ID: cmp.Or(strings.Join(slices.Compact(words), "-"), "rule"), Severity: governance.High, Mode: governance.Shadow, Effect: c.effect}
	if c.stake.weight >= 9 && c.step {
		rule.Severity = governance.Critical
	}
	var clauses []string
	for _, n := range c.needs {
		rule.Requires, clauses = append(rule.Requires, n.Requirement), append(clauses, clause(n.Requirement))
	}
	rule.Title = fmt.Sprintf("%s runs only %s", c.effect.Call, strings.Join(clauses[:min(len(clauses), 2)], " and "))
	if c.effect.Write != "" {
		rule.Title = fmt.Sprintf("The table %s is written only %s", c.effect.Write, strings.Join(clauses[:min(len(clauses), 2)], " and "))
	}
	return rule
}

func clause(q governance.Requirement) string {
	switch {
	case q.Guard != nil && q.Guard.Returns != nil:
		return fmt.Sprintf("if %s is %t", q.Guard.Call, *q.Guard.Returns)
	case q.Guard != nil:
		return "after " + q.Guard.Call
	case q.Together != nil:
		return "together with " + q.Together.Call
	case q.Lock != nil:
		return "under a lock"
	case q.Annotated != nil:
		return "behind @" + q.Annotated[0]
	case q.OnlyFrom != nil:
		return "through " + strings.Join(q.OnlyFrom, " or ")
	}
	return "in a transaction"
}

func freshID(wanted string, used map[string]bool) string {
	id := wanted
	for n := 2; used[id]; n++ {
		id = wanted + "-" + strconv.Itoa(n)
	}
	used[id] = true
	return id
}

// scalar quotes text from source unless YAML takes it as it is.
func scalar(text string) string {
	plain := strings.IndexFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._- @/", r)
	}) < 0
	if plain && text != "" && unicode.IsLetter([]rune(text)[0]) && !slices.Contains([]string{"true", "false", "null"}, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(text)
}

func scalars(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = scalar(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// comment keeps text from source on one line.
func comment(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }), " ")
}

func cite(e policy.Evidence) string {
	return comment(fmt.Sprintf("%s:%d  %.90s", path.Base(e.File), e.Line, e.Note))
}

func effectYAML(e governance.Effect) string {
	if e.Write != "" {
		return "{write: " + scalar(e.Write) + "}"
	}
	return "{call: " + scalar(e.Call) + "}"
}

func requirementYAML(q governance.Requirement) string {
	switch {
	case q.Guard != nil:
		text := "guard: {call: " + scalar(q.Guard.Call)
		if q.Guard.Key != "" {
			text += ", key: " + scalar(q.Guard.Key)
		}
		if q.Guard.Returns != nil {
			text += ", returns: " + strconv.FormatBool(*q.Guard.Returns)
		}
		return text + "}"
	case q.Together != nil:
		return "together: " + effectYAML(*q.Together)
	case q.Lock != nil:
		return "lock: true"
	case q.Annotated != nil:
		return "annotated: " + scalars(q.Annotated)
	case q.OnlyFrom != nil:
		return "only_from: " + scalars(q.OnlyFrom)
	}
	return "transaction: true"
}

func (s Suggestion) item() string {
	var b strings.Builder
	more := ""
	if len(s.Effects) > 1 {
		more = fmt.Sprintf(" and %d more", len(s.Effects)-1)
	}
	fmt.Fprintf(&b, "  # Protects %s at %s:%d%s\n", cmp.Or(s.Stake, "the effect"), comment(s.Effects[0].File), s.Effects[0].Line, more)
	fmt.Fprintf(&b, "  - id: %s\n    title: %s\n    severity: %s\n    mode: %s\n    effect: %s\n    requires:\n",
		scalar(s.Rule.ID), scalar(s.Rule.Title), s.Rule.Severity, s.Rule.Mode, effectYAML(s.Rule.Effect))
	for i, q := range s.Rule.Requires {
		fmt.Fprintf(&b, "      # %s\n      - %s\n", cite(s.Evidence[i]), requirementYAML(q))
	}
	return b.String()
}

// RuleFile writes suggestions as a file for .bizguard/policies.
func RuleFile(suggestions []Suggestion) string {
	if len(suggestions) == 0 {
		return "rules: []\n"
	}
	items := make([]string, len(suggestions))
	for i, s := range suggestions {
		items[i] = s.YAML
	}
	return "rules:\n" + strings.Join(items, "\n")
}
