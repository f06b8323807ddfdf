package main

import (
	"io"

	"github.com/spf13/cobra"

	"bizguard/decide/report"
	"bizguard/internal/app"
	"bizguard/query"
)

func init() { register(explainCommand) }

func explainCommand(g *globals) *cobra.Command {
	return &cobra.Command{Use: "explain NAME", Short: "Describe a symbol: an id, Type.member or file:line", Args: cobra.ExactArgs(1),
		RunE: g.withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			explanation, err := a.Explain(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return g.print(cmd, explanation, func(w io.Writer) { printExplanation(page(w), explanation) })
		})}
}

func printExplanation(p report.Page, e app.Explanation) {
	const most = 15
	for _, n := range e.Nodes {
		p.Line("%s  %s  %s\n  %s", p.Paint(report.Bold, n.Name), n.Type, p.Paint(report.Place, query.Place(n.File, n.Line)), p.Paint(report.Faint, n.ID))
	}
	labelled := func(label string, items []string) {
		if len(items) > 0 {
			p.Line("  %s: %s", label, report.List(items, most))
		}
	}
	labelled("owners", e.Owners)
	labelled("capabilities", e.Capabilities)
	labelled("invariants", e.Invariants)
	edges := func(title string, neighbours []query.Neighbour) {
		if len(neighbours) > 0 {
			p.Line("\n%s", p.Paint(report.Bold, title))
		}
		for _, n := range neighbours[:min(len(neighbours), most)] {
			p.Line("  %-12s %s  %s", n.Type, n.Node.Name, p.Paint(report.Place, query.Place(n.File, n.Line)))
		}
		if len(neighbours) > most {
			p.Line("  ... and %d more (--json lists all)", len(neighbours)-most)
		}
	}
	edges("Edges out", e.Outgoing)
	edges("Edges in", e.Incoming)
	p.Services(e.Services, false)
	p.Tests("Tests", e.Tests)
	p.Unknowns(e.Unknowns)
}
