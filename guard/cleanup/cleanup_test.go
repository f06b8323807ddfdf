package cleanup

import (
	"errors"
	"os"
	"testing"

	"bizguard/guard"
	"bizguard/guard/guardtest"
	"bizguard/guard/internal/paths"
)

func open(t *testing.T) *guard.Guard {
	g, err := guard.Open(guardtest.Enter(t).Workspace)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestUnmeasuredIsUnknown(t *testing.T) {
	g := open(t)
	if found := Discover(g, Bounds{}); len(found.Items) != 3 || found.Items[0].Bytes != nil || !found.Complete || Discover(g, Bounds{Entries: 2}).Complete {
		t.Errorf("%+v", found)
	}
	if cut, _ := Measure(g, []string{"logs"}, Bounds{Entries: 2}); cut.Complete || cut.Items[0].Bytes != nil {
		t.Errorf("%+v", cut)
	}
	if whole, _ := Measure(g, []string{"logs"}, Bounds{}); *whole.Items[0].Bytes != 22 {
		t.Errorf("%d bytes", *whole.Items[0].Bytes)
	}
}

func TestOnlyAnUnchangedConfirmedPlanRuns(t *testing.T) {
	g := open(t)
	plan, _ := NewPlan(g, nil, Bounds{})
	edited, agree := plan, func() error { return nil }
	edited.Items = plan.Items[1:]
	refused := func(why string, plan Plan, confirm func() error) {
		if _, err := Execute(g, plan, Bounds{}, confirm); err == nil || !paths.Exists(g.Abs("web/node_modules")) {
			t.Fatalf("it ran though %s", why)
		}
	}
	refused("edited", edited, agree)
	refused("declined", plan, func() error { return errors.New("no") })
	refused("a file came while asking", plan, func() error { return os.WriteFile(g.Abs("target/new"), nil, 0o600) })
	plan, _ = NewPlan(g, nil, Bounds{})
	deletion, err := Execute(g, plan, Bounds{}, agree)
	if err != nil || paths.Exists(g.Abs("target")) || !paths.Exists(g.Abs("scripts/build")) {
		t.Fatalf("%+v, %v", deletion, err)
	}
	if _, err := g.Restore(guard.RestoreRequest{ID: deletion.Transaction}); err != nil || !paths.Exists(g.Abs("target/new")) {
		t.Errorf("not restored: %v", err)
	}
}
