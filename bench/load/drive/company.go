package drive

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"bizguard/fixtures"
	"bizguard/ingest/workspace"
	"bizguard/internal/team"
)

// Company is a folder that holds the three coupon fixtures, each as a git repository.
type Company string

// NewCompany writes and commits the repositories.
func NewCompany(dir string) (Company, error) {
	c := Company(dir)
	for _, name := range []string{"coupon-contract", "coupon-core", "merchant-service"} {
		if err := fixtures.Write(fixtures.Coupons+"/"+name, c.Path(name)); err != nil {
			return c, err
		}
		if err := c.Commit(name); err != nil {
			return c, err
		}
	}
	return c, nil
}

// Path returns the place of a repository, or of a file in one.
func (c Company) Path(parts ...string) string {
	return filepath.Join(string(c), filepath.Join(parts...))
}

// Git runs git in a repository, apart from the user's configuration.
func (c Company) Git(name string, args ...string) error {
	cmd := exec.Command("git", append([]string{"-C", c.Path(name), "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git %v: %w: %s", args, err, output)
	}
	return nil
}

// Commit commits all that a folder holds, having made it a repository if it is none.
func (c Company) Commit(name string) error {
	for _, args := range [][]string{{"init", "-q", "-b", "main"}, {"add", "-A"}, {"commit", "-q", "--allow-empty", "-m", "work"}} {
		if err := c.Git(name, args...); err != nil {
			return err
		}
	}
	return nil
}

// Publish sends one repository or, given no name, all. It returns the last one's outcome.
func (c Company) Publish(ctx context.Context, server *team.Client, name string) (outcome team.Outcome, err error) {
	w, err := workspace.Open(c.Path(name))
	if err != nil {
		return outcome, err
	}
	clones, err := team.Clones(w)
	for i := 0; i < len(clones) && err == nil; i++ {
		outcome, err = server.Publish(ctx, clones[i], "", false)
	}
	return outcome, err
}
