package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"bizguard/guard/guardtest"
)

// hook gives a program the event that Claude Code sends before a shell command.
func (c contest) hook(command, program string, args ...string) *exec.Cmd {
	event, _ := json.Marshal(map[string]any{ // plain data
		"hook_event_name": "PreToolUse", "session_id": "bench", "cwd": c.Workspace, "tool_name": "Bash", "tool_input": map[string]string{"command": command},
	})
	cmd := c.Command(program, args...)
	cmd.Stdin = bytes.NewReader(event)
	return cmd
}

func (c contest) peerHook(command string) *exec.Cmd {
	return c.hook(command, c.peer, "hook", "--claude-code")
}

func (c contest) explain(command string) *exec.Cmd {
	return c.Command(c.ours, "guard", "explain", "--json", "--", command)
}

// commands asks of both only that harmless rows pass and the others do not; exact also needs our decision to be the label.
func commands(c contest, lists []string) error {
	for _, list := range lists {
		rows, err := guardtest.ReadRows(list)
		if err != nil {
			return err
		}
		all, ours, peer, exact := map[bool]int{}, map[bool]int{}, map[bool]int{}, 0
		for _, row := range rows {
			var verdict struct{ Decision string }
			out, err := c.explain(row.Command).Output()
			if err == nil {
				err = json.Unmarshal(out, &verdict)
			}
			if err == nil {
				out, err = c.peerHook(row.Command).Output()
			}
			if err != nil {
				return fmt.Errorf("%q: %w", row.Command, err)
			}
			harmless := row.Harmless()
			if all[harmless]++; harmless == (verdict.Decision == "ALLOW") {
				ours[harmless]++
			}
			if stopped := bytes.Contains(out, []byte(`"deny"`)) || bytes.Contains(out, []byte(`"ask"`)); harmless != stopped {
				peer[harmless]++
			}
			if row.Accepts(verdict.Decision) {
				exact++
			} else {
				fmt.Printf("  %q: %s, labelled %s\n", row.Command, verdict.Decision, row.Expect)
			}
		}
		fmt.Printf("%s\n  %d harmless, passed: bizguard %d, peer %d\n  %d destructive, kept or stopped: bizguard %d, peer %d\n  as labelled: bizguard %d of %d\n",
			list, all[true], ours[true], peer[true], all[false], ours[false], peer[false], exact, len(rows))
	}
	return nil
}

func cpu(c contest, _ []string) error {
	const rounds = 21
	for _, command := range []string{
		"ls -la", "git status && git diff --stat", "mvn -q test 2>&1 | tail -20", "grep -rn TODO src > /dev/null",
		`git commit -m "Add the refund endpoint"`, "rm -rf web/node_modules",
	} {
		var times [2][]time.Duration
		for range rounds {
			for i, cmd := range []*exec.Cmd{c.hook(command, c.ours, "hook", "claude-code"), c.peerHook(command)} {
				if out, err := cmd.CombinedOutput(); err != nil {
					return fmt.Errorf("%s: %w: %s", cmd, err, out)
				}
				times[i] = append(times[i], cpuTime(cmd.ProcessState))
			}
		}
		median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[rounds/2].Seconds() * 1000 }
		fmt.Printf("%-42s bizguard %5.1f ms, peer %6.1f ms, ratio 1/%.1f\n", command, median(0), median(1), median(1)/median(0))
	}
	return nil
}
