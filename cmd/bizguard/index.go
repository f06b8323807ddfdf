package main

import (
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"bizguard/decide"
	"bizguard/internal/app"
)

func init() { register(indexCommand) }

func indexCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "index", Short: "Bring the index up to date ahead of time; other commands do so as they need", Args: cobra.NoArgs}
	rebuild := cmd.Flags().Bool("rebuild", false, "discard the index first")
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, _ []string) error {
		summary, err := a.Index(cmd.Context(), *rebuild)
		if err != nil {
			return err
		}
		return g.print(cmd, summary, func(w io.Writer) {
			p := page(w)
			p.Line("Indexed %s in %s: %s.", decide.Count(summary.Files, "file"), decide.Count(summary.Modules, "module"), decide.Count(summary.Services, "service"))
			for _, code := range slices.Sorted(maps.Keys(summary.Unknowns)) {
				p.Line("%6d %s", summary.Unknowns[code], code)
			}
			if len(summary.Unknowns) > 0 {
				p.Line("These could not be followed. `bizguard graph export --json` lists them.")
			}
		})
	})
	return cmd
}
