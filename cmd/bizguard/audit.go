package main

import (
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"bizguard/decide"
	"bizguard/decide/report"
	"bizguard/internal/app"
)

func init() { register(auditCommand) }

func auditCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "audit", Short: "Verify the journal, and list its newest entries", Args: cobra.NoArgs,
		Long: "The exit code is 1 if an entry was changed, removed or inserted."}
	var request app.AuditRequest
	cmd.Flags().StringVar(&request.Kind, "kind", "", "list only this `KIND`: decision, approval, waiver, tests, ...")
	cmd.Flags().IntVar(&request.Limit, "limit", 20, "list at most `N` entries")
	cmd.Flags().Int64Var(&request.Before, "before", 0, "list the entries before this `NUMBER`")
	cmd.Flags().StringVar(&request.Anchor, "anchor", "", "a head's `HASH` from an earlier audit, which the chain must still hold")
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, _ []string) error {
		if request.Limit < 1 {
			return errors.New("--limit must be above zero")
		}
		audit, err := a.Audit(cmd.Context(), request)
		if err == nil {
			err = g.print(cmd, audit, func(w io.Writer) { printJournal(page(w), audit) })
		}
		if err == nil && audit.Broken != "" {
			return exitCode(1)
		}
		return err
	})
	cmd.AddCommand(pruneCommand(g))
	return cmd
}

func pruneCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "prune", Short: "Remove the stored sources that only old decisions need", Args: cobra.NoArgs,
		Long: "Old decisions stay in the journal, but no longer replay. For a team server, stop every replica and run this with its settings."}
	days := cmd.Flags().Uint16("days", app.KeptDays, "keep the inputs of the last `N` days' decisions")
	apply := cmd.Flags().Bool("apply", false, "remove them, and not just count them")
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, _ []string) error {
		if g.options(cmd).Server != "" {
			return errors.New("a server cannot be pruned while it runs: stop it, and run this with its settings and no --server")
		}
		p, err := a.Prune(cmd.Context(), os.Getenv("USER"), int(*days), *apply)
		if err != nil {
			return err
		}
		return g.print(cmd, p, func(w io.Writer) {
			outcome := map[bool]string{true: "Removed", false: "With --apply, this would remove"}[*apply]
			page(w).Line("%s %d of %d stored files. Decisions since %s keep their inputs.", outcome, p.Unused, p.Unused+p.Kept, p.Before.Format(time.DateOnly))
		})
	})
	return cmd
}

func printJournal(p report.Page, audit app.Audit) {
	for _, e := range slices.Backward(audit.Entries) {
		p.Line("%5d  %s  %-8s  %-12s  %s  %s", e.Seq, e.Time.Format(time.DateTime), e.Kind, decide.Short(e.Subject), p.Paint(report.Faint, e.Actor), e.Summary)
	}
	for _, w := range audit.StaleWaivers {
		waiverLine(p, w)
	}
	if audit.Broken != "" {
		p.Line("%s %s.", p.Paint(report.Bold, "The chain is broken:"), audit.Broken)
	} else if audit.Head.Seq == 0 {
		p.Line("The journal is empty.")
	} else {
		p.Line("The chain is sound up to entry %d, whose hash is %s.", audit.Head.Seq, audit.Head.Hash)
	}
}
