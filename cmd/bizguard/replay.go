package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bizguard/decide/replay"
	"bizguard/decide/report"
	"bizguard/internal/app"
	"bizguard/internal/identity"
	"bizguard/internal/version"
)

func init() { register(replayCommand) }

func replayCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "replay (FINGERPRINT | --bundle FILE)", Short: "Make a past decision again from its recorded inputs", Args: cobra.MaximumNArgs(1),
		Long: "Print the decision as it is made now. The exit code is 0 if it is as recorded, 1 if it differs, and 2 if it cannot be made."}
	export := cmd.Flags().String("export", "", "write the decision and its inputs to a new `FILE`, which replays with no checkout")
	bundle := cmd.Flags().String("bundle", "", "replay this exported `FILE`")
	cmd.MarkFlagsMutuallyExclusive("export", "bundle")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if (len(args) == 0) == (*bundle == "") {
			return errors.New("give a fingerprint or --bundle, and not both")
		}
		if *bundle != "" {
			outcome, err := replayFile(cmd, *bundle)
			return g.printReplay(cmd, outcome, err)
		}
		return g.withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			if *export != "" {
				return exportBundle(cmd, a, args[0], *export)
			}
			outcome, err := a.Replay(cmd.Context(), args[0])
			return g.printReplay(cmd, outcome, err)
		})(cmd, args)
	}
	return cmd
}

func replayFile(cmd *cobra.Command, name string) (replay.Outcome, error) {
	file, err := os.Open(name)
	if err != nil {
		return replay.Outcome{}, err
	}
	defer file.Close()
	bundle, err := replay.ReadBundle(file)
	if err != nil {
		return replay.Outcome{}, err
	}
	return app.ReplayBundle(cmd.Context(), bundle)
}

func exportBundle(cmd *cobra.Command, a *app.App, id, name string) error {
	bundle, err := a.Bundle(cmd.Context(), identity.Identity{}, id)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(bundle.Write(file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	cmd.PrintErrf("Wrote %s. It holds the source of %d files: share it as you would the repository.\n", name, len(bundle.State.Contents))
	return nil
}

func (g *globals) printReplay(cmd *cobra.Command, o replay.Outcome, err error) error {
	if err == nil {
		err = g.printDecision(cmd.OutOrStdout(), o.Decision)
	}
	if err != nil {
		return err
	}
	notes := page(cmd.ErrOrStderr())
	if o.RecordedBy != version.Engine() {
		notes.Line("It was recorded by version %s.", o.RecordedBy)
	}
	if len(o.Withheld) > 0 {
		notes.Line("Credentials are not kept, so the digests of these files and any secret found in them are from the record: %s.", report.List(o.Withheld, 6))
	}
	if len(o.Differences) > 0 {
		notes.Line("The replay differs from the record, which is %s, in: %s.", fmt.Sprint(o.Recorded), strings.Join(o.Differences, ", "))
		return exitCode(1)
	}
	notes.Line("The replay is the same as the record.")
	return nil
}
