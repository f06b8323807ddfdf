package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"bizguard/internal/app"
)

func init() { register(publishCommand) }

func publishCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "publish",
		Short: "Send a repository's commit, or those of a folder of clones, to the team server",
		Long: `Send a commit to the team server, where other repositories' changes are judged against it.
Only sources that the server lacks are sent, and an older commit never replaces a newer one.

The commit is HEAD, unless the clone is on another branch than its origin's default one: then it is that branch's.`,
		Example: "  bizguard publish\n  bizguard publish -C ~/clones --server https://bizguard.example.com\n  bizguard publish -C governance --shared",
		Args:    cobra.NoArgs,
	}
	var request app.PublishRequest
	cmd.Flags().StringVar(&request.Revision, "revision", "", "publish the commit `REF`")
	cmd.Flags().BoolVar(&request.Shared, "shared", false, "this repository's .bizguard folder and CODEOWNERS hold for all")
	cmd.Flags().StringVar(&request.Withdraw, "withdraw", "", "take the repository `NAME` off the server instead")
	cmd.MarkFlagsMutuallyExclusive("withdraw", "revision")
	cmd.MarkFlagsMutuallyExclusive("withdraw", "shared")
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, _ []string) error {
		if _, err := g.formatOf("text", "json"); err != nil {
			return err
		}
		if cmd.Flags().Changed("withdraw") && request.Withdraw == "" || cmd.Flags().Changed("revision") && request.Revision == "" {
			return errors.New("--withdraw and --revision cannot be empty")
		}
		outcomes, err := a.SendCommits(cmd.Context(), request)
		return errors.Join(err, g.print(cmd, outcomes, func(w io.Writer) {
			for _, outcome := range outcomes {
				page(w).Line("%s", outcome.String())
			}
		}))
	})
	return cmd
}
