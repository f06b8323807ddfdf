package guard

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"bizguard/guard/guardtest"
	"bizguard/internal/journal"
	"bizguard/internal/testkit"
)

// TestMain also serves as a hook's process, which removes a file if it may.
func TestMain(m *testing.M) {
	name := os.Getenv("HOOK_REMOVES")
	if name == "" {
		os.Exit(m.Run())
	}
	g := testkit.Must(Open("."))
	verdict := g.BeforeShell(Shell{Command: "rm " + name})
	if verdict.Action == Proceed {
		testkit.Must(0, exec.Command("rm", name).Run())
	}
	testkit.Must(g.Collect(true))
	fmt.Print(verdict.Code, " ", verdict.Reason)
}

func hooks(s *guardtest.Setting, count int) (before map[string]string, answers string) {
	for i := range count {
		put(filepath.Join(s.Workspace, "docs", fmt.Sprint(i)), fmt.Sprint("shared ", i%3))
	}
	before, outputs := picture(filepath.Join(s.Workspace, "docs")), make([]string, count)
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() {
			hook := s.Command(testkit.Must(os.Executable()))
			hook.Env = append(hook.Env, fmt.Sprint("HOOK_REMOVES=docs/", i))
			out, _ := hook.CombinedOutput()
			outputs[i] = string(out)
		})
	}
	group.Wait()
	return before, strings.Join(outputs, "\n")
}

func TestConcurrentHooksLoseNothing(t *testing.T) {
	const count = 24
	s, g := newSetting(t)
	before, answers := hooks(s, count)
	headers := testkit.Must(testkit.Must(g.Quarantine()).List())
	if strings.Count(answers, "DELETE") != count || len(headers) != count || len(testkit.Must(g.Records(journal.Filter{}))) != 2*count {
		t.Fatalf("%d restore points after %s", len(headers), answers)
	}
	for _, h := range headers {
		testkit.Must(g.Restore(RestoreRequest{ID: h.ID}))
	}
	same(t, "after restoring all", before, picture(filepath.Join(s.Workspace, "docs")))
}

func TestRateIsSharedAcrossProcesses(t *testing.T) {
	s, _ := newSetting(t)
	put(filepath.Join(s.Workspace, ConfigFile), "budget: {per_minute: 3}\n")
	before, answers := hooks(s, 8)
	if strings.Count(answers, "OVER_BUDGET") != 5 || len(before)-len(picture(filepath.Join(s.Workspace, "docs"))) != 3 {
		t.Error(answers)
	}
}
