package main

import (
	"io"

	"github.com/spf13/cobra"

	"bizguard/decide"
	"bizguard/decide/report"
	"bizguard/internal/app"
)

func init() { register(initCommand) }

func initCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "init", Short: "Read the system and write a starting .bizguard folder; nothing is overwritten", Args: cobra.NoArgs}
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, _ []string) error {
		if _, err := g.formatOf("text", "json"); err != nil {
			return err
		}
		done, err := a.Init(cmd.Context())
		if err != nil {
			return err
		}
		return g.print(cmd, done, func(w io.Writer) {
			p := page(w)
			p.Line("Read %s.", decide.Count(done.Services, "service"))
			for _, file := range done.Written {
				p.Line("  wrote  %s", p.Paint(report.Place, file))
			}
			for _, file := range done.Kept {
				p.Line("  kept   %s", p.Paint(report.Place, file))
			}
			if len(done.Rules) == 0 {
				p.Line("\nNo rule was added. `bizguard check` needs none, and `bizguard policy suggest` looks for more.")
				return
			}
			p.Line("\n%s, proved on the code and in shadow mode, which stops nothing:", decide.Count(len(done.Rules), "rule"))
			for _, s := range done.Rules {
				p.Line("  %s\n      %s", p.Paint(report.Bold, s.Rule.ID), s.Rule.Title)
			}
			p.Line("\nKeep those that matter, commit the folder, and run `bizguard policy promote %s`.", done.Rules[0].Rule.ID)
		})
	})
	return cmd
}
