package evidence

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bizguard/ingest/source"
	"bizguard/query"
)

// DefaultLimit is how long one command may run.
const DefaultLimit = 15 * time.Minute

// Runner runs tests on a copy of a tree.
type Runner struct {
	Limit time.Duration
	// Log gets the commands' output.
	Log io.Writer
	// Reports, if set, is a folder that gets a copy of each report that counts.
	Reports string
}

// Run is what running some tests gave.
type Run struct {
	Cases []Case
	// Results has one for each test, in order.
	Results []Result
}

// Run copies the tree to a temporary folder and runs the tests' commands there, without a shell.
func (r Runner) Run(ctx context.Context, tree source.Tree, tests []query.Test) (run Run, err error) {
	root, err := os.MkdirTemp("", "bizguard-tests-")
	if err != nil {
		return run, err
	}
	defer os.RemoveAll(root)
	given, err := writeTree(tree, root)
	if err != nil {
		return run, err
	}
	why := make([]string, len(tests))
	for i, b := range batches(tests) {
		cases, failure, err := r.runBatch(ctx, root, b, given, i)
		if err != nil {
			return run, err
		}
		run.Cases = append(run.Cases, cases...)
		for _, at := range b.tests {
			why[at] = failure
		}
	}
	run.Results = Judge(tests, run.Cases)
	for i := range run.Results {
		if run.Results[i].Outcome == NotRun {
			run.Results[i].Detail = why[i]
		}
	}
	return run, nil
}

// writeTree returns the hashes of the files. Trees hold no modes, so scripts are known by their first line.
func writeTree(tree source.Tree, root string) (hashes map[string]bool, err error) {
	files, err := tree.Files()
	if err != nil {
		return nil, err
	}
	folder, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	paths, hashes := make([]string, len(files)), map[string]bool{}
	for i, f := range files {
		paths[i], hashes[f.Hash] = f.Path, true
	}
	return hashes, tree.Read(paths, func(path string, content []byte) error {
		mode := os.FileMode(0o600)
		if bytes.HasPrefix(content, []byte("#!")) {
			mode = 0o700
		}
		return errors.Join(folder.MkdirAll(filepath.Dir(path), 0o700), folder.WriteFile(path, content, mode))
	})
}

// A batch is one command, with the positions of the tests that it runs.
type batch struct {
	dir     string
	command []string
	tests   []int
}

// batches joins equal commands, and Maven's that differ only in the classes, since each start takes seconds.
func batches(tests []query.Test) (all []batch) {
	const selector = "-Dtest="
	selects := func(argument string) bool { return strings.HasPrefix(argument, selector) }
	for i, t := range tests {
		at := slices.IndexFunc(all, func(b batch) bool {
			return b.dir == t.Dir && slices.EqualFunc(b.command, t.Command, func(x, y string) bool { return x == y || selects(x) && selects(y) })
		})
		if at < 0 {
			all = append(all, batch{t.Dir, slices.Clone(t.Command), []int{i}})
			continue
		}
		if all[at].tests = append(all[at].tests, i); slices.ContainsFunc(t.Command, selects) {
			argument := slices.IndexFunc(t.Command, selects)
			all[at].command[argument] += "," + strings.TrimPrefix(t.Command[argument], selector)
		}
	}
	return all
}

// runBatch returns the cases that count, and what to say of a test that has none.
func (r Runner) runBatch(ctx context.Context, root string, b batch, given map[string]bool, number int) (cases []Case, why string, err error) {
	dir := filepath.Join(root, b.dir)
	if len(b.command) == 0 {
		return nil, "no such test exists", nil
	} else if _, err := os.Stat(dir); err != nil || b.dir != "" && !filepath.IsLocal(b.dir) {
		return nil, b.dir + " is not in this workspace; its own CI or its owner answers", nil
	}
	limited, cancel := context.WithTimeout(ctx, r.Limit)
	defer cancel()
	cmd := exec.CommandContext(limited, b.command[0], b.command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, r.Log, r.Log, 2*time.Second
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), isCredential), "PYTEST_ADDOPTS="+os.Getenv("PYTEST_ADDOPTS")+" --junitxml=.bizguard-pytest.xml")
	inOwnGroup(cmd)
	fmt.Fprintf(r.Log, "Running %q\n", b.command)
	failure := cmd.Run()
	if errors.Is(failure, exec.ErrWaitDelay) {
		failure = nil // a daemon kept the output open
	}
	if limited.Err() != nil {
		failure = fmt.Errorf("it was stopped after %s", r.Limit)
	}
	cases, reports, err := collect(root, given)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, "", err
	}
	why = "no JUnit report names it"
	if failure != nil {
		why = fmt.Sprintf("%s failed: %v", b.command[0], failure)
		// Whatever ended the command may have kept the rest of a class from running.
		if !slices.ContainsFunc(cases, func(c Case) bool { return c.Outcome == Failed }) {
			return nil, why, nil
		}
	}
	return cases, why, r.keep(reports, number)
}

func isCredential(variable string) bool {
	return slices.ContainsFunc([]string{"BIZGUARD_", "GITHUB_TOKEN=", "GH_TOKEN=", "CI_JOB_TOKEN=", "ACTIONS_"},
		func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}

// collect reads and removes the reports that a command wrote. One that came with the tree, or a copy of it, is none.
func collect(root string, given map[string]bool) (cases []Case, reports [][]byte, err error) {
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".xml" {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil || !bytes.Contains(content, []byte("<testsuite")) || given[source.Hash(content)] {
			return err
		}
		found, unread := ReadJUnit(path, content)
		if unread == nil {
			cases, reports, err = append(cases, found...), append(reports, content), os.Remove(path)
		}
		return err
	})
	return cases, reports, err
}

func (r Runner) keep(reports [][]byte, number int) error {
	if r.Reports == "" {
		return nil
	}
	err := os.MkdirAll(r.Reports, 0o750)
	for i, report := range reports {
		err = errors.Join(err, os.WriteFile(filepath.Join(r.Reports, fmt.Sprintf("TEST-%d-%d.xml", number, i)), report, 0o600))
	}
	return err
}
