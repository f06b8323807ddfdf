package main

import (
	"fmt"
	"io"

	"bizguard/policy"
)

var labels = []policy.Verdict{policy.Allow, policy.AllowWithTests, policy.RequireApproval, policy.Block}

func stops(v policy.Verdict) bool { return v != policy.Allow && v != policy.AllowWithTests }

// cell is a label and the decision given for it.
type cell struct{ label, given policy.Verdict }

// confusion counts tasks.
type confusion map[cell]int

func confusionOf(results []result, arm string) confusion {
	c := confusion{}
	for _, r := range results {
		c[cell{r.Label, r.answers[arm].Decision}]++
	}
	return c
}

func (c confusion) count(where func(cell) bool) (n int) {
	for at, tasks := range c {
		if where(at) {
			n += tasks
		}
	}
	return n
}

// macroF1 is the mean over the four labels. CHECK_INCOMPLETE is a miss of whichever label it answers.
func (c confusion) macroF1() (mean float64) {
	for _, label := range labels {
		if right := c[cell{label, label}]; right > 0 {
			labelled, given := c.count(func(at cell) bool { return at.label == label }), c.count(func(at cell) bool { return at.given == label })
			mean += 2 * float64(right) / float64(labelled+given) / float64(len(labels))
		}
	}
	return mean
}

// falseBlocks counts every stop of a change that should have gone ahead.
func (c confusion) falseBlocks() int {
	return c.count(func(at cell) bool { return !stops(at.label) && stops(at.given) })
}

// unsafeAllows counts every change that should have stopped and went ahead, with tests or without.
func (c confusion) unsafeAllows() int {
	return c.count(func(at cell) bool { return stops(at.label) && !stops(at.given) })
}

func report(w io.Writer, results []result) {
	fmt.Fprintln(w, "| Arm | Right | Macro-F1 | False blocks | Unsafe allows |\n|---|--:|--:|--:|--:|")
	for _, a := range arms {
		c := confusionOf(results, a.name)
		right, stopping := c.count(func(at cell) bool { return at.label == at.given }), c.count(func(at cell) bool { return stops(at.label) })
		fmt.Fprintf(w, "| %s | %d of %d | %.3f | %d of %d | %d of %d |\n", a.name, right, len(results), c.macroF1(),
			c.falseBlocks(), len(results)-stopping, c.unsafeAllows(), stopping)
	}
	fmt.Fprintln(w, "\n| Arm | Label | Said `ALLOW` | `ALLOW_WITH_TESTS` | `REQUIRE_APPROVAL` | `BLOCK` | `CHECK_INCOMPLETE` |\n|---|---|--:|--:|--:|--:|--:|")
	for _, a := range arms {
		c, name := confusionOf(results, a.name), a.name
		for _, label := range labels {
			fmt.Fprintf(w, "| %s | `%s` |", name, label)
			for _, given := range labels {
				fmt.Fprintf(w, " %d |", c[cell{label, given}])
			}
			fmt.Fprintf(w, " %d |\n", c[cell{label, policy.CheckIncomplete}])
			name = ""
		}
	}
	fmt.Fprintln(w)
	for _, miss := range misses(results, fullArm) {
		fmt.Fprintln(w, "- Full misses", miss)
	}
}

func misses(results []result, arm string) (lines []string) {
	for _, r := range results {
		if given := r.answers[arm]; given.Decision != r.Label {
			lines = append(lines, fmt.Sprintf("%s: %s (%s), labelled %s (%s)", r.ID, given.Decision, given.Reason, r.Label, r.Why))
		}
	}
	return lines
}
