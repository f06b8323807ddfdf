package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bizguard/internal/hook"
	"bizguard/internal/host"
)

func init() { register(hookCommand) }

func hookCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "hook HOST",
		Short: "Answer a coding agent's hook event, given on standard input",
		Long: "Guard a command, judge an edit before it is written, or judge a session's work when the agent stops. " +
			"`bizguard connect` has the host call it.\n\nHosts: " + strings.Join(host.Names(), ", ") + ".",
		Args: cobra.ExactArgs(1), ValidArgs: host.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			h, err := host.Named(args[0])
			if err != nil {
				return err
			}
			event, err := h.Read(cmd.InOrStdin(), g.dir)
			if err != nil {
				return err
			}
			options := hook.Options{App: g.options(cmd)}
			options.Program, _ = os.Executable() // opening an index fails without it, and says so
			if options.App.Progress = nil; !cmd.Flags().Changed("directory") {
				options.App.Dir = ""
			}
			reply := hook.Answer(cmd.Context(), event, options)
			if reply.User != "" && !event.Host.ShowsUser {
				cmd.PrintErrln(reply.User)
			}
			return event.Answer(cmd.OutOrStdout(), reply)
		},
	}
}
