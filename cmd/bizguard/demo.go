package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bizguard/decide/report"
	"bizguard/internal/app"
	"bizguard/internal/demo"
	"bizguard/internal/identity"
	"bizguard/policy"
	"bizguard/web/auth"
)

func init() { register(demoCommand) }

func demoCommand(g *globals) *cobra.Command {
	var serving bool
	var listen string
	cmd := &cobra.Command{Use: "demo", Short: "See each outcome on a small built-in system", Args: cobra.NoArgs,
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
			if serving && err == nil {
				return serveDemo(cmd, a, scenes, listen)
			}
			return cmp.Or(g.print(cmd, scenes, func(w io.Writer) { printScenes(page(w), scenes) }), err)
		}}
	cmd.Flags().BoolVar(&serving, "serve", false, "show it in the web view")
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8080", "the `ADDR` that --serve listens on")
	return cmd
}

// serveDemo has two users, since nobody approves a change of their own.
func serveDemo(cmd *cobra.Command, a *app.App, scenes []demo.Scene, listen string) error {
	for _, scene := range scenes {
		if scene.Expected == policy.RequireApproval {
			if _, err := a.RequestApproval(cmd.Context(), identity.Identity{Name: "demo"}, scene.Decision.ChangeID, scene.Title); err != nil {
				return err
			}
		}
	}
	reviewerSecret, reviewer := auth.NewToken("reviewer", []string{"coupon-platform", "merchant"})
	developerSecret, developer := auth.NewToken("developer", []string{})
	f := bindServe(&cobra.Command{}) // for the defaults
	f.listen, f.tokens, f.auth.Issuer, f.auth.Audience, f.auth.Tokens = listen, "", "", "", []auth.Token{reviewer, developer}
	f.listening = func(url string) {
		fmt.Fprintf(cmd.OutOrStdout(), "\nOpen it as a reviewer from the owning teams, who may approve:\n  %[1]s/#token=%[2]s\n"+
			"Or as a developer, to paste a diff for the reviewer to answer:\n  %[1]s/decisions#token=%[3]s\n\nCtrl-C stops it. Nothing is kept.\n",
			url, reviewerSecret, developerSecret)
	}
	return f.serve(cmd, a)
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
