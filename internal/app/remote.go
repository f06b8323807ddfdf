package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/ingest/patch"
	"bizguard/ingest/source"
	"bizguard/ingest/workspace"
	"bizguard/internal/problem"
	"bizguard/internal/team"
)

// settingPatience is how long a server that only the setting names may take, so that a hook falls back before its host gives up.
const settingPatience = 45 * time.Second

// judge has the team server decide on a change, if the workspace has one. Offline says why one that
// only the setting names could not. With no decision and no error, the change is to be analysed here.
func (a *App) judge(ctx context.Context, change source.Change, origin *approval.Origin) (remote *decide.Decision, offline *problem.Problem, err error) {
	if a.serving {
		return nil, nil, nil
	}
	setting, err := team.SettingOf(a.Workspace, change.Before)
	switch {
	case err != nil && !mendsSetting(change):
		return nil, nil, err
	case a.server != "":
		remote, err = a.judgeOnNamedServer(ctx, setting, change, origin)
		return remote, nil, err
	case setting.URL == "":
		return nil, nil, nil
	}
	limited, cancel := context.WithTimeout(ctx, settingPatience)
	defer cancel()
	if remote, err = a.propose(limited, setting, change, origin); err == nil {
		return remote, nil, nil
	}
	cause, ok := errors.AsType[problem.Problem](err)
	if !ok {
		cause.Message = err.Error()
	}
	return nil, &cause, nil
}

// judgeOnNamedServer never falls back: whoever names a server in the command wants its answer.
// One that serves a folder of its own, and not published repositories, gets the change as a diff.
func (a *App) judgeOnNamedServer(ctx context.Context, setting team.Setting, change source.Change, origin *approval.Origin) (*decide.Decision, error) {
	remote, err := a.propose(ctx, setting, change, origin)
	if !servesOneFolder(err) {
		return remote, err
	}
	if len(change.Edits) == 0 {
		return nil, nil
	}
	return a.postDiff(ctx, []byte(patch.Unified(change.Edits)), origin)
}

// servesOneFolder reports whether a proposal failed only for want of published repositories, on either side.
func servesOneFolder(err error) bool {
	cause, _ := errors.AsType[problem.Problem](err)
	return cause.Code == team.CodeNotPublished || cause.Code == workspace.CodeNeedsGit
}

func (a *App) postDiff(ctx context.Context, diff []byte, origin *approval.Origin) (*decide.Decision, error) {
	client, err := team.Connect(a.server, true)
	if err != nil {
		return nil, err
	}
	return client.Decide(ctx, diff, origin)
}

// mendsSetting reports whether a change leaves a sound setting, so that a faulty one can be put right.
func mendsSetting(change source.Change) bool {
	return slices.ContainsFunc(change.Edits, func(e source.Edit) bool {
		if e.OldPath != team.SettingFile {
			return false
		}
		_, err := team.ParseSetting(e.New)
		return err == nil || e.NewPath != e.OldPath
	})
}

func (a *App) propose(ctx context.Context, setting team.Setting, change source.Change, origin *approval.Origin) (*decide.Decision, error) {
	client, err := team.Connect(cmp.Or(a.server, setting.URL), a.server != "")
	if err != nil {
		return nil, err
	}
	clone, err := team.CloneOf(a.Workspace, setting)
	if err != nil {
		return nil, err
	}
	decision, err := client.Propose(ctx, clone.Name, change, origin)
	if err == nil {
		localise(decision, clone.Name)
	}
	return decision, err
}

// localise makes the paths in a repository relative to it, as in a local decision. Those in others keep their repository's name.
func localise(d *decide.Decision, repository string) {
	local := func(paths ...*string) {
		for _, path := range paths {
			if *path == repository {
				*path = ""
			}
			*path = strings.TrimPrefix(*path, repository+"/")
		}
	}
	for i := range d.Findings {
		f := &d.Findings[i]
		local(&f.File)
		for j := range f.Evidence {
			local(&f.Evidence[j].File)
		}
	}
	for i := range d.Impact.Services {
		service := &d.Impact.Services[i]
		local(&service.Dir)
		for j := range service.Path {
			local(&service.Path[j].File)
		}
	}
	for i := range d.Impact.Changed {
		local(&d.Impact.Changed[i].File)
	}
	for i := range d.Unknowns {
		local(&d.Unknowns[i].File)
	}
	for i := range d.RequiredTests {
		local(&d.RequiredTests[i].File, &d.RequiredTests[i].Dir)
	}
	for i := range d.TestResults {
		local(&d.TestResults[i].Dir)
	}
	for i := range d.AdvisedTests {
		local(&d.AdvisedTests[i].File, &d.AdvisedTests[i].Dir)
	}
	for i := range d.NextActions {
		local(&d.NextActions[i].Description)
	}
	for i := range d.Checked.Files {
		local(&d.Checked.Files[i].Path)
	}
}
