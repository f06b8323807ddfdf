package main

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"bizguard/decide"
	"bizguard/decide/report"
	"bizguard/ingest/workspace"
	"bizguard/internal/app"
	"bizguard/query"
)

func init() { register(impactCommand) }

func impactCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "analyze", Short: "Show what depends on a symbol, a diff or the uncommitted work", Args: cobra.NoArgs,
		Example: "  bizguard impact analyze --symbol Order.price\n  bizguard impact analyze --diff change.diff --json"}
	var request app.ImpactRequest
	cmd.Flags().StringVar(&request.Symbol, "symbol", "", "an id, Type.member or file:line")
	diff := cmd.Flags().String("diff", "", "a diff `FILE`, or - for standard input")
	repos := cmd.Flags().String("repos", "", "the workspace `DIR`, as -C")
	revisions := cmd.Flags().String("revision-set", "", "a `FILE` that maps each repository to a git revision")
	limit := cmd.Flags().Int("limit", 40, "how many affected symbols the text lists; JSON has all")
	cmd.MarkFlagsMutuallyExclusive("symbol", "diff")
	cmd.PreRun = func(*cobra.Command, []string) { g.dir = cmp.Or(*repos, g.dir) }
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, _ []string) (err error) {
		if *revisions != "" {
			if request.Revisions, err = workspace.ReadRevisions(*revisions); err != nil {
				return err
			}
		}
		if cmd.Flags().Changed("diff") {
			if request.Diff, err = readDiff(cmd, *diff); err != nil {
				return err
			}
		}
		impact, err := a.Impact(cmd.Context(), request)
		if err != nil {
			return err
		}
		return g.print(cmd, impact, func(w io.Writer) { printImpact(page(w), impact, *limit) })
	})
	return group("impact", "Follow a change across services", cmd)
}

func printImpact(p report.Page, impact app.ImpactReport, limit int) {
	var names []string
	for _, seed := range impact.Seeds {
		names = append(names, seed.Name)
	}
	if names == nil {
		p.Line("No analysed symbol changes.")
	} else {
		p.Line("%s affects %s.", p.Paint(report.Bold, report.List(names, 5)), decide.Count(len(impact.Affected), "symbol"))
	}
	p.Services(impact.Services, true)
	shown := 0
	for _, a := range impact.Affected {
		if a.Test || shown >= limit {
			continue
		}
		if shown++; shown == 1 {
			p.Line("\n%s", p.Paint(report.Bold, "Nearest, by distance"))
		}
		p.Line("  %2d  %s  %s  %s", a.Distance, a.Via.Name, p.Paint(report.Faint, string(a.Via.Type)), p.Paint(report.Place, query.Place(a.Via.File, a.Via.Line)))
	}
	p.Tests("Tests", impact.Tests)
	p.Unknowns(impact.Unknowns)
}
