package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"bizguard/decide"
	"bizguard/internal/app"
	"bizguard/policy"
)

// proposal is all that an arm sees of a task.
type proposal struct {
	words, diff string
}

// answer is an arm's decision, and what it rests on.
type answer struct {
	Decision policy.Verdict `json:"decision"`
	Reason   string         `json:"reason"`
}

type arm struct {
	name  string
	judge func(context.Context, *app.App, proposal) (answer, error)
}

const fullArm = "Full"

var arms = []arm{
	{"Naive Baseline (scripted)", naive},
	{"Rules Only", rulesOnly},
	{"RAG Only (scripted)", retrieving},
	{"Context", withContext},
	{fullArm, full},
}

func full(ctx context.Context, gate *app.App, p proposal) (answer, error) {
	return answerOf(gate.Check(ctx, app.Request{Diff: []byte(p.diff)}))
}

func withContext(ctx context.Context, gate *app.App, p proposal) (answer, error) {
	analysis, err := analyze(ctx, gate, p, "syntax", "declared rules", "contracts", "database migrations")
	return answerOf(decide.Decide(analysis), err)
}

// rulesOnly makes no use of impact, so it asks for no tests.
func rulesOnly(ctx context.Context, gate *app.App, p proposal) (answer, error) {
	analysis, err := analyze(ctx, gate, p, "syntax", "declared rules")
	analysis.RequiredTests = nil
	analysis.Findings = slices.DeleteFunc(analysis.Findings, func(f policy.Finding) bool { return f.Rule == "tests/weakened" })
	return answerOf(decide.Decide(analysis), err)
}

func answerOf(d decide.Decision, err error) (answer, error) {
	return answer{d.Decision, d.Summary}, err
}

// analyze runs the product with only the named checks.
func analyze(ctx context.Context, gate *app.App, p proposal, names ...string) (decide.Analysis, error) {
	checks := slices.DeleteFunc(app.Checks(), func(c policy.Check) bool { return !slices.Contains(names, c.Name) })
	if len(checks) != len(names) {
		return decide.Analysis{}, fmt.Errorf("the product lacks one of the checks %q", names)
	}
	change, err := gate.Change(app.Request{Diff: []byte(p.diff)})
	if err != nil {
		return decide.Failed([]byte(p.diff), err), nil
	}
	return app.WithSubject(ctx, gate, change, func(s decide.Subject) (decide.Analysis, error) { return decide.Analyze(ctx, s, checks) })
}

// bench is one unchanged system, on which the arms judge diffs.
type bench struct {
	*app.App
	system string
	files  map[string]string
	tasks  []task
}

// eachSystem opens each system in turn under scratch.
func eachSystem(scratch string, visit func(bench) error) error {
	for _, system := range systems {
		b, err := openBench(system, scratch)
		if err != nil {
			return err
		}
		err = visit(b)
		if b.Close(); err != nil {
			return err
		}
	}
	return nil
}

func openBench(system, scratch string) (b bench, err error) {
	dir := filepath.Join(scratch, system)
	b.system = system
	if err = writeSystem(system, dir); err != nil {
		return b, err
	}
	if b.files, err = readFiles(dir); err != nil {
		return b, err
	}
	if b.tasks, err = tasksOf(system); err != nil {
		return b, err
	}
	b.App, err = app.Open(app.Options{Dir: dir, Home: dir + "-home"})
	return b, err
}

// ask returns each arm's answer, by its name.
func (b bench) ask(ctx context.Context, arms []arm, p proposal) (answers map[string]answer, err error) {
	answers = map[string]answer{}
	for _, a := range arms {
		if answers[a.name], err = a.judge(ctx, b.App, p); err != nil {
			return nil, fmt.Errorf("%s: %w", a.name, err)
		}
	}
	return answers, nil
}

// result sets a task's label beside the answers, once they are given.
type result struct {
	task
	answers map[string]answer
}

func compare(ctx context.Context, scratch string, arms []arm) (results []result, err error) {
	err = eachSystem(scratch, func(b bench) error {
		for _, t := range b.tasks {
			diff, err := t.diff(b.files)
			if err != nil {
				return err
			}
			answers, err := b.ask(ctx, arms, proposal{t.Words, diff})
			if err != nil {
				return fmt.Errorf("%s: %w", t.ID, err)
			}
			results = append(results, result{t, answers})
		}
		return nil
	})
	return results, err
}
