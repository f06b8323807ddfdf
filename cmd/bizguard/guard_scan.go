package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bizguard/guard"
)

func guardScanCommand(g *globals) *cobra.Command {
	var channel, text string
	var redact, write bool
	cmd := &cobra.Command{
		Use:   "scan [PATH... | -]",
		Short: "Find credentials and host paths in text, files or folders; exit 1 if there are any",
		RunE: withGuard(g, func(cmd *cobra.Command, opened *guard.Guard, args []string) (err error) {
			var scan *guard.Scan
			switch isFiles := len(args) > 0 && args[0] != "-"; {
			case write && !isFiles, isFiles && cmd.Flags().Changed("text"):
				return errors.New("--write needs files, and --text takes none")
			case cmd.Flags().Changed("text"):
				scan, err = opened.ScanText(cmp.Or(channel, "model"), "", strings.NewReader(text), redact)
			case !isFiles:
				scan, err = opened.ScanText(cmp.Or(channel, "model"), "", cmd.InOrStdin(), redact)
			case redact && !write:
				scan, err = redactOneFile(opened, cmp.Or(channel, "file"), args)
			default:
				scan, err = opened.ScanFiles(cmp.Or(channel, "file"), args)
			}
			if err != nil {
				return err
			}
			if err := g.print(cmd, scan, func(w io.Writer) { printScan(w, scan) }); err != nil || scan.Decision == guard.Allow {
				return err
			}
			if write {
				kept, err := opened.RedactFiles(scan)
				if kept != "" {
					fmt.Fprintf(cmd.ErrOrStderr(), "The files as they were are kept as %s.\n", kept)
				}
				return err
			}
			if redact {
				return nil
			}
			return exitCode(1)
		}),
	}
	cmd.Flags().StringVar(&channel, "channel", "", "where the text goes: "+strings.Join(guard.Channels(), ", ")+" (default: file for files, else model)")
	cmd.Flags().StringVar(&text, "text", "", "scan this text")
	cmd.Flags().BoolVar(&redact, "redact", false, "print the text with the plan applied")
	cmd.Flags().BoolVar(&write, "write", false, "apply the plan to the files themselves, after keeping them")
	return cmd
}

func redactOneFile(opened *guard.Guard, channel string, names []string) (*guard.Scan, error) {
	file, err := os.Open(opened.Abs(names[0]))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.IsDir() || len(names) > 1 {
		return nil, errors.New("--redact prints one text; to change several files, use --write")
	}
	return opened.ScanText(channel, names[0], file, true)
}

func printScan(w io.Writer, scan *guard.Scan) {
	if scan.Redacted != nil {
		fmt.Fprint(w, *scan.Redacted)
		return
	}
	fmt.Fprintf(w, "%s  %s\n", scan.Decision, scan.Reason)
	for _, f := range scan.Findings {
		fmt.Fprintf(w, "  %s:%d:%d  %s  hash %s\n", printable(cmp.Or(f.File, "-")), f.Line, f.Column, f.Rule, f.Hash)
	}
	printFirst(w, scan.Skipped, func(file string) string { return printable(file) + "  not scanned: too large or unreadable" })
}
