package hook

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bizguard/internal/app"
)

func TestAnAnalysisThatHangsOrPanicsIsAnError(t *testing.T) {
	t.Setenv("BIZGUARD_HOME", t.TempDir())
	root, release := t.TempDir(), make(chan struct{})
	defer close(release)
	c := &call{Options: Options{Program: filepath.Join(root, "indexer")}}
	if err := os.WriteFile(c.Program, []byte("#!/bin/sh\nsleep 0.3\necho \"$1\" >> \"$3/runs\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	_, err := withApp(t.Context(), c, root, 200*time.Millisecond, func(context.Context, *app.App) (int, error) { <-release; return 0, nil })
	if !errors.Is(err, errSlow) {
		t.Errorf("got %v", err)
	}
	// The next job waits for the indexer that the first one left.
	_, err = withApp(t.Context(), c, root, time.Minute, func(context.Context, *app.App) (int, error) {
		runs, _ := os.ReadFile(filepath.Join(root, "runs"))
		panic("after " + string(runs))
	})
	if err == nil || !strings.Contains(err.Error(), "internal error: after index") {
		t.Errorf("got %v", err)
	}
}
