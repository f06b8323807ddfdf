package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"bizguard/decide"
	"bizguard/decide/trial"
	"bizguard/ingest/governance"
	"bizguard/ingest/source"
	"bizguard/ingest/workspace"
	"bizguard/internal/atomicfile"
	"bizguard/policy/flow"
	"bizguard/policy/rules"
)

// soundRules returns the declared rules, unless a governance file has a mistake.
func (s *State) soundRules() ([]governance.Rule, error) {
	declared, problems, err := s.Governance()
	if err == nil && len(problems) > 0 {
		err = problems
	}
	return declared.Rules, err
}

// TestRules runs the examples of the rules of the ids or, given none, all examples.
func (a *App) TestRules(ctx context.Context, ids ...string) ([]trial.Example, error) {
	return WithState(ctx, a, nil, func(s *State) ([]trial.Example, error) {
		declared, err := s.soundRules()
		if err != nil {
			return nil, err
		}
		if _, err := rulesNamed(declared, ids); err != nil {
			return nil, err
		}
		return a.runExamples(ctx, s.Tree, declared, ids)
	})
}

func (a *App) runExamples(ctx context.Context, tree source.Tree, declared []governance.Rule, ids []string) ([]trial.Example, error) {
	files, err := tree.Files()
	if err != nil {
		return nil, err
	}
	examples := []trial.Example{}
	for _, file := range files {
		example, rule, ok := trial.ExampleAt(file.Path, declared)
		if !ok || len(ids) > 0 && !slices.Contains(ids, example.Rule) {
			continue
		}
		if example.Failure == "" {
			if outcome, err := a.tryDiff(ctx, tree, file.Path, rule); err != nil {
				example.Failure = err.Error()
			} else {
				example.Conclude(outcome)
			}
		}
		examples = append(examples, example)
	}
	return examples, ctx.Err()
}

func (a *App) tryDiff(ctx context.Context, tree source.Tree, file string, rule governance.Rule) (none trial.Outcome, err error) {
	contents, err := source.ReadAll(tree, file)
	if err != nil {
		return none, err
	}
	change, err := a.fromDiff(contents[file])
	if err != nil {
		return none, err
	}
	if len(change.Edits) == 0 {
		return none, errors.New("the diff changes nothing")
	}
	return a.try(ctx, change, rule)
}

func (a *App) try(ctx context.Context, change source.Change, rule governance.Rule) (trial.Outcome, error) {
	return WithSubject(ctx, a, change, func(s decide.Subject) (trial.Outcome, error) { return trial.Try(s, rule), nil })
}

// PromoteRequest asks to move a rule to a later mode.
type PromoteRequest struct {
	ID string
	// File tells apart rules of one id in several repositories.
	File string
	// To is the next mode if it is empty.
	To governance.Mode
	// Commits is how far back to replay.
	Commits int
	// Force promotes whatever the evidence; DryRun never does.
	Force, DryRun bool
}

// Promote tries a rule on its examples and on history, and changes its mode if the evidence allows.
func (a *App) Promote(ctx context.Context, r PromoteRequest) (trial.Promotion, error) {
	var vicinity trial.Vicinity
	p, err := WithState(ctx, a, nil, func(s *State) (p trial.Promotion, err error) {
		declared, err := s.soundRules()
		if err != nil {
			return p, err
		}
		rule, to, err := r.choose(declared)
		if err != nil {
			return p, err
		}
		program := flow.NewProgram(s.Snapshot.State)
		p = trial.Promotion{To: to, Audit: rules.Audit(program, []governance.Rule{rule})[0], Commits: []trial.Replayed{}, Gaps: []string{}}
		vicinity = trial.VicinityOf(program, p.Audit)
		p.Examples, err = a.runExamples(ctx, s.Tree, declared, []string{r.ID})
		p.Examples = slices.DeleteFunc(p.Examples, func(e trial.Example) bool { root, _, _ := governance.Split(e.File); return root != rule.At.Root })
		return p, err
	})
	if err == nil && a.Workspace.Kind != workspace.PlainFolder {
		err = a.replayHistory(ctx, &p, vicinity, r.Commits)
	}
	if err != nil {
		return p, err
	}
	if p.Weigh(); r.DryRun || len(p.Lacks) > 0 && !r.Force {
		return p, nil
	}
	err = a.setMode(p.Audit.Rule, p.To)
	p.Promoted = err == nil
	return p, err
}

func (r PromoteRequest) choose(declared []governance.Rule) (rule governance.Rule, to governance.Mode, err error) {
	named, err := rulesNamed(slices.DeleteFunc(slices.Clone(declared), func(rule governance.Rule) bool { return r.File != "" && rule.At.File != r.File }), []string{r.ID})
	if err != nil {
		return rule, "", err
	}
	rule, modes := named[0], trial.Modes()
	switch at := slices.Index(modes, rule.Mode); {
	case len(named) > 1:
		err = fmt.Errorf("both %s and %s declare %s: choose with --file", rule.At.File, named[1].At.File, r.ID)
	case r.To != "" && !slices.Contains(modes, r.To):
		err = fmt.Errorf("unknown mode %q: choose shadow, warning or blocking", r.To)
	case r.To == "" && (at+1 < len(modes) || r.DryRun):
		to = modes[min(at+1, len(modes)-1)]
	case r.To.Rank() > rule.Mode.Rank():
		to = r.To
	default:
		err = fmt.Errorf("%s is in %s mode already; --dry-run shows its evidence, and a lower mode is an edit to %s that needs approval", r.ID, rule.Mode, rule.At.File)
	}
	return rule, to, err
}

func (a *App) replayHistory(ctx context.Context, p *trial.Promotion, vicinity trial.Vicinity, commits int) error {
	history, err := a.Workspace.History(commits)
	if err != nil {
		return err
	}
	for _, commit := range history {
		var outcome trial.Outcome
		change, err := a.Workspace.Between(commit.From, commit.To)
		if err == nil && vicinity.Meets(change.Edits) {
			outcome, err = a.try(ctx, change, p.Audit.Rule)
		}
		switch p.Searched++; {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			p.Gaps = append(p.Gaps, fmt.Sprintf("%.10s could not be replayed: %v", commit.ID, err))
		case outcome.Unbound != "":
			p.Gaps = append(p.Gaps, fmt.Sprintf("the replay ends at %.10s, before which %s", commit.ID, outcome.Unbound))
			return nil
		case outcome.Exercised && outcome.Unreadable == "":
			p.Commits = append(p.Commits, trial.Replayed{Repository: commit.Repository, Commit: commit.ID, Subject: commit.Subject, Time: commit.Time, Outcome: outcome})
		}
	}
	return nil
}

// setMode replaces the rule's file in one step, so that a failure loses nothing.
func (a *App) setMode(rule governance.Rule, to governance.Mode) error {
	file := filepath.Join(a.Workspace.Root, filepath.FromSlash(rule.At.File))
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if content, err = trial.WithMode(content, rule, to); err != nil {
		return err
	}
	return atomicfile.Write(file, content, info.Mode())
}
