package main

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"bizguard/decide"
	"bizguard/decide/report"
	"bizguard/decide/trial"
	"bizguard/ingest/governance"
	"bizguard/internal/app"
	"bizguard/query"
)

func policyTestCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "test [RULE...]", Short: "Run the example diffs in policies/RULE/stop and policies/RULE/pass; fail if none ran"}
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, ids []string) error {
		examples, err := a.TestRules(cmd.Context(), ids...)
		if err != nil {
			return err
		}
		failed := len(slices.DeleteFunc(slices.Clone(examples), func(e trial.Example) bool { return e.Failure == "" }))
		bare := slices.DeleteFunc(append([]string{}, ids...), func(id string) bool {
			return slices.ContainsFunc(examples, func(e trial.Example) bool { return e.Rule == id })
		})
		result := map[string]any{"examples": examples, "failed": failed, "without_examples": bare}
		return failIf(failed > 0 || len(examples) == 0 || len(bare) > 0, g.print(cmd, result, func(w io.Writer) {
			p := page(w)
			if printExamples(p, examples); len(examples) == 0 {
				p.Line("No example ran. Put diffs that a rule must stop in .bizguard/policies/RULE-ID/stop/, and harmless ones in RULE-ID/pass/.")
				return
			}
			p.Line("\n%s ran, %d failed.", decide.Count(len(examples), "example"), failed)
			if len(bare) > 0 {
				p.Line("No example ran for %s.", report.List(bare, len(bare)))
			}
		}))
	})
	return cmd
}

func printExamples(p report.Page, examples []trial.Example) {
	for _, e := range examples {
		if e.Failure == "" {
			p.Line("%s  %s", paintResult(p, true, "ok      "), e.File)
		} else {
			p.Line("%s  %s\n    %s", paintResult(p, false, "FAILED  "), e.File, e.Failure)
		}
	}
}

func policyPromoteCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "promote RULE", Short: "Replay a rule over its examples and git history, and move it to its next mode", Args: cobra.ExactArgs(1),
		Example: "  bizguard policy promote redeem-once\n  bizguard policy promote redeem-once --to blocking --dry-run"}
	var request app.PromoteRequest
	cmd.Flags().StringVar((*string)(&request.To), "to", "", "the new `MODE`: shadow, warning or blocking (default: the next)")
	cmd.Flags().StringVar(&request.File, "file", "", "the rule's `FILE`, if several repositories use its id")
	cmd.Flags().IntVar(&request.Commits, "commits", 200, "how many commits to look back")
	cmd.Flags().BoolVar(&request.Force, "force", false, "promote whatever the evidence")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "show the evidence and change nothing")
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
		if _, err := g.formatOf("text", "json"); err != nil {
			return err
		}
		request.ID = args[0]
		promotion, err := a.Promote(cmd.Context(), request)
		if err != nil {
			return err
		}
		return failIf(!promotion.Promoted && len(promotion.Lacks) > 0, g.print(cmd, promotion, func(w io.Writer) { printPromotion(page(w), promotion) }))
	})
	return cmd
}

func printPromotion(p report.Page, promotion trial.Promotion) {
	rule := promotion.Audit.Rule
	printStanding(p, promotion.Audit)
	printExamples(p, promotion.Examples)
	p.Line("\n%d of the last %s touched its code.", len(promotion.Commits), decide.Count(promotion.Searched, "commit"))
	for _, c := range promotion.Commits {
		word := "passes  "
		if c.Stops() {
			word = "STOPS   "
		}
		p.Line("%s  %.10s %s  %.80s", paintResult(p, !c.Stops(), word), c.Commit, c.Time.Format("2006-01-02"), c.Subject)
		for _, f := range c.Findings {
			p.Line("    %s\n      %s", f.Message, p.Paint(report.Place, query.Place(f.File, f.Line)))
		}
	}
	for _, gap := range promotion.Gaps {
		p.Line("%s", p.Paint(report.Faint, gap))
	}
	switch {
	case promotion.Promoted && len(promotion.Lacks) > 0:
		p.Line("\nForced %s from %s to %s in %s, although:", rule.ID, rule.Mode, promotion.To, rule.At.File)
	case promotion.Promoted:
		p.Line("\nPromoted %s from %s to %s in %s.", rule.ID, rule.Mode, promotion.To, rule.At.File)
		if promotion.To == governance.Blocking && rule.Severity != governance.Critical {
			p.Line("Breaking it now needs approval. To block outright, give it `severity: critical`.")
		}
	case len(promotion.Lacks) > 0:
		p.Line("\nToo little evidence for %s mode; nothing was changed:", promotion.To)
	default:
		p.Line("\nThe evidence is enough for %s mode; nothing was changed.", promotion.To)
	}
	for _, lack := range promotion.Lacks {
		p.Line("  - %s", lack)
	}
}
