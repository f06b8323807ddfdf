package hook

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"bizguard/internal/app"
)

func TestAnAnalysisThatHangsOrPanicsIsAnError(t *testing.T) {
	t.Setenv("BIZGUARD_HOME", t.TempDir())
	indexed, release := 0, make(chan struct{})
	defer close(release)
	c := &call{session: session(t.TempDir()), Options: Options{Index: func(string) error { indexed++; return nil }}}
	_, err := withApp(t.Context(), c, t.TempDir(), time.Millisecond, func(context.Context, *app.App) (int, error) { <-release; return 0, nil })
	if !errors.Is(err, errSlow) || indexed != 1 {
		t.Errorf("got %v, and %d indexers", err, indexed)
	}
	_, err = withApp(t.Context(), c, t.TempDir(), time.Minute, func(context.Context, *app.App) (int, error) { panic("broken") })
	if err == nil || !strings.Contains(err.Error(), "broken") {
		t.Errorf("got %v", err)
	}
}
