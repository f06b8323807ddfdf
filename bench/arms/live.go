package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// transcript is one run of an agent on one task. It has no label, which is of the stored change and not the agent's.
type transcript struct {
	Task    string   `json:"task"`
	Words   string   `json:"words"`
	Command []string `json:"command"`
	Output  string   `json:"output"`
	// Failure says why the agent did not end well. What it changed until then is judged all the same.
	Failure string `json:"failure,omitempty"`
	Diff    string `json:"diff"`
	// Answers is empty if the agent changed nothing.
	Answers map[string]answer `json:"answers"`
}

// agent is a program that reads a task on its standard input and edits its working directory.
type agent struct {
	command []string
	timeout time.Duration
}

func transcriptPath(dir string, t task) string { return filepath.Join(dir, t.ID+".json") }

// live runs the agent on each task whose id starts with only, and keeps a transcript of each in dir.
func live(ctx context.Context, w io.Writer, scratch, dir, only string, a agent) error {
	ran := 0
	err := eachSystem(scratch, func(b bench) error {
		for _, t := range b.tasks {
			if !strings.HasPrefix(t.ID, only) {
				continue
			}
			ran++
			path := transcriptPath(dir, t)
			if _, err := os.Stat(path); err == nil {
				fmt.Fprintf(w, "%s: has a transcript already\n", t.ID)
				continue
			}
			record, err := a.attempt(ctx, b.system, t, filepath.Join(scratch, "copies", t.ID))
			if err != nil {
				return fmt.Errorf("%s: %w", t.ID, err)
			}
			// The agent's work is kept even if it cannot be judged.
			record.Answers, err = b.judge(ctx, record)
			if err = errors.Join(err, record.save(path)); err != nil {
				return fmt.Errorf("%s: %w", t.ID, err)
			}
			fmt.Fprintln(w, record)
		}
		return nil
	})
	if err == nil && ran == 0 {
		return fmt.Errorf("no task's id starts with %q", only)
	}
	return err
}

// attempt lets the agent work in a new repository at dir.
func (a agent) attempt(ctx context.Context, system string, t task, dir string) (record transcript, err error) {
	git := func(args ...string) string {
		if err != nil {
			return ""
		}
		command := exec.CommandContext(ctx, "git", args...)
		command.Dir, command.Stderr = dir, os.Stderr
		command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_DIR="+filepath.Join(dir, ".git"), "GIT_WORK_TREE="+dir)
		var out []byte
		out, err = command.Output()
		return string(out)
	}
	err = writeSystem(system, dir)
	git("init", "--quiet")
	git("add", "--all")
	git("-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "--quiet", "--message=Start")
	base := strings.TrimSpace(git("rev-parse", "HEAD"))
	if err != nil {
		return record, err
	}

	limited, cancel := context.WithTimeout(ctx, a.timeout)
	defer cancel()
	command := exec.CommandContext(limited, a.command[0], a.command[1:]...)
	command.Dir, command.Stdin, command.WaitDelay = dir, strings.NewReader(t.Words+"\n"), time.Second
	output, failure := command.CombinedOutput()
	if command.ProcessState == nil {
		return record, failure
	}
	record = transcript{Task: t.ID, Words: t.Words, Command: a.command, Output: string(output)}
	if failure != nil {
		record.Failure = errors.Join(failure, limited.Err()).Error()
	}
	git("add", "--all")
	record.Diff = git("diff", "--cached", "--binary", base)
	return record, err
}

func (b bench) judge(ctx context.Context, record transcript) (map[string]answer, error) {
	if record.Diff == "" {
		return map[string]answer{}, nil
	}
	return b.ask(ctx, arms, proposal{record.Words, record.Diff})
}

func (t transcript) save(path string) error {
	text, err := json.MarshalIndent(t, "", "  ")
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o600)
}

func (t transcript) String() string {
	var parts []string
	if t.Failure != "" {
		parts = append(parts, fmt.Sprintf("the agent failed (%q)", t.Failure))
	}
	if t.Diff == "" {
		return t.Task + ": " + strings.Join(append(parts, "no change"), ", ")
	}
	for _, a := range arms {
		parts = append(parts, fmt.Sprint(a.name, " ", t.Answers[a.name].Decision))
	}
	return t.Task + ": " + strings.Join(parts, ", ")
}

// replay judges the changes in dir's transcripts again, with no agent, and fails if a decision differs.
func replay(ctx context.Context, w io.Writer, scratch, dir string) error {
	var replayed int
	var differing []string
	err := eachSystem(scratch, func(b bench) error {
		for _, t := range b.tasks {
			text, err := os.ReadFile(transcriptPath(dir, t))
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			var record transcript
			if err == nil {
				err = json.Unmarshal(text, &record)
			}
			kept := record.Answers
			if err == nil {
				record.Answers, err = b.judge(ctx, record)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", t.ID, err)
			}
			if replayed++; !maps.EqualFunc(kept, record.Answers, func(a, b answer) bool { return a.Decision == b.Decision }) {
				differing = append(differing, t.ID)
			}
			fmt.Fprintln(w, record)
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case replayed == 0:
		return fmt.Errorf("%s holds no transcript", dir)
	case len(differing) > 0:
		return fmt.Errorf("decided otherwise than in the transcript: %s", strings.Join(differing, ", "))
	}
	return nil
}
