package team

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"bizguard/ingest/source"
	"bizguard/ingest/workspace"
	"bizguard/internal/problem"
)

// Clone is one repository on this machine.
type Clone struct {
	// Name is the repository's on a server: its setting's, else its origin's, else its folder's.
	Name string
	// Server is the address in its setting, if it has one.
	Server string

	workspace *workspace.Workspace
}

// SettingOf returns a workspace's setting, which is zero if it has none. That of the state before a
// change wins over the file on disk, so a change cannot take itself away from the server.
func SettingOf(w *workspace.Workspace, before source.Tree) (Setting, error) {
	files, err := source.ReadAll(before, SettingFile)
	if err != nil {
		return Setting{}, err
	}
	text, committed := files[SettingFile]
	if !committed {
		if text, err = os.ReadFile(filepath.Join(w.Root, SettingFile)); errors.Is(err, fs.ErrNotExist) {
			return Setting{}, nil
		} else if err != nil {
			return Setting{}, err
		}
	}
	return ParseSetting(text)
}

// CloneOf names a workspace that is one git repository.
func CloneOf(w *workspace.Workspace, setting Setting) (Clone, error) {
	if w.Kind != workspace.GitRepository {
		return Clone{}, problem.Problem{Code: workspace.CodeNeedsGit, Message: w.Root + " is not one git repository", Remedy: "Name a clone with -C."}
	}
	repository := w.Repositories[0]
	origin, err := repository.OriginName()
	if err != nil {
		return Clone{}, err
	}
	// Each part of a larger repository stands for itself.
	if repository.Subfolder != "" {
		origin = filepath.Base(w.Root)
	}
	name := cmp.Or(setting.Repository, origin, repository.Name)
	if err := validName(name); err != nil {
		return Clone{}, fmt.Errorf("%w; set \"repository\" in %s", err, SettingFile)
	}
	return Clone{name, setting.URL, w}, nil
}

// Clones returns the repository that a workspace is, or those that it holds. Beside an error it
// returns those that are sound.
func Clones(w *workspace.Workspace) ([]Clone, error) {
	if len(w.Repositories) == 0 {
		return nil, problem.Problem{Code: workspace.CodeNeedsGit, Message: w.Root + " holds no git repository", Remedy: "Name a clone, or a folder of clones, with -C."}
	}
	var clones []Clone
	var failures []error
	folders := map[string]string{}
	for _, repository := range w.Repositories {
		// A submodule goes with its parent.
		if repository.Parent != nil {
			continue
		}
		clone, err := openClone(filepath.Join(w.Root, repository.Dir))
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", repository.Name, err))
			continue
		}
		if other, taken := folders[clone.Name]; taken {
			return nil, invalid("%s and %s are both named %s; set \"repository\" in the %s of one", other, repository.Name, clone.Name, SettingFile)
		}
		folders[clone.Name], clones = repository.Name, append(clones, clone)
	}
	return clones, errors.Join(failures...)
}

func openClone(dir string) (Clone, error) {
	w, err := workspace.Open(dir)
	if err != nil {
		return Clone{}, err
	}
	head, err := w.At(nil)
	if err != nil {
		return Clone{}, err
	}
	setting, err := SettingOf(w, head)
	if err != nil {
		return Clone{}, err
	}
	return CloneOf(w, setting)
}
