package main

import (
	"errors"
	"io"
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
