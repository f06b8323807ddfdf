package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"bizguard/decide"
	"bizguard/decide/approval"
)

func init() { register(checkCommand) }

func checkCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Judge a change: may it go ahead, and what proves it",
		Long: `Judge all uncommitted work, or the change that a flag names. Nothing in the workspace is written or run.

Formats: text, json, sarif, markdown.
Exit codes: 0 ALLOW, 1 BLOCK, 2 CHECK_INCOMPLETE, 3 REQUIRE_APPROVAL, 4 ALLOW_WITH_TESTS.`,
		Example: "  bizguard check\n  bizguard check --base origin/main\n  git diff | bizguard check --diff - --json",
		Args:    cobra.NoArgs,
	}
	change, gate := bindChange(cmd), bindGate(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		origin, invalid := gate.prepare()
		if _, err := g.decisionFormat(); err != nil || invalid != nil {
			return cmp.Or(err, invalid)
		}
		decision, unrecorded := check(cmd, g, change, origin)
		if err := g.printDecision(cmd.OutOrStdout(), decision); err != nil {
			return err
		}
		if unrecorded != nil {
			cmd.PrintErrln("bizguard:", unrecorded)
		}
		return gate.end(cmd, decision)
	}
	return cmd
}

// check gives a decision whatever goes wrong, so that a script always has one to read.
func check(cmd *cobra.Command, g *globals, change *changeFlags, origin *approval.Origin) (decide.Decision, error) {
	request, err := change.request(cmd)
	if err != nil {
		return decide.Decide(decide.Failed(nil, err)), nil
	}
	a, err := g.open(cmd)
	if err != nil {
		return decide.Decide(decide.Failed(request.Diff, err)), nil
	}
	defer a.Close()
	request.Origin = origin
	return a.Check(cmd.Context(), request)
}
