package mybatis

import (
	"strings"

	"bizguard/ingest/format/sql"
	"bizguard/ingest/format/xmlnode"
)

// Template is SQL with marks, between the includes that are still to be expanded.
type Template []Part

// Part is some text, and then perhaps an include with the values of its properties.
type Part struct {
	Text       string            `json:"text,omitempty"`
	Include    string            `json:"include,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
}

// ParseScript reads the <script> of an annotation that starts on the given line. Other text stands for itself.
func ParseScript(text string, line int) Template {
	if !strings.HasPrefix(strings.TrimSpace(text), "<script") {
		return Template{{Text: sql.AtLine(line) + text}}
	}
	root, problems := xmlnode.Parse("", []byte(strings.ReplaceAll(text, sql.Hole, "${?}")))
	parsed := template(root, line-1)
	if problems != nil {
		return append(parsed, Part{Text: "; " + sql.Hole})
	}
	return parsed
}

type builder struct {
	parts      Template
	text       strings.Builder
	lineOffset int
}

func template(n *xmlnode.Node, lineOffset int) Template {
	b := builder{lineOffset: lineOffset}
	b.enclose("", n, "")
	return append(b.parts, Part{Text: b.text.String()})
}

func (b *builder) enclose(before string, n *xmlnode.Node, after string) {
	b.text.WriteString(" " + before + " ")
	for _, child := range n.Children {
		b.node(child)
	}
	b.text.WriteString(" " + after + " ")
}

func (b *builder) node(n *xmlnode.Node) {
	switch n.Name {
	case "":
		b.text.WriteString(sql.AtLine(n.Line+b.lineOffset) + n.Text)
	case "if", "when", "otherwise":
		b.enclose(sql.BeginOptional, n, sql.EndOptional)
	case "where", "set":
		b.enclose(n.Name, n, "")
	case "trim":
		b.enclose(n.Attribute("prefix"), n, n.Attribute("suffix"))
	case "foreach":
		b.enclose(n.Attribute("open"), n, n.Attribute("close"))
	case "choose":
		b.enclose("", n, "")
	case "include":
		b.text.WriteString(sql.AtLine(n.Line + b.lineOffset))
		part := Part{Text: b.text.String(), Include: n.Attribute("refid"), Properties: map[string]string{}}
		for _, property := range n.Children {
			part.Properties[property.Attribute("name")] = property.Attribute("value")
		}
		b.parts = append(b.parts, part)
		b.text.Reset()
	}
}

// maxIncludes bounds the expansion of one statement, whose fragments may include themselves.
const maxIncludes = 200

// Expand gives the text of a template of this mapper, ready for sql.ParseStatements. Other finds the mapper
// of another namespace, or gives nil. A missing fragment becomes a hole; one from another file takes the line of its include.
func (m *Mapper) Expand(t Template, other func(namespace string) *Mapper) string {
	e := expansion{home: m, other: other}
	return e.expand(m, t)
}

type expansion struct {
	home     *Mapper
	other    func(string) *Mapper
	includes int
}

func (e *expansion) expand(m *Mapper, t Template) string {
	var out strings.Builder
	for _, part := range t {
		if m == e.home {
			out.WriteString(part.Text)
		} else {
			out.WriteString(sql.WithoutLines(part.Text))
		}
		if part.Include != "" {
			out.WriteString(e.include(m, part))
		}
	}
	return out.String()
}

func (e *expansion) include(m *Mapper, part Part) string {
	id := part.Include
	if dot := strings.LastIndexByte(id, '.'); dot >= 0 && m.Fragments[id] == nil {
		if id[:dot] != m.Namespace {
			m = e.other(id[:dot])
		}
		id = id[dot+1:]
	}
	if e.includes++; m == nil || m.Fragments[id] == nil || e.includes > maxIncludes {
		return " " + sql.Hole + " "
	}
	var pairs []string
	for name, value := range part.Properties {
		pairs = append(pairs, "${"+name+"}", value)
	}
	return strings.NewReplacer(pairs...).Replace(e.expand(m, m.Fragments[id]))
}
