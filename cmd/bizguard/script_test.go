package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"bizguard/fixtures"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"bizguard": main})
}

// Each file in testdata drives the real command line, in a folder and a HOME of its own.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = append(env.Vars, "HOME="+home, "BIZGUARD_HOME="+filepath.Join(home, "bizguard"), "GIT_CONFIG_NOSYSTEM=1",
				"GIT_AUTHOR_NAME=author", "GIT_AUTHOR_EMAIL=author@example.com", "GIT_COMMITTER_NAME=author", "GIT_COMMITTER_EMAIL=author@example.com")
			deploy, err := filepath.Abs("../../deploy")
			if env.Setenv("DEPLOY", deploy); err != nil {
				return err
			}
			return os.MkdirAll(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// fixture NAME DIR writes a fixture as a git repository with one commit.
			"fixture": func(ts *testscript.TestScript, _ bool, args []string) {
				dir := ts.MkAbs(args[1])
				ts.Check(fixtures.Write(args[0], dir))
				for _, command := range [][]string{{"init", "-q", "-b", "main"}, {"add", "-A"}, {"commit", "-qm", "Start"}} {
					ts.Check(ts.Exec("git", append([]string{"-C", dir}, command...)...))
				}
			},
			// sample NAME FILE writes a sample diff.
			"sample": func(ts *testscript.TestScript, _ bool, args []string) {
				diff, err := fixtures.Diff(args[0])
				ts.Check(err)
				ts.Check(os.WriteFile(ts.MkAbs(args[1]), diff, 0o600))
			},
			// capture NAME PATTERN FILE sets a variable to the pattern's group in a file, stdout or stderr.
			"capture": func(ts *testscript.TestScript, _ bool, args []string) {
				match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile(args[2]))
				if match == nil {
					ts.Fatalf("%s lacks %s", args[2], args[1])
				}
				ts.Setenv(args[0], match[1])
			},
			// exits CODE PROGRAM ARGUMENTS... runs a program that must end with the code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code, failure := 0, &exec.ExitError{}
				if err := ts.Exec(args[1], args[2:]...); errors.As(err, &failure) {
					code = failure.ExitCode()
				} else {
					ts.Check(err)
				}
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, want %s", code, args[0])
				}
			},
		},
	})
}
