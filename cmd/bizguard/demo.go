package main

import (
	"cmp"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bizguard/decide/report"
	"bizguard/internal/demo"
	"bizguard/policy"
)

func init() { register(demoCommand) }

func demoCommand(g *globals) *cobra.Command {
	return &cobra.Command{Use: "demo", Short: "See each outcome on a small built-in system", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := os.MkdirTemp("", "bizguard-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			a, err := demo.Open(dir)
			if err != nil {
				return err
			}
			defer a.Close()
			scenes, err := demo.Play(cmd.Context(), a)
			return cmp.Or(g.print(cmd, scenes, func(w io.Writer) { printScenes(page(w), scenes) }), err)
		}}
}

func printScenes(p report.Page, scenes []demo.Scene) {
	for i, scene := range scenes {
		p.Line("%s\n", p.Paint(report.Bold, "== "+string(rune('1'+i))+". "+scene.Title+" =="))
		for line := range strings.SplitSeq(scene.Diff, "\n") {
			switch {
			case strings.HasPrefix(line, "+++ b/"):
				p.Line("  %s", p.Paint(report.Place, line[len("+++ b/"):]))
			case strings.HasPrefix(line, "+"):
				p.Line("  %s", p.Paint(report.StyleOf(policy.Allow), line))
			case strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "--- a/"):
				p.Line("  %s", p.Paint(report.StyleOf(policy.Block), line))
			}
		}
		p.Line("")
		if scene.Baseline != "" {
			p.Line("Baseline (scripted: %s):\n%s\n\nBizGuard:", demo.BaselineMethod, p.Paint(report.StyleOf(scene.Baseline), string(scene.Baseline)))
		}
		p.Decision(scene.Decision)
		p.Line("")
	}
	p.Line("Now run `bizguard check` in a repository of your own.")
}
