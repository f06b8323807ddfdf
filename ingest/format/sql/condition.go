package sql

import (
	"slices"
	"strings"
)

// Condition is one conjunct of a WHERE clause, in a form that does not change when it is only respelled:
// lower case, no table aliases, every parameter as ?, the column on the left, and alternatives sorted.
type Condition struct {
	// Text is the whole of it, such as "stock >= ?" or "kind = 1 or kind = 2".
	Text string `json:"text"`
	// Column, Operator and Value are its parts, if it compares one column with something.
	Column   string `json:"column,omitempty"`
	Operator string `json:"operator,omitempty"`
	Value    string `json:"value,omitempty"`
	// Parameters holds the names or numbers of its parameters; that of a bare ? is empty.
	Parameters []string `json:"parameters,omitempty"`
	// Optional marks one that is present only some of the time.
	Optional bool `json:"optional,omitempty"`
	Line     int  `json:"line"`
}

// Compare makes the condition that a query builder would write. The operator is SQL's, and may take no value.
func Compare(column, operator, value string, line int) Condition {
	return Condition{Text: strings.TrimSpace(column + " " + operator + " " + value), Column: column, Operator: operator, Value: value, Line: line}
}

// AnyOf makes the one condition that holds if all the conditions of some alternative do.
func AnyOf(alternatives [][]Condition) Condition {
	var either Condition
	var texts []string
	for _, conjuncts := range alternatives {
		var parts []string
		for _, c := range conjuncts {
			if either.Line == 0 {
				either.Line, either.Optional = c.Line, c.Optional
			}
			if len(conjuncts) > 1 && c.Column == "" {
				c.Text = "(" + c.Text + ")"
			}
			parts, either.Parameters = append(parts, c.Text), append(either.Parameters, c.Parameters...)
		}
		slices.Sort(parts)
		texts = append(texts, strings.Join(parts, " and "))
	}
	slices.Sort(texts)
	either.Text = strings.Join(texts, " or ")
	return either
}

// conditions splits a condition into its conjuncts. One that always holds has none.
func (s *scope) conditions(ts tokens) []Condition {
	var alternatives [][]Condition
	for _, alternative := range splitLogic(ts, "or") {
		var conjuncts []Condition
		for _, part := range splitLogic(alternative, "and") {
			conjuncts = append(conjuncts, s.conjunct(part)...)
		}
		if len(conjuncts) == 0 {
			return nil
		}
		alternatives = append(alternatives, conjuncts)
	}
	switch len(alternatives) {
	case 0:
		return nil
	case 1:
		return alternatives[0]
	}
	return []Condition{AnyOf(alternatives)}
}

// splitLogic cuts at an operator, but not at the AND of BETWEEN, nor inside CASE, and drops empty parts.
func splitLogic(ts tokens, operator string) []tokens {
	var parts []tokens
	start, cases, between := 0, 0, false
	for i := range len(ts) + 1 {
		switch t := ts.at(i); {
		case t.is("case"):
			cases++
		case t.is("end") && cases > 0:
			cases--
		case t.is("between"):
			between = true
		case t.is("and") && between:
			between = false
		case i == len(ts) || cases == 0 && (t.is(operator) || operator == "and" && t.is("&&")):
			if i > start {
				parts = append(parts, ts[start:i])
			}
			start = i + 1
		}
	}
	return parts
}

func (s *scope) conjunct(ts tokens) []Condition {
	if len(ts) == 1 && ts[0].kind == group && !startsQuery(ts[0].inner) {
		return s.conditions(ts[0].inner)
	}
	if len(ts) > 1 && ts[0].is("not") && !ts[1].is("not") {
		if inner := s.conjunct(ts[1:]); len(inner) == 1 && opposite(inner[0].Operator) != "" {
			negated := Compare(inner[0].Column, opposite(inner[0].Operator), inner[0].Value, ts[0].line)
			negated.Parameters, negated.Optional = inner[0].Parameters, ts[0].optional
			return []Condition{negated}
		}
	}
	if at, and := ts.index("between"), ts.index("and"); at > 0 && and > at && !ts[at-1].is("not") && ts[at+1:].index("between") < 0 {
		return slices.Concat(s.conjunct(slices.Concat(ts[:at], tokens{{kind: symbol, text: ">="}}, ts[at+1:and])),
			s.conjunct(slices.Concat(ts[:at], tokens{{kind: symbol, text: "<="}}, ts[and+1:])))
	}
	c := comparison(s.normal(ts))
	if c.Text == "true" || c.Text == "1" || c.Text == "1 = 1" || c.Operator == "=" && c.Column == c.Value && ts.index(".") < 0 {
		return nil
	}
	c.Line, c.Optional, c.Parameters = ts[0].line, ts[0].optional, parameterNames(ts)
	return []Condition{c}
}

func comparison(ts tokens) Condition {
	at := ts.index("=", "<>", "<", "<=", ">", ">=", "in", "like", "is", "not")
	if at <= 0 {
		return Condition{Text: render(ts)}
	}
	left, operator, right := ts[:at], ts[at].text, ts[at+1:]
	switch {
	case operator == "not" && right.at(0).is("in", "like"):
		operator += " " + right.next().text
	case operator == "is" && right.accept("null"):
		operator = "is null"
	case operator == "is" && right.accept("not", "null"):
		operator = "is not null"
	case mirror(operator) != "" && isColumn(right) && (!isColumn(left) || right[0].text < left[0].text):
		left, operator, right = right, mirror(operator), left
	}
	c := Compare(render(left), operator, render(right), 0)
	if strings.HasSuffix(operator, "in") && len(right) == 1 {
		c = Compare(c.Column, operator, memberList(right[0]), 0)
	}
	if !isColumn(left) {
		return Condition{Text: c.Text}
	}
	return c
}

func isColumn(ts tokens) bool {
	return len(ts) == 1 && (ts[0].kind == quoted || ts[0].kind == word && !isKeyword(ts[0].text))
}

// memberList prints the right side of IN as a sorted set.
func memberList(list token) string {
	if list.kind != group {
		return "(" + list.text + ")"
	}
	if startsQuery(list.inner) {
		return render(tokens{list})
	}
	var members []string
	for _, member := range list.inner.split(",") {
		members = append(members, render(member))
	}
	slices.Sort(members)
	return "(" + strings.Join(slices.Compact(members), ", ") + ")"
}

func mirror(operator string) string {
	return paired(operator, "=", "=", "<>", "<>", "<", ">", "<=", ">=")
}

func opposite(operator string) string {
	return paired(operator, "=", "<>", "<", ">=", ">", "<=", "in", "not in", "like", "not like", "is null", "is not null")
}

// paired finds text in a list of pairs, and gives the other of its pair.
func paired(text string, pairs ...string) string {
	if at := slices.Index(pairs, text); at >= 0 {
		return pairs[at^1]
	}
	return ""
}

// normal makes each dotted name one token without its qualifier.
func (s *scope) normal(ts tokens) tokens {
	var out tokens
	for len(ts) > 0 {
		t := ts[0]
		if t.isName() && (ts.at(1).is(".") || s.jpql && !isKeyword(t.text) && ts.at(1).kind != group) {
			name := ts.dotted()
			owner, column := s.resolve(name)
			if t.kind, t.text = quoted, column; s.jpql && owner == nil && len(name) > 1 && isConstantName(name[len(name)-1].raw) {
				t.kind, t.text = literal, name[len(name)-1].raw
			}
		} else if ts.next(); t.is("!=") {
			t.text = "<>"
		}
		t.inner = s.normal(t.inner)
		out = append(out, t)
	}
	return out
}

func isConstantName(name string) bool { return name == strings.ToUpper(name) }

func parameterNames(ts tokens) []string {
	var names []string
	for _, t := range ts {
		if t.kind == parameter {
			names = append(names, t.raw)
		}
		names = append(names, parameterNames(t.inner)...)
	}
	return names
}
