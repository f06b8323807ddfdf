package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"bizguard/query"
)

// Diagram is boxes and arrows, for Graphviz or Mermaid.
type Diagram struct {
	labels    []string
	positions map[string]int
	arrows    []arrow
}

type arrow struct {
	from, to int
	label    string
}

// Box adds a box unless one has the id already, and returns its number.
func (d *Diagram) Box(id, label string) int {
	if _, ok := d.positions[id]; !ok {
		if d.positions == nil {
			d.positions = map[string]int{}
		}
		d.positions[id], d.labels = len(d.labels), append(d.labels, cmp.Or(label, id))
	}
	return d.positions[id]
}

// Arrow joins two boxes, adding those that are missing. One that repeats the last is dropped.
func (d *Diagram) Arrow(from, to, label string) {
	if a := (arrow{d.Box(from, ""), d.Box(to, ""), label}); len(d.arrows) == 0 || d.arrows[len(d.arrows)-1] != a {
		d.arrows = append(d.arrows, a)
	}
}

// OfServices draws one arrow for each pair of services and kind of link.
func OfServices(m query.ServiceMap) *Diagram {
	d := &Diagram{}
	for _, s := range m.Services {
		d.Box(s.Name, "")
	}
	for _, l := range slices.Concat(m.Links, m.External) {
		d.Arrow(l.From, l.To, l.Via)
	}
	return d
}

// OfGraph draws every node and edge.
func OfGraph(g query.FullGraph) *Diagram {
	d := &Diagram{}
	for _, n := range g.Nodes {
		d.Box(n.ID, n.Name)
	}
	for _, e := range g.Edges {
		d.Arrow(e.From, e.To, string(e.Type))
	}
	return d
}

// Dot writes the diagram for Graphviz.
func (d *Diagram) Dot(w io.Writer) {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	fmt.Fprintln(w, "digraph bizguard {\n  rankdir=LR;\n  node [shape=box];")
	for i, label := range d.labels {
		fmt.Fprintf(w, "  n%d [label=\"%s\"];\n", i, escaper.Replace(Printable(label)))
	}
	for _, a := range d.arrows {
		fmt.Fprintf(w, "  n%d -> n%d [label=\"%s\"];\n", a.from, a.to, escaper.Replace(Printable(a.label)))
	}
	fmt.Fprintln(w, "}")
}

// Mermaid writes the diagram as a flowchart.
func (d *Diagram) Mermaid(w io.Writer) {
	fmt.Fprintln(w, "flowchart LR")
	for i, label := range d.labels {
		fmt.Fprintf(w, "  n%d[\"%s\"]\n", i, mermaidText(label))
	}
	for _, a := range d.arrows {
		fmt.Fprintf(w, "  n%d -->|\"%s\"| n%d\n", a.from, mermaidText(a.label), a.to)
	}
}

// mermaidText writes all that Mermaid could read as syntax or markup as an entity code.
func mermaidText(text string) string {
	var escaped strings.Builder
	for _, r := range Printable(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .-/_", r) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}
