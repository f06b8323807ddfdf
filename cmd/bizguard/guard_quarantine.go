package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"bizguard/guard"
	"bizguard/guard/quarantine"
)

func guardDeleteCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "delete PATH...",
		Short: "Move files or folders into the quarantine",
		Args:  cobra.MinimumNArgs(1),
		RunE: withGuard(g, func(cmd *cobra.Command, opened *guard.Guard, args []string) error {
			deletion, err := opened.Delete(guard.DeleteRequest{Paths: args})
			if err != nil {
				return err
			}
			return printDeletion(g, cmd, deletion)
		}),
	}
}

func printDeletion(g *globals, cmd *cobra.Command, deletion guard.Deletion) error {
	err := g.print(cmd, deletion, func(w io.Writer) {
		if printGuardVerdict(w, deletion.Verdict); len(deletion.Left) > 0 {
			fmt.Fprintln(w, "These changed meanwhile, or could not be removed, and were left:")
			printFirst(w, deletion.Left, printable)
		}
	})
	if err == nil && (deletion.Decision == guard.Block || len(deletion.Left) > 0) {
		return exitCode(1)
	}
	return err
}

func guardListCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "list [ID]",
		Short: "List the restore points, newest first, or the files in one",
		Args:  cobra.MaximumNArgs(1),
		RunE: withGuard(g, func(cmd *cobra.Command, opened *guard.Guard, args []string) error {
			store, _ := opened.Quarantine() // a list needs no settings
			if len(args) == 1 {
				t, err := store.Get(args[0])
				if err != nil {
					return err
				}
				return g.print(cmd, t, func(w io.Writer) {
					printHeaders(w, []quarantine.Header{t.Header})
					printFirst(w, t.Entries, func(e quarantine.Entry) string {
						return fmt.Sprintf("%s %9s  %s", e.Mode, quarantine.Size(e.Size), printable(string(e.Path)))
					})
				})
			}
			headers, err := store.List()
			if err != nil {
				return err
			}
			return g.print(cmd, map[string]any{"transactions": headers}, func(w io.Writer) { printHeaders(w, headers) })
		}),
	}
}

func printHeaders(w io.Writer, headers []quarantine.Header) {
	if len(headers) == 0 {
		fmt.Fprintln(w, "The quarantine of this workspace is empty.")
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tACTION\tFILES\tSIZE\tCOMMAND")
	for _, h := range headers {
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%.100s\n", h.ID, cmp.Or(h.Action, "damaged"), h.Files, quarantine.Size(h.Bytes), printable(h.Command+h.Damaged))
	}
	table.Flush()
}

func guardRestoreCommand(g *globals) *cobra.Command {
	var request guard.RestoreRequest
	cmd := &cobra.Command{
		Use:   "restore (ID | --last | PATH) [PATH...]",
		Short: "Put back a restore point, or some paths of one",
		RunE: withGuard(g, func(cmd *cobra.Command, opened *guard.Guard, args []string) error {
			if request.Paths = args; len(args) > 0 && quarantine.IsID(args[0]) {
				request.ID, request.Paths = args[0], args[1:]
			}
			report, err := opened.Restore(request)
			if err != nil && len(report.Steps) == 0 {
				return err
			}
			printErr := g.print(cmd, report, func(w io.Writer) { printRestoration(w, report, err == nil) })
			if errors.Is(err, quarantine.ErrOccupied) {
				fmt.Fprintf(cmd.ErrOrStderr(), "bizguard: nothing was restored: %v. --force keeps it in the quarantine and then replaces it.\n", err)
				return exitCode(1)
			}
			return errors.Join(err, printErr)
		}),
	}
	cmd.Flags().BoolVar(&request.Last, "last", false, "the newest restore point")
	cmd.Flags().BoolVar(&request.Force, "force", false, "replace what is in the way, after keeping it")
	cmd.Flags().BoolVar(&request.Preview, "dry-run", false, "show what would be done")
	cmd.Flags().BoolVar(&request.Preview, "preview", false, "the same as --dry-run")
	return cmd
}

func printRestoration(w io.Writer, report quarantine.Restoration, succeeded bool) {
	printFirst(w, report.Steps, func(step quarantine.Step) string { return fmt.Sprintf("%-8s %s", step.Verb, printable(step.What)) })
	switch {
	case !succeeded:
	case len(report.Steps) == 0:
		fmt.Fprintf(w, "Everything in %s is in place already.\n", report.ID)
	case !report.Applied:
		fmt.Fprintf(w, "A preview of %s: nothing was changed.\n", report.ID)
	default:
		fmt.Fprintf(w, "Restored %s.\n", report.ID)
	}
	if report.Displaced != "" {
		fmt.Fprintf(w, "What was there is kept as %s.\n", report.Displaced)
	}
}

func guardGCCommand(g *globals) *cobra.Command {
	var apply, dryRun bool
	var drop string
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Preview the expiry of old restore points, or run it",
		Args:  cobra.NoArgs,
		RunE: withGuard(g, func(cmd *cobra.Command, opened *guard.Guard, _ []string) (err error) {
			var c quarantine.Collection
			if drop == "" {
				c, err = opened.Collect(apply)
			} else if err = confirmAtTerminal(cmd, "What "+drop+" holds will be gone for good."); err == nil {
				c, err = opened.Drop(drop)
			}
			if err != nil {
				return err
			}
			return g.print(cmd, c, func(w io.Writer) { printCollection(w, c) })
		}),
	}
	cmd.Flags().BoolVar(&apply, "run", false, "expire them")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only preview, which is the default")
	cmd.Flags().StringVar(&drop, "drop", "", "give up the restore point with this `ID` now; asks at the terminal")
	cmd.MarkFlagsMutuallyExclusive("run", "dry-run", "drop")
	return cmd
}

func printCollection(w io.Writer, c quarantine.Collection) {
	printFirst(w, c.Expired, func(e quarantine.Expiry) string { return e.ID + "  past the limit of " + e.Reason })
	if c.Applied {
		fmt.Fprintf(w, "Expired %d and freed %s.", len(c.Expired), quarantine.Size(c.FreedBytes))
	} else {
		fmt.Fprintf(w, "With --run, %d would expire and free %s.", len(c.Expired), quarantine.Size(c.FreedBytes))
	}
	fmt.Fprintf(w, " Kept: %d, in %s.\n", c.Kept, quarantine.Size(c.KeptBytes))
	if len(c.Damaged) > 0 {
		fmt.Fprintf(w, "No space is freed while these cannot be read (see --drop): %s\n", strings.Join(c.Damaged, ", "))
	}
}
