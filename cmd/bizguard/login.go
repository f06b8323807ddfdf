package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bizguard/internal/team"
)

func init() {
	register(loginCommand)
	register(logoutCommand)
}

func loginCommand(*globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login URL",
		Short: "Sign in to a team server, so that repositories which name it may use it",
		Long: `Check a token against a team server and keep it, in a file that only you can read.
A repository's .bizguard/server.yaml is followed only to an address that you have signed in to.

The token comes from BIZGUARD_TOKEN or, with --token-stdin, from standard input.`,
		Example: "  bizguard login https://bizguard.example.com --token-stdin < token.txt",
		Args:    cobra.ExactArgs(1),
	}
	fromInput := cmd.Flags().Bool("token-stdin", false, "read the token from standard input")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var typed []byte
		if *fromInput {
			var err error
			if typed, err = io.ReadAll(io.LimitReader(cmd.InOrStdin(), 1<<16)); err != nil || len(typed) == 0 {
				return cmp.Or(err, errors.New("standard input holds no token"))
			}
		}
		address, err := team.SignIn(cmd.Context(), args[0], strings.TrimSpace(cmp.Or(string(typed), os.Getenv("BIZGUARD_TOKEN"))))
		if err == nil {
			page(cmd.OutOrStdout()).Line("Signed in to %s.", address)
		}
		return err
	}
	return cmd
}

func logoutCommand(*globals) *cobra.Command {
	return &cobra.Command{
		Use: "logout URL", Short: "Forget a team server and its token", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return team.SignOut(args[0]) },
	}
}
