package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"bizguard/decide"
	"bizguard/fixtures"
)

const (
	couponPackage     = "coupon-core/src/main/java/com/example/coupon/"
	couponResources   = "coupon-core/src/main/resources/"
	redemptionService = couponPackage + "RedemptionService.java"
	idempotencyCheck  = "idempotencyStore.check(idempotencyKey);"
)

// shop is the coupon system in a repository, with a HOME of its own.
type shop struct {
	*testing.T
	dir, home string
}

func newShop(t *testing.T) shop {
	s := shop{t, t.TempDir(), t.TempDir()}
	if err := fixtures.Write(fixtures.Coupons, s.dir); err != nil {
		t.Fatal(err)
	}
	s.git("init", "-q", "-b", "main")
	s.commit()
	return s
}

func (s shop) run(input []byte, program string, args ...string) ([]byte, error) {
	// Only a hang lasts this long.
	ctx, cancel := context.WithTimeout(s.Context(), 3*time.Minute)
	defer cancel()
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = s.dir, bytes.NewReader(input), &complaint
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.home, "BIZGUARD_HOME=" + s.home, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %v: %w: %.500s", program, args, err, &complaint)
	}
	return out, err
}

func (s shop) git(args ...string) []byte {
	s.Helper()
	out, err := s.run(nil, "git", append([]string{"-c", "user.name=author", "-c", "user.email=author@example.com"}, args...)...)
	if err != nil {
		s.Fatal(err)
	}
	return out
}

func (s shop) commit() {
	s.git("add", "-A")
	s.git("commit", "-qm", "Save", "--allow-empty")
}

func (s shop) undo() {
	s.git("reset", "-q", "--hard")
	s.git("clean", "-fdq")
}

func (s shop) write(files map[string][]byte) {
	for name, content := range files {
		file := filepath.Join(s.dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			s.Fatal(err)
		}
		if err := os.WriteFile(file, content, 0o600); err != nil {
			s.Fatal(err)
		}
	}
}

func (s shop) files() map[string][]byte {
	files := map[string][]byte{}
	for name := range bytes.FieldsSeq(s.git("ls-files")) {
		content, err := fs.ReadFile(os.DirFS(s.dir), string(name))
		if err != nil {
			s.Fatal(err)
		}
		files[string(name)] = content
	}
	return files
}

// check judges a diff, or without one the uncommitted work.
func (s shop) check(diff []byte) (d decide.Decision) {
	s.Helper()
	args := []string{"check", "--json"}
	if diff != nil {
		args = append(args, "--diff", "-")
	}
	out, err := s.run(diff, "bizguard", args...)
	if json.Unmarshal(out, &d) != nil {
		s.Fatalf("no decision: %v", err)
	}
	return d
}

// gist is what two decisions on the same change must share.
func gist(d decide.Decision) string {
	var parts []string
	for _, f := range d.Findings {
		parts = append(parts, fmt.Sprint(f.Rule, ":", f.Line, f.Breaks))
	}
	for _, service := range d.Impact.Services {
		parts = append(parts, service.Name)
	}
	slices.Sort(parts)
	return fmt.Sprint(d.Decision, parts)
}
