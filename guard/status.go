package guard

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"bizguard/guard/internal/paths"
	"bizguard/guard/quarantine"
)

// Status says what the guard is bound to and what it holds.
type Status struct {
	Workspace    string `json:"workspace"`
	Quarantine   string `json:"quarantine"`
	Transactions int    `json:"transactions"`
	// Bytes counts a content once for each file that has it; the store holds it once.
	Bytes     int64             `json:"bytes"`
	Damaged   int               `json:"damaged"`
	Limits    quarantine.Limits `json:"limits"`
	Protected []string          `json:"protected"`
}

// Status changes nothing.
func (g *Guard) Status() (Status, error) {
	store, err := g.Quarantine()
	if err != nil {
		return Status{}, err
	}
	config, _ := g.config()
	headers, err := store.List()
	status := Status{Workspace: g.Root, Quarantine: store.Dir, Transactions: len(headers), Limits: store.Limits, Protected: g.protectedPatterns(config)}
	for _, h := range headers {
		if status.Bytes += h.Bytes; h.Damaged != "" {
			status.Damaged++
		}
	}
	return status, err
}

// Check is one line for `bizguard doctor`.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// NewCheck is OK, with the given detail, unless there is an error.
func NewCheck(name, detail string, err error) Check {
	if err != nil {
		return Check{name, false, err.Error()}
	}
	return Check{name, true, detail}
}

// Checks tests that restore points can be made for this workspace.
func (g *Guard) Checks() []Check {
	_, configErr := g.config()
	git, gitErr := exec.LookPath("git")
	return []Check{
		NewCheck("guard settings", "valid", configErr),
		NewCheck("git for snapshots", git, gitErr),
		NewCheck("quarantine", g.QuarantineDir()+" is private, writable and outside the workspace", g.checkQuarantine()),
	}
}

func (g *Guard) checkQuarantine() error {
	dir := g.QuarantineDir()
	if paths.Within(dir, g.Root) && g.Root != g.Home {
		return fmt.Errorf("%s is inside the workspace: point BIZGUARD_HOME elsewhere", dir)
	}
	if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("others can read %s: run chmod 700 on it", dir)
	}
	if status, _ := g.Status(); status.Damaged > 0 {
		return fmt.Errorf("%d restore points cannot be read: see `bizguard guard list`", status.Damaged)
	}
	for !paths.Exists(dir) && dir != "/" {
		dir = filepath.Dir(dir)
	}
	probe, err := os.CreateTemp(dir, ".probe")
	if err != nil {
		return err
	}
	probe.Close()
	return os.Remove(probe.Name())
}
