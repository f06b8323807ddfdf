package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bizguard/decide/contextpack"
	"bizguard/decide/report"
	"bizguard/ingest/workspace"
	"bizguard/internal/app"
	"bizguard/query"
)

func init() { register(prepareCommand) }

func prepareCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "prepare", Short: "Gather the rules, code, knowledge and tests that bear on a task",
		Example: "  bizguard prepare --task \"let a coupon be redeemed in parts\"\n  bizguard prepare --pack pack-0123456789abcdef01234567"}
	var request app.PrepareRequest
	flags := cmd.Flags()
	flags.StringVar(&request.Task, "task", "", "what is to be done, in plain words")
	flags.StringSliceVar(&request.Repositories, "repos", nil, "look for the code only in these repositories, services or modules")
	flags.IntVar(&request.TokenBudget, "token-budget", 0, fmt.Sprintf("the most tokens that the pack may take (default %d, or what its rules need)", contextpack.DefaultBudget))
	flags.StringSliceVar(&request.Roles, "roles", nil, "also read the documents for these `ROLES`")
	revisions := flags.String("base-revisions", "", "a `FILE` that maps each repository to a git revision")
	id := flags.String("pack", "", "show the earlier pack of this `ID`, and whether it has gone stale")
	cmd.MarkFlagsOneRequired("task", "pack")
	cmd.MarkFlagsMutuallyExclusive("task", "pack")
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, more []string) (err error) {
		if len(more) > 0 && len(request.Repositories) == 0 {
			return fmt.Errorf("unexpected word %q: put the task in quotes", more[0])
		}
		request.Repositories = append(request.Repositories, more...)
		if flags.Changed("base-revisions") {
			if request.Revisions, err = workspace.ReadRevisions(*revisions); err != nil {
				return err
			}
		}
		var pack contextpack.Pack
		if flags.Changed("pack") {
			pack, err = a.Pack(*id, request.Roles)
		} else {
			pack, err = a.Prepare(cmd.Context(), request)
		}
		if err != nil {
			return err
		}
		return g.print(cmd, pack, func(w io.Writer) { printPack(page(w), pack) })
	})
	return cmd
}

func printPack(p report.Page, pack contextpack.Pack) {
	heading := func(title string, items int) {
		if items > 0 {
			p.Line("\n%s", p.Paint(report.Bold, title))
		}
	}
	place := func(file string, line int) report.Styled { return p.Paint(report.Place, query.Place(file, line)) }
	if len(pack.Stale) > 0 {
		p.Line("%s: %s. Prepare the task again.", p.Paint(report.Bold, "STALE"), strings.Join(pack.Stale, "; "))
	}
	p.Line("%s", pack.Summary)
	heading("Mandatory rules", len(pack.Rules))
	for _, rule := range pack.Rules {
		p.Line("  %s  %s  %s", rule.ID, rule.Title, place(rule.File, rule.Line))
		p.Line("      %s needs: %s", cmp.Or(rule.Effect, "every path"), strings.Join(rule.Requires, "; "))
	}
	heading("Inferred protections", len(pack.Protections))
	for _, protected := range pack.Protections {
		p.Line("  %s  %s", protected.Symbol, p.Paint(report.Faint, report.List(protected.Effects, 3)))
		for _, keep := range protected.By {
			p.Line("      %-13s %s  %s", keep.Kind, keep.Text, p.Paint(report.Faint, keep.At))
		}
	}
	heading("Code", len(pack.Files))
	for _, file := range pack.Files {
		p.Line("  %s", p.Paint(report.Place, file.File))
		for _, symbol := range file.Symbols {
			p.Line("      %s  %s", symbol.Name, p.Paint(report.Faint, fmt.Sprint("line ", symbol.Line)))
		}
	}
	heading("Impact", len(pack.Impact.Services)+len(pack.Impact.Reaches))
	if len(pack.Impact.Services) > 0 {
		p.Line("  services: %s", strings.Join(pack.Impact.Services, ", "))
	}
	for _, reached := range pack.Impact.Reaches {
		p.Line("  %s", reached)
	}
	p.Tests("Tests", pack.Tests)
	p.Unknowns(pack.Unknowns)
	if heading("Approvers", len(pack.Approvers)); len(pack.Approvers) > 0 {
		p.Line("  %s", strings.Join(pack.Approvers, ", "))
	}
	if heading("Knowledge, quoted", len(pack.Knowledge.Results)); len(pack.Knowledge.Results) == 0 {
		p.Line("")
	}
	printKnowledge(p, pack.Knowledge, "  ")
	footer := fmt.Sprintf("%s, %d of %d tokens", pack.ID, pack.Tokens, pack.TokenBudget)
	for _, name := range slices.Sorted(maps.Keys(pack.Omitted)) {
		footer += fmt.Sprintf("; %d more %s", pack.Omitted[name], strings.ReplaceAll(name, "_", " "))
	}
	p.Line("%s", p.Paint(report.Faint, footer))
}
