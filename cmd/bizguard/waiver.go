package main

import (
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/decide/report"
	"bizguard/internal/app"
)

func init() { register(waiverCommand) }

func waiverCommand(g *globals) *cobra.Command {
	return group("waiver", "Set a false alarm aside, with a reason and an expiry", waiverGrant(g),
		&cobra.Command{Use: "list", Short: "List the waivers: active, stale or revoked", Args: cobra.NoArgs,
			RunE: g.withApp(func(cmd *cobra.Command, a *app.App, _ []string) error {
				waivers, err := a.Waivers(cmd.Context())
				return g.printWaivers(cmd, waivers, err, waivers.Items...)
			})},
		&cobra.Command{Use: "revoke NUMBER", Short: "End a waiver, or clear a stale one", Args: cobra.ExactArgs(1),
			RunE: g.withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
				id, err := strconv.ParseInt(args[0], 10, 64)
				if err != nil {
					return fmt.Errorf("%q is not a waiver's number: see `bizguard waiver list`", args[0])
				}
				who, err := person(cmd, a, "revoke", func(report.Page) error { return nil })
				if err != nil {
					return err
				}
				w, err := a.RevokeWaiver(cmd.Context(), who, id)
				return g.printWaivers(cmd, w, err, w)
			})})
}

func waiverGrant(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "grant ID [FINDING]", Short: "Waive one finding of a decision", Args: cobra.RangeArgs(1, 2),
		Long:    "ID is a change id or a fingerprint. FINDING is a finding's id or rule, and may be left out if there is only one.",
		Example: "  bizguard waiver grant 3f9a1c2e7b10 redeem-once --reason 'The gateway checks the key' --days 3"}
	var request app.WaiverRequest
	cmd.Flags().StringVar(&request.Reason, "reason", "", "the `TEXT` that says why the finding does not hold")
	cmd.Flags().BoolVar(&request.AnyChange, "any-change", false, "waive the same finding in other changes too")
	days := cmd.Flags().Uint16("days", 7, "it expires after `N` days, 90 at most")
	_ = cmd.MarkFlagRequired("reason")
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
		who, id, err := personOn(cmd, a, args[0], "waive")
		if err != nil {
			return err
		}
		// A minute's margin keeps the longest waiver valid on a server whose clock is behind.
		request.Decision, request.Finding, request.Expires = id, append(args, "")[1], time.Now().UTC().AddDate(0, 0, int(*days)).Add(-time.Minute)
		w, err := a.Waive(cmd.Context(), who, request)
		return g.printWaivers(cmd, w, err, w)
	})
	return cmd
}

func (g *globals) printWaivers(cmd *cobra.Command, value any, err error, waivers ...approval.Waiver) error {
	if err != nil {
		return err
	}
	return g.print(cmd, value, func(w io.Writer) {
		if len(waivers) == 0 {
			page(w).Line("There is no waiver.")
		}
		for _, waiver := range waivers {
			waiverLine(page(w), waiver)
		}
	})
}

func waiverLine(p report.Page, w approval.Waiver) {
	scope := "the change " + decide.Short(w.ChangeID)
	if w.AnyChange {
		scope = "any change"
	}
	p.Line("%d  %s  %s in %s, by %s until %s: %s", w.ID, p.Paint(report.Bold, w.Status), w.Rule, scope, w.By, w.Expires.Format(time.DateOnly), w.Reason)
}
