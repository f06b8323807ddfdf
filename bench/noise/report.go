package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"bizguard/policy"
)

// labels says, by "system commit", whether a maintainer would want the commit stopped.
type labels map[string]bool

// readLabels reads lines of system, commit, "wanted" or "noise", and a reason, separated by tabs.
func readLabels(file string) (labels, error) {
	known := labels{}
	if file == "" {
		return known, nil
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(string(content), "\n") {
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		cells := strings.Split(line, "\t")
		if len(cells) != 4 || cells[2] != "wanted" && cells[2] != "noise" {
			return nil, fmt.Errorf("%s:%d: expected a system, a commit, wanted or noise, and a reason", file, i+1)
		}
		known[cells[0]+" "+cells[1]] = cells[2] == "wanted"
	}
	return known, nil
}

func report(out io.Writer, systems []system, known labels) error {
	verdicts := []policy.Verdict{policy.Allow, policy.AllowWithTests, policy.RequireApproval, policy.Block, policy.CheckIncomplete}
	all := system{name: "all"}
	var remarks string
	for _, s := range systems {
		all.commits = append(all.commits, s.commits...)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	text := "system\tcommits"
	for _, v := range verdicts {
		text += "\t" + string(v)
	}
	text += "\twanted stops\n"
	var allWanted, allLabelled int
	row := func(s system, wanted, labelled int) {
		text += fmt.Sprintf("%s\t%d", s.name, len(s.commits))
		for _, v := range verdicts {
			count := 0
			for _, c := range s.commits {
				if c.decision == v {
					count++
				}
			}
			text += fmt.Sprintf("\t%d (%.1f%%)", count, 100*float64(count)/float64(max(1, len(s.commits))))
		}
		text += fmt.Sprintf("\t%d of %d\n", wanted, labelled)
	}
	for _, s := range systems {
		wanted, labelled := 0, 0
		for _, c := range s.commits {
			switch isWanted, ok := known[s.name+" "+c.id]; {
			case !c.stopped() && isWanted:
				remarks += fmt.Sprintf("wanted, and not stopped: %s %s\n", s.name, c.id)
			case !c.stopped():
			case !ok:
				remarks += fmt.Sprintf("not labelled: %s %s\n", s.name, c.id)
			case isWanted:
				wanted++
				fallthrough
			default:
				labelled++
			}
		}
		row(s, wanted, labelled)
		allWanted, allLabelled = allWanted+wanted, allLabelled+labelled
	}
	row(all, allWanted, allLabelled)
	if _, err := io.WriteString(table, text+remarks); err != nil {
		return err
	}
	return table.Flush()
}
