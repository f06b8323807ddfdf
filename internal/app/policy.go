package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"bizguard/decide/trial"
	"bizguard/ingest/governance"
	"bizguard/internal/problem"
	"bizguard/policy/flow"
	"bizguard/policy/rules"
	"bizguard/query"
)

// PolicyAudit is how the declared rules stand on the current code.
type PolicyAudit struct {
	Rules []rules.Report `json:"rules"`
	// Problems are the mistakes in the governance files.
	Problems problem.List `json:"problems"`
}

// AuditRules proves the rules of the ids or, given none, all.
func (a *App) AuditRules(ctx context.Context, ids ...string) (PolicyAudit, error) {
	return WithState(ctx, a, nil, func(s *State) (audit PolicyAudit, err error) {
		declared, problems, err := s.Governance()
		if err != nil {
			return audit, err
		}
		chosen, err := rulesNamed(declared.Rules, ids)
		if err != nil && len(problems) == 0 {
			return audit, err
		}
		return PolicyAudit{rules.Audit(flow.NewProgram(s.Snapshot.State), chosen), append(problem.List{}, problems...)}, nil
	})
}

func rulesNamed(declared []governance.Rule, ids []string) ([]governance.Rule, error) {
	var known []string
	for _, rule := range declared {
		known = append(known, rule.ID)
	}
	for _, id := range ids {
		if !slices.Contains(known, id) {
			missing := problem.Problem{Code: CodeNotFound, Message: "no rule has the id " + id, Remedy: "`bizguard policy audit` lists the rules."}
			if nearest := problem.Nearest(id, known); nearest != "" {
				missing.Message += "; did you mean " + nearest + "?"
			}
			return nil, missing
		}
	}
	return slices.DeleteFunc(slices.Clone(declared), func(r governance.Rule) bool { return len(ids) > 0 && !slices.Contains(ids, r.ID) }), nil
}

// SuggestRules proposes up to limit rules that hold on the current code, best first.
func (a *App) SuggestRules(ctx context.Context, limit int) ([]trial.Suggestion, error) {
	return WithState(ctx, a, nil, func(s *State) ([]trial.Suggestion, error) { return s.suggest(ctx, limit) })
}

func (s *State) suggest(ctx context.Context, limit int) ([]trial.Suggestion, error) {
	declared, _, err := s.Governance()
	if err != nil {
		return nil, err
	}
	return trial.Suggest(ctx, flow.NewProgram(s.Snapshot.State), declared.Rules, limit)
}

// Initialised says what Init did.
type Initialised struct {
	Services int `json:"services"`
	// Written and Kept list the starting files that were made, and those that were there.
	Written []string `json:"written"`
	Kept    []string `json:"kept"`
	// Rules are those that were written.
	Rules []trial.Suggestion `json:"rules"`
}

// starterRules is as many as a team will read in one sitting.
const starterRules = 10

// Init writes the starting files of .bizguard that are not there yet.
func (a *App) Init(ctx context.Context) (Initialised, error) {
	done := Initialised{Written: []string{}, Kept: []string{}}
	files, err := WithState(ctx, a, nil, func(s *State) (files map[string]string, err error) {
		services := query.Services(s.Program)
		done.Services = len(services.Services)
		done.Rules, err = s.suggest(ctx, starterRules)
		return trial.Starter(s.Snapshot.Project(), services, done.Rules), err
	})
	if err != nil {
		return done, err
	}
	root, err := os.OpenRoot(a.Workspace.Root)
	if err != nil {
		return done, err
	}
	defer root.Close()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := path.Join(governance.Folder, name)
		switch err := create(root, file, files[name]); {
		case errors.Is(err, fs.ErrExist):
			if done.Kept = append(done.Kept, file); strings.HasPrefix(name, "policies/") {
				done.Rules = []trial.Suggestion{}
			}
		case err != nil:
			return done, fmt.Errorf("write %s: %w", file, err)
		default:
			done.Written = append(done.Written, file)
		}
	}
	return done, nil
}

// create writes a new file, unless it is there under either extension of YAML.
func create(root *os.Root, file, content string) error {
	if _, err := root.Lstat(strings.TrimSuffix(file, ".yaml") + ".yml"); err == nil {
		return fs.ErrExist
	}
	if err := root.MkdirAll(path.Dir(file), 0o755); err != nil {
		return errors.New(err.Error()) // a file in the folder's place is not one to keep
	}
	f, err := root.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Close())
}
