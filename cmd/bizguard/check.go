package main

import (
	"io"

	"github.com/spf13/cobra"

	"bizguard/decide"
)

func init() { register(checkCommand) }

func checkCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Judge a change: may it go ahead, and what proves it",
		Long: `Judge all uncommitted work, or the change that a flag names. Nothing in the workspace is written or run.

Exit codes: 0 ALLOW, 1 BLOCK, 2 CHECK_INCOMPLETE, 3 REQUIRE_APPROVAL, 4 ALLOW_WITH_TESTS.`,
		Example: "  bizguard check\n  bizguard check --base origin/main\n  git diff | bizguard check --diff - --json",
		Args:    cobra.NoArgs,
	}
	change := bindChange(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if _, err := g.formatOf("text", "json"); err != nil {
			return err
		}
		decision, unrecorded := check(cmd, g, change)
		if err := g.print(cmd, decision, func(w io.Writer) { page(w).Decision(decision) }); err != nil {
			return err
		}
		if unrecorded != nil {
			cmd.PrintErrln("bizguard:", unrecorded)
		}
		if code := decision.Decision.ExitCode(); code != 0 {
			return exitCode(code)
		}
		return nil
	}
	return cmd
}

// check gives a decision whatever goes wrong, so that a script always has one to read.
func check(cmd *cobra.Command, g *globals, change *changeFlags) (decide.Decision, error) {
	request, err := change.request(cmd)
	if err != nil {
		return decide.Decide(decide.Failed(nil, err)), nil
	}
	a, err := g.open(cmd)
	if err != nil {
		return decide.Decide(decide.Failed(request.Diff, err)), nil
	}
	defer a.Close()
	return a.Check(cmd.Context(), request)
}
