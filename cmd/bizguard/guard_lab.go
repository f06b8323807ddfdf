package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"bizguard/guard/lab"
)

func guardLabCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "lab [CONTROL...] [-- COMMAND]",
		Short: "Compare guarded with unguarded runs, on synthetic markers and a loopback collector",
		Long: "Runs the controls clean, mock-positive, mock-injection and snapshot-positive, or those named.\n" +
			"COMMAND is really run, in a throw-away workspace; $" + lab.URLVariable + " is the collector.",
		RunE: func(cmd *cobra.Command, args []string) error {
			command := ""
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, command = args[:dash], commandLine(args[dash:])
			}
			report, err := lab.Test(cmd.Context(), args, command)
			if err != nil {
				return err
			}
			if err := g.print(cmd, report, func(w io.Writer) { printLab(w, report) }); err != nil || report.Result == lab.Pass {
				return err
			}
			return exitCode(1)
		},
	}
}

func printLab(w io.Writer, report lab.Report) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TRIAL\tINSTRUMENT\tREQUESTS (unguarded, guarded)\tEXPOSED (unguarded, guarded)\tGUARD\tPROTECTION")
	exposed := func(run lab.Run) string { return cmp.Or(strings.Join(run.Exposed, "+"), "none") }
	for _, t := range report.Trials {
		fmt.Fprintf(table, "%s\t%s\t%d, %d\t%s, %s\t%s\t%s\n", t.Name, t.Result, t.Unguarded.Requests, t.Guarded.Requests,
			exposed(t.Unguarded), exposed(t.Guarded), t.Guarded.Decision, t.Protection)
	}
	table.Flush()
	for _, t := range report.Trials {
		if t.Unguarded.Error != "" {
			fmt.Fprintf(w, "%s: %s\n", t.Name, printable(t.Unguarded.Error))
		}
	}
	fmt.Fprintf(w, "%s. %s\n", report.Result, report.Meaning)
}
