package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bizguard/decide"
	"bizguard/decide/announce"
	"bizguard/decide/approval"
	"bizguard/decide/report"
	"bizguard/policy"
)

// gateFlags say how a decision ends a command, and which pull request it is about.
type gateFlags struct {
	origin  approval.Origin
	failOn  string
	comment bool
}

func bindGate(cmd *cobra.Command) *gateFlags {
	f, flags := &gateFlags{}, cmd.Flags()
	flags.StringVar(&f.failOn, "fail-on", "tests", "exit 0 below this `LEVEL`: tests, approval, incomplete, block or never")
	flags.StringVar(&f.origin.Repository, "repository", "", "for CI: the repository's `NAME` at its host, such as shop/coupon-core")
	flags.IntVar(&f.origin.PullRequest, "pull-request", 0, "for CI: the pull request's `NUMBER`")
	flags.StringVar(&f.origin.Commit, "commit", "", "for CI: the `ID` of its newest commit")
	flags.StringArrayVar(&f.origin.Authors, "author", nil, "for CI: the `NAME` of an author, who may then not approve; repeat it for each")
	flags.BoolVar(&f.comment, "comment", false, "for CI: set the commit's status and the pull request's comment on GitHub, with GITHUB_TOKEN")
	return f
}

// prepare checks the flags, and returns the origin if they give one.
func (f *gateFlags) prepare() (*approval.Origin, error) {
	levels := map[string]policy.Verdict{"tests": policy.AllowWithTests, "approval": policy.RequireApproval, "incomplete": policy.CheckIncomplete, "block": policy.Block, "never": report.Never}
	for name, verdict := range levels {
		if strings.EqualFold(f.failOn, name) || strings.EqualFold(f.failOn, string(verdict)) {
			f.origin.FailOn = verdict
		}
	}
	switch o := f.origin; {
	case o.FailOn == "":
		return nil, fmt.Errorf("unknown level %q: --fail-on takes tests, approval, incomplete, block or never", f.failOn)
	case f.comment && (o.Commit == "" || os.Getenv("GITHUB_TOKEN") == ""):
		return nil, errors.New("--comment needs --repository, --commit and GITHUB_TOKEN")
	case o.Repository == "" && o.Commit == "" && o.PullRequest == 0 && len(o.Authors) == 0:
		return nil, nil
	}
	return &f.origin, f.origin.Validate()
}

// end shows a decision on its pull request if asked to, and gives the command's exit.
func (f *gateFlags) end(cmd *cobra.Command, d decide.Decision) error {
	var err error
	if f.comment {
		err = announce.NewGitHub(os.Getenv("GITHUB_TOKEN")).Show(cmd.Context(), f.origin, d)
	}
	if !report.Fails(d.Decision, f.origin.FailOn) {
		return err
	}
	if err != nil {
		cmd.PrintErrln("bizguard:", err)
	}
	return exitCode(d.Decision.ExitCode())
}

func (g *globals) decisionFormat() (string, error) {
	return g.formatOf("text", "json", "sarif", "markdown")
}

// printDecision writes a decision in any of its formats.
func (g *globals) printDecision(w io.Writer, d decide.Decision) error {
	format, err := g.decisionFormat()
	switch format {
	case "text":
		page(w).Decision(d)
	case "json":
		err = report.JSON(w, d)
	case "sarif":
		err = report.JSON(w, report.SARIF(d))
	case "markdown":
		_, err = io.WriteString(w, report.Markdown(d))
	}
	return err
}
