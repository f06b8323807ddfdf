package audit

import (
	"slices"
	"strings"
	"testing"
	"time"

	"bizguard/guard"
	"bizguard/guard/guardtest"
)

func TestSaysWhereEachFileIs(t *testing.T) {
	s := guardtest.Enter(t)
	g, err := guard.Open(s.Workspace)
	if err != nil {
		t.Fatal(err)
	}
	g.BeforeShell(guard.Shell{Command: "rm docs/plan.md docs/draft.md"})
	if err := s.Command("rm", "docs/plan.md", "pom.xml", "logs/a.log").Run(); err != nil {
		t.Fatal(err)
	}
	report := Run(g, time.Time{}, []string{"docs", "pom.xml", "logs/a.log"})
	var got []string
	for _, f := range report.Files {
		if got = append(got, strings.TrimPrefix(f.Path, s.Workspace)+" "+f.State+" "+f.From); f.From == "git" {
			if out, err := s.Command("sh", "-c", f.Command+" && cat pom.xml").CombinedOutput(); err != nil {
				t.Errorf("%s: %s", f.Command, out)
			}
		}
	}
	if want := []string{"/docs/draft.md present ", "/docs/plan.md recoverable quarantine", "/logs/a.log missing ", "/pom.xml recoverable git"}; !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
	for _, source := range []string{"journal", "quarantine", "reflog"} {
		if !slices.ContainsFunc(report.Timeline, func(e Event) bool { return e.Source == source }) || len(report.Gaps) > 0 {
			t.Errorf("nothing from the %s: %+v", source, report)
		}
	}
}
