package main

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"

	"bizguard/decide/report"
	"bizguard/internal/app"
)

func init() { register(graphCommand) }

func graphCommand(g *globals) *cobra.Command {
	export := &cobra.Command{Use: "export", Short: "Write the graph as json, dot or mermaid", Args: cobra.NoArgs,
		Example: "  bizguard graph export --view services --format mermaid"}
	view := export.Flags().String("view", "services", "services, or full for every node and edge")
	export.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, _ []string) error {
		format, err := g.formatOf("json", "dot", "mermaid")
		if err != nil {
			return err
		}
		var value any
		var diagram func() *report.Diagram
		switch *view {
		case "services":
			services, failure := a.Services(cmd.Context())
			value, diagram, err = services, func() *report.Diagram { return report.OfServices(services) }, failure
		case "full":
			full, failure := a.FullGraph(cmd.Context())
			value, diagram, err = full, func() *report.Diagram { return report.OfGraph(full) }, failure
		default:
			err = fmt.Errorf("unknown view %q: choose services or full", *view)
		}
		if err != nil {
			return err
		}
		out := bufio.NewWriter(cmd.OutOrStdout())
		switch format {
		case "json":
			return report.JSON(cmd.OutOrStdout(), value)
		case "dot":
			diagram().Dot(out)
		default:
			diagram().Mermaid(out)
		}
		return out.Flush()
	})
	return group("graph", "Export the system's graph", export)
}
