package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bizguard/guard"
	"bizguard/guard/audit"
)

func guardAuditCommand(g *globals) *cobra.Command {
	var since time.Duration
	cmd := &cobra.Command{
		Use:   "audit [PATH...]",
		Short: "Show what happened, and which files can be recovered from where",
		RunE: withGuard(g, func(cmd *cobra.Command, opened *guard.Guard, args []string) error {
			report := audit.Run(opened, time.Now().Add(-since), args)
			return g.print(cmd, report, func(w io.Writer) { printAudit(w, report) })
		}),
	}
	cmd.Flags().DurationVar(&since, "since", 24*time.Hour, "how far back to look")
	return cmd
}

func printAudit(w io.Writer, report audit.Report) {
	fmt.Fprintln(w, "Timeline")
	for _, e := range report.Timeline {
		fmt.Fprintln(w, strings.TrimRight(fmt.Sprintf("  %s  %-10s  %.120s  %s", e.Time.Local().Format(time.DateTime), e.Source, printable(e.What), e.Transaction), " "))
	}
	fmt.Fprintln(w, "Files")
	if len(report.Files) == 0 {
		fmt.Fprintln(w, "  none is known to be lost; name a path to look for it")
	}
	for _, f := range report.Files {
		fmt.Fprintln(w, strings.TrimSuffix(fmt.Sprintf("  %-11s  %s (%s)", f.State, printable(f.Path), f.Detail), " ()"))
		if f.Command != "" {
			fmt.Fprintf(w, "%15s%s\n", "", f.Command)
		}
	}
	for _, gap := range report.Gaps {
		fmt.Fprintln(w, "Not read:", gap)
	}
}
