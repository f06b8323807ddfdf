package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"bizguard/guard"
)

func init() { register(guardCommand) }

func guardCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "guard",
		Short: "Keep a restore point before an agent deletes or overwrites, and stop leaks",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(guardExplainCommand(g), guardDeleteCommand(g), guardListCommand(g), guardRestoreCommand(g), guardGCCommand(g),
		guardScanCommand(g), guardCleanupCommand(g), guardAuditCommand(g), guardLabCommand(g))
	return cmd
}

// withGuard opens the workspace's guard for a command.
func withGuard(g *globals, run func(*cobra.Command, *guard.Guard, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if _, err := g.formatOf("text", "json"); err != nil {
			return err
		}
		opened, err := guard.Open(g.dir)
		if err != nil {
			return err
		}
		opened.Actor = "cli"
		return run(cmd, opened, args)
	}
}

func guardExplainCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "explain -- COMMAND",
		Short:   "Say what the guard would do about a shell command, running and changing nothing",
		Example: "  bizguard guard explain -- 'cd src && rm -rf old'\n  bizguard guard explain - < script.sh",
		Args:    cobra.MinimumNArgs(1),
		RunE: withGuard(g, func(cmd *cobra.Command, opened *guard.Guard, args []string) error {
			command := commandLine(args)
			if command == "-" {
				input, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), 2<<20))
				if command = string(input); err != nil {
					return err
				}
			}
			verdict := opened.Explain(guard.Shell{Command: command, CanAsk: true})
			return g.print(cmd, verdict, func(w io.Writer) { printGuardVerdict(w, verdict) })
		}),
	}
}

// commandLine takes one argument as shell text, and gives several the quotes that the caller's shell took off.
func commandLine(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		if words[i] = arg; len(args) > 1 && (arg == "" || strings.ContainsAny(arg, " \t\n'\"") || arg == ";" && args[0] == "find") {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func printGuardVerdict(w io.Writer, v guard.Verdict) {
	fmt.Fprintf(w, "%s  %s\n", v.Decision, v.Reason)
	printFirst(w, v.Targets, func(target string) string { return printable(target) })
	if v.Note != "" {
		fmt.Fprintln(w, v.Note)
	}
}

// printFirst prints a list, indented, up to a screenful.
func printFirst[T any](w io.Writer, items []T, line func(T) string) {
	const screenful = 30
	for _, item := range items[:min(screenful, len(items))] {
		fmt.Fprintln(w, "  "+line(item))
	}
	if len(items) > screenful {
		fmt.Fprintf(w, "  and %d more (--json lists all)\n", len(items)-screenful)
	}
}

// printable keeps a file name or command to one line, and its control characters off the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r == 0x7f {
			return '·'
		}
		return r
	}, text)
}

// confirmAtTerminal is for what only a person may decide; no flag or piped input stands in for one.
func confirmAtTerminal(cmd *cobra.Command, question string) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("this must be confirmed by a person at a terminal; nothing was changed")
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "%s Type yes: ", question)
	if answer, _ := bufio.NewReader(os.Stdin).ReadString('\n'); strings.TrimSpace(strings.ToLower(answer)) != "yes" {
		return errors.New("not confirmed; nothing was changed")
	}
	return nil
}
