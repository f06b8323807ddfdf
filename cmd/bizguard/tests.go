package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"bizguard/decide"
	"bizguard/decide/evidence"
	"bizguard/decide/report"
	"bizguard/internal/app"
	"bizguard/internal/identity"
	"bizguard/policy"
	"bizguard/query"
)

func init() { register(testsCommand) }

func testsCommand(g *globals) *cobra.Command {
	return group("tests", "List, run and report the tests that a change needs", testsRequired(g), testsRun(g), testsSubmit(g), testsVouch(g))
}

func testsRequired(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "required", Short: "List the tests that a change needs, with reasons", Args: cobra.NoArgs}
	change := bindChange(cmd)
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, _ []string) error {
		d, err := judged(cmd, a, change)
		if err != nil {
			return err
		} else if d.Decision == policy.CheckIncomplete {
			return errors.New("the change could not be judged: " + d.Summary)
		}
		return g.print(cmd, struct {
			Required []query.Test      `json:"required_tests"`
			Advised  []query.Test      `json:"advised_tests"`
			Results  []evidence.Result `json:"test_results,omitempty"`
		}{d.RequiredTests, d.AdvisedTests, d.TestResults}, func(w io.Writer) {
			if len(d.RequiredTests) == 0 {
				page(w).Line("No test is required.")
			}
			page(w).AllTests("Required tests", d.RequiredTests)
			page(w).AllTests("Advised tests", d.AdvisedTests)
			page(w).Results(d.TestResults)
		})
	})
	return cmd
}

func testsRun(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "run [ID]", Short: "Run the required tests on a copy with the change applied", Args: cobra.MaximumNArgs(1),
		Long: "Run the required tests that have not passed yet. This runs the change's code. The exit code is that of the decision afterwards;\n" +
			"where the results cannot be recorded, it is 0 if all passed and otherwise 1."}
	var request app.TestRequest
	change, plan := bindChange(cmd), cmd.Flags().String("decision", "", "run the tests of this `FILE` from check --json, and neither judge nor record")
	cmd.Flags().DurationVar(&request.Runner.Limit, "timeout", evidence.DefaultLimit, "the longest that one command may take")
	cmd.Flags().StringVar(&request.Runner.Reports, "reports", "", "copy the JUnit reports to this `DIR`")
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, args []string) (err error) {
		if request.Request, err = change.request(cmd); err != nil {
			return err
		}
		if request.ID, request.Runner.Log = append(args, "")[0], cmd.ErrOrStderr(); *plan != "" {
			if request.Plan, err = readDecision(*plan); err != nil {
				return err
			}
		}
		// The tests run in a group of their own, which an interrupt does not reach.
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		run, err := a.RunTests(ctx, request)
		return g.printRun(cmd, run, err)
	})
	return cmd
}

func readDecision(file string) (d *decide.Decision, err error) {
	data, err := os.ReadFile(file)
	if err == nil && (json.Unmarshal(data, &d) != nil || d == nil || d.Fingerprint == "") {
		err = fmt.Errorf("%s is not the output of `bizguard check --json`", file)
	}
	return d, err
}

func (g *globals) printRun(cmd *cobra.Command, run app.TestRun, err error) error {
	if err != nil {
		return err
	}
	err = g.print(cmd, run, func(w io.Writer) {
		p := page(w)
		p.Line("%s  %s", p.Paint(report.StyleOf(run.Decision.Decision), string(run.Decision.Decision)), run.Decision.Summary)
		if p.Results(run.Results); run.Unrecorded != "" {
			p.Line("\nThese results are not recorded: %s.", run.Unrecorded)
		}
	})
	code := run.Decision.Decision.ExitCode()
	if run.Unrecorded != "" {
		if code = 0; slices.ContainsFunc(run.Results, func(r evidence.Result) bool { return r.Outcome != evidence.Passed }) {
			code = 1
		}
	}
	if err == nil && code != 0 {
		return exitCode(code)
	}
	return err
}

func testsSubmit(g *globals) *cobra.Command {
	return &cobra.Command{Use: "submit FINGERPRINT REPORT...", Short: "Record CI's own JUnit reports for a decision's changed tree", Args: cobra.MinimumNArgs(2),
		Long: "On a team server this takes the role ci. Elsewhere it takes a CI job (CI is set), or a person at a terminal.",
		RunE: g.withApp(func(cmd *cobra.Command, a *app.App, args []string) (err error) {
			var submitted app.TestReport
			for _, file := range args[1:] {
				content, err := os.ReadFile(file)
				if err != nil {
					return err
				}
				cases, err := evidence.ReadJUnit(file, content)
				if submitted.Cases = append(submitted.Cases, cases...); err != nil {
					return err
				}
			}
			who := identity.Identity{Name: identity.CI, Roles: []string{identity.CI}}
			if os.Getenv("CI") == "" {
				if who, err = person(cmd, a, "submit", func(report.Page) error { return nil }); err != nil {
					return err
				}
			}
			run, err := a.RecordTests(cmd.Context(), who, args[0], submitted)
			return g.printRun(cmd, run, err)
		})}
}

func testsVouch(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "vouch FINGERPRINT TEST", Short: "Answer, as its owner, for a demanded test in another repository", Args: cobra.ExactArgs(2)}
	note := cmd.Flags().String("note", "", "the `TEXT` that says on what grounds")
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
		who, id, err := personOn(cmd, a, args[0], "vouch")
		if err != nil {
			return err
		}
		run, err := a.RecordTests(cmd.Context(), who, id, app.TestReport{Vouch: args[1], Note: *note})
		return g.printRun(cmd, run, err)
	})
	return cmd
}
