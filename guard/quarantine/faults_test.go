package quarantine

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"bizguard/internal/testkit"
)

// scene is a tree and a store in one temporary folder.
type scene struct {
	*Store
	tree string
}

func sceneIn(dir string) scene {
	return scene{New(filepath.Join(dir, "store"), DefaultLimits), filepath.Join(dir, "tree")}
}

func newScene(t *testing.T) scene {
	s := sceneIn(testkit.Must(filepath.EvalSymlinks(t.TempDir())))
	testkit.Must(0, os.MkdirAll(filepath.Join(s.tree, "sub/empty"), 0o750))
	s.write("a", "first")
	s.write("sub/big", strings.Repeat("big", 30_000))
	testkit.Must(0, os.Symlink("../a", filepath.Join(s.tree, "sub/link")))
	return s
}

func (s scene) write(name, content string) {
	testkit.Must(0, os.WriteFile(filepath.Join(s.tree, name), []byte(content), 0o640))
}

func (s scene) keepTree() (*Transaction, error) {
	return s.Keep(testkit.Must(s.Survey(Request{Action: Deleted, Paths: []string{s.tree}})), time.Time{})
}

func (s scene) picture() map[string]string {
	all := map[string]string{}
	_ = filepath.WalkDir(s.tree, func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			hash, _, _ := hashFile(path)
			target, _ := os.Readlink(path)
			all[path] = fmt.Sprint(testkit.Must(entry.Info()).Mode(), hash, target)
		}
		return nil
	})
	return all
}

// story deletes the tree, puts other work in its place, restores by force and collects.
func (s scene) story() error {
	kept, err := s.keepTree()
	if err == nil {
		_, err = s.Remove(kept)
	}
	if err == nil {
		testkit.Must(0, os.Mkdir(s.tree, 0o750))
		s.write("a", "second")
		testkit.Must(0, os.WriteFile(s.tree+".second", nil, 0o600))
		_, err = s.Restore(kept, RestoreOptions{Force: true})
	}
	if err == nil {
		_, err = s.Collect(true)
	}
	return err
}

// lostNothing finds both versions again, wherever the story stopped.
func (s scene) lostNothing(t *testing.T, step int, original map[string]string) {
	t.Helper()
	s.checkpoint = func() error { return nil }
	if c := testkit.Must(s.Collect(true)); len(c.Damaged) > 0 {
		t.Fatalf("step %d: %+v", step, c)
	}
	restoreAll := func(action Action) {
		for _, h := range testkit.Must(s.List()) {
			if h.Action == action {
				testkit.Must(s.Restore(testkit.Must(s.Get(h.ID)), RestoreOptions{Force: true}))
			}
		}
	}
	if restoreAll(Deleted); !maps.Equal(original, s.picture()) {
		t.Fatalf("step %d: the tree is\n%v\nand was\n%v", step, s.picture(), original)
	}
	if _, err := os.Stat(s.tree + ".second"); err == nil {
		restoreAll(Displaced)
		if got := string(testkit.Must(os.ReadFile(filepath.Join(s.tree, "a")))); got != "second" {
			t.Fatalf("step %d: the occupant came back as %q", step, got)
		}
	}
}

// TestMain also serves as the process that is killed, or that meets a limit on file size.
func TestMain(m *testing.M) {
	dir := os.Getenv("FAULT_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	s := sceneIn(dir)
	left, _ := strconv.Atoi(os.Getenv("FAULT_KILL_AT"))
	s.checkpoint = func() error {
		if left--; left == 0 {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			time.Sleep(time.Minute)
		}
		return nil
	}
	if size, err := strconv.ParseUint(os.Getenv("FAULT_FILE_SIZE"), 10, 64); err == nil {
		testkit.Must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: size}))
	}
	if err := s.story(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func (s scene) inChild(fault string) (string, error) {
	child := exec.Command(os.Args[0])
	child.Env = []string{"FAULT_DIR=" + filepath.Dir(s.tree), fault}
	out, err := child.CombinedOutput()
	return string(out), err
}

const fewestSteps = 25

func TestKillAtEachStepLosesNothing(t *testing.T) {
	for step := 1; ; step++ {
		s := newScene(t)
		original := s.picture()
		out, err := s.inChild("FAULT_KILL_AT=" + strconv.Itoa(step))
		if s.lostNothing(t, step, original); err == nil && step > fewestSteps {
			t.Logf("%d steps", step-1)
			return
		} else if err == nil || !strings.Contains(err.Error(), "killed") {
			t.Fatalf("step %d: %v: %s", step, err, out)
		}
	}
}

func TestFullDiskFromEachStepLosesNothing(t *testing.T) {
	for step := 1; ; step++ {
		s := newScene(t)
		original, left := s.picture(), step
		s.checkpoint = func() error {
			if left--; left <= 0 {
				return syscall.ENOSPC
			}
			return nil
		}
		err := s.story()
		if s.lostNothing(t, step, original); err == nil && step > fewestSteps {
			return
		} else if !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("step %d: %v", step, err)
		}
	}
}

func TestWriteCutShortByTheKernelDeletesNothing(t *testing.T) {
	s := newScene(t)
	original := s.picture()
	if out, _ := s.inChild("FAULT_FILE_SIZE=40000"); !strings.Contains(out, "too large") || !maps.Equal(original, s.picture()) {
		t.Errorf("%q left %v", out, s.picture())
	}
	if left := testkit.Must(filepath.Glob(filepath.Join(s.Dir, "*/*/*"))); len(left) > 0 {
		t.Errorf("space was not given back: %v", left)
	}
}

func TestDamagedCopyIsNeverPutInPlace(t *testing.T) {
	s := newScene(t)
	kept := testkit.Must(s.keepTree())
	testkit.Must(s.Remove(kept))
	testkit.Must(0, os.WriteFile(s.objectPath(kept.Entries[1].Hash), []byte("rot"), 0o600))
	report, err := s.Restore(kept, RestoreOptions{})
	got := s.picture()
	if err == nil || !slices.Contains(report.Steps, Step{Lost, s.tree + "/a"}) || got[s.tree+"/a"] != "" || got[s.tree+"/sub/big"] == "" {
		t.Errorf("%v, %+v, %v", err, report, got)
	}
}

func TestFileChangedAfterItWasKeptStays(t *testing.T) {
	s := newScene(t)
	kept := testkit.Must(s.keepTree())
	s.write("a", "newer")
	if left := testkit.Must(s.Remove(kept)); !slices.Equal(left, []string{s.tree + "/a", s.tree}) {
		t.Errorf("left %v", left)
	}
}

func TestExpiryByAgeAndSize(t *testing.T) {
	s := newScene(t)
	now := time.Now()
	s.Now = func() time.Time { return now }
	keep := func(later time.Duration, content string) (*Transaction, error) {
		now = now.Add(later)
		s.write("sub/big", strings.Repeat(content, 1000))
		return s.keepTree()
	}
	old := testkit.Must(keep(0, "1"))
	second := testkit.Must(keep(31*24*time.Hour, "2"))
	if _, err := s.Get(old.ID); !errors.Is(err, ErrNotFound) || !s.Intact(second.Entries[1]) {
		t.Errorf("the old one must go, and a content that both share must stay: %v", err)
	}
	s.Limits.Total = 1500
	if _, err := keep(time.Minute, "3"); !errors.Is(err, ErrOverBudget) {
		t.Errorf("a fresh restore point must not be flushed: %v", err)
	}
	third := testkit.Must(keep(2*time.Hour, "3"))
	if headers := testkit.Must(s.List()); len(headers) != 1 || headers[0].ID != third.ID {
		t.Errorf("%+v", headers)
	}
}
