package main

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/decide/report"
	"bizguard/internal/app"
	"bizguard/internal/identity"
)

func init() { register(approvalCommand) }

func approvalCommand(g *globals) *cobra.Command {
	cmd := group("approval", "Ask a change's owners to approve it, and answer", approvalList(g),
		&cobra.Command{Use: "show ID", Short: "Show a request with its history", Args: cobra.ExactArgs(1),
			RunE: g.withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
				request, err := a.Approval(cmd.Context(), args[0])
				return g.printRequest(cmd, request, err)
			})},
		approvalAct(g, approval.Ask, "Ask the owners to approve a change"),
		approvalAct(g, approval.Approve, "Sign for each owner that you speak for"),
		approvalAct(g, approval.Reject, "Refuse a change, with a note"),
		approvalAct(g, approval.AskEvidence, "Ask the requester for more, with a note"),
		approvalAct(g, approval.Delegate, "Let another person or team sign for you"),
		approvalAct(g, approval.Escalate, "Let the role on-call sign too, with a note"),
		approvalAct(g, approval.Expire, "End a request and its signatures now"))
	cmd.Long = "ID is a change id or a fingerprint, or its first 8 digits or more. Without one, a request is for the uncommitted work."
	return cmd
}

func approvalAct(g *globals, action approval.Action, short string) *cobra.Command {
	cmd, act, change := &cobra.Command{Use: string(action) + " ID", Short: short, Args: cobra.ExactArgs(1)}, approval.Act{Action: action}, &changeFlags{}
	cmd.Flags().StringVar(&act.Note, "note", "", "the `TEXT` that says why")
	switch action {
	case approval.Ask:
		cmd.Use, cmd.Args, change = "request [ID]", cobra.MaximumNArgs(1), bindChange(cmd)
	case approval.Delegate:
		cmd.Flags().StringVar(&act.To, "to", "", "the `NAME` of the person or team")
	}
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, args []string) (err error) {
		if len(args) == 0 {
			d, err := judged(cmd, a, change)
			if args = []string{d.Fingerprint}; err != nil {
				return err
			}
		}
		var who identity.Identity
		if action != approval.Ask && action != approval.Escalate && action != approval.Expire {
			if who, args[0], err = personOn(cmd, a, args[0], string(action)); err != nil {
				return err
			}
		}
		request, err := a.ActOnApproval(cmd.Context(), who, args[0], act)
		return g.printRequest(cmd, request, err)
	})
	return cmd
}

// judged checks the change that the flags name.
func judged(cmd *cobra.Command, a *app.App, change *changeFlags) (decide.Decision, error) {
	request, err := change.request(cmd)
	if err != nil {
		return decide.Decision{}, err
	}
	return a.Check(cmd.Context(), request)
}

// personOn is person for an act on a decision, which it shows. It returns the fingerprint of what was shown.
func personOn(cmd *cobra.Command, a *app.App, id, verb string) (identity.Identity, string, error) {
	who, err := person(cmd, a, verb, func(p report.Page) error {
		record, err := a.Record(cmd.Context(), id)
		if err == nil {
			id = record.Decision.Fingerprint
			for line := range strings.Lines(record.Diff) {
				p.Line("%s", strings.TrimSuffix(line, "\n"))
			}
			p.Decision(record.Decision)
		}
		return err
	})
	return who, id, err
}

// person has the user confirm an act at a terminal. A team server knows the user by the token instead.
func person(cmd *cobra.Command, a *app.App, verb string, show func(report.Page) error) (identity.Identity, error) {
	if client, err := a.TeamServer(); client != nil || err != nil {
		return identity.Identity{}, err
	}
	if !isTerminal(os.Stdin) || !isTerminal(cmd.ErrOrStderr()) {
		return identity.Identity{}, errors.New("only a person at a terminal can " + verb + " here: ask the user to run this command")
	}
	if err := show(page(cmd.ErrOrStderr())); err != nil {
		return identity.Identity{}, err
	}
	cmd.PrintErrf("\nType %s to go on: ", verb)
	if answer, _ := bufio.NewReader(os.Stdin).ReadString('\n'); strings.TrimSpace(answer) != verb {
		return identity.Identity{}, errors.New("nothing was recorded")
	}
	return identity.Identity{Name: cmp.Or(os.Getenv("USER"), "a person") + " (terminal)", AtTerminal: true}, nil
}

func (g *globals) printRequest(cmd *cobra.Command, r approval.Request, err error) error {
	if err != nil {
		return err
	}
	return g.print(cmd, r, func(w io.Writer) {
		p := page(w)
		requestLine(p, r)
		for _, e := range r.History {
			p.Line("  %s  %-12s  %s", e.Time.Format(time.DateTime), string(e.Action), strings.Join(strings.Fields(e.By+" "+e.To+" "+e.Note), " "))
		}
		if len(r.Waiting) > 0 {
			p.Line("A person from %s answers with:\n  bizguard approval approve %s", strings.Join(r.Waiting, " and "), decide.Short(r.ChangeID))
		}
	})
}

func requestLine(p report.Page, r approval.Request) {
	p.Line("%s  %s  (%s)  %s", decide.Short(r.ChangeID), p.Paint(report.Bold, string(r.Status)), strings.Join(r.Owners, ", "), r.Summary)
}

func approvalList(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List requests, newest first", Args: cobra.NoArgs}
	status := cmd.Flags().String("status", "", "only those with this `STATUS`: pending, needs-evidence, approved, rejected or expired")
	limit := cmd.Flags().Int("limit", 50, "list at most `N`")
	cmd.RunE = g.withApp(func(cmd *cobra.Command, a *app.App, _ []string) error {
		requests, err := a.Approvals(cmd.Context(), approval.Status(*status), 0, *limit)
		if err != nil {
			return err
		}
		return g.print(cmd, requests, func(w io.Writer) {
			if len(requests.Items) == 0 {
				page(w).Line("There is no such request.")
			}
			for _, r := range requests.Items {
				requestLine(page(w), r)
			}
		})
	})
	return cmd
}
