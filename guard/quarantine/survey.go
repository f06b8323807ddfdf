package quarantine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"bizguard/guard/internal/paths"
)

// Request says what to keep.
type Request struct {
	Action       Action
	Command, Key string
	// Paths are absolute, and kept with all that is below them. Links are not followed.
	Paths []string
	// Surroundings are kept like Paths, as a precaution: Admit is not asked about them.
	Surroundings []string
	Git          []GitRequest
	// Disposable, if set, names folders below Paths that are not worth keeping.
	Disposable func(dir string) bool
	// Admit, if set, may refuse anything found under Paths.
	Admit func(path string) error
}

// Plan is a surveyed request: its entries are listed and within budget, and not yet copied.
type Plan struct {
	Transaction
	request Request
	limits  Limits
	index   map[string]int
	inodes  map[[2]uint64]Path
	// What bystanders have taken of their share.
	spareBytes int64
	spareFiles int
}

// Bystanders are kept up to these, so that a large untracked file does not slow or stop every git command.
const (
	maxBystanderBytes = 64 << 20
	maxBystanderFiles = 5000
)

// Survey lists what a request covers. It changes nothing.
func (s *Store) Survey(request Request) (*Plan, error) {
	const shownTargets = 20
	p := &Plan{request: request, limits: s.Limits, index: map[string]int{}, inodes: map[[2]uint64]Path{}}
	p.Header = Header{Format: format, ID: newID(s.Now()), Action: request.Action, Command: request.Command, Key: request.Key, Targets: []string{}}
	for _, path := range paths.Outermost(request.Paths) {
		if err := p.add(path, false, request.Admit); err != nil {
			return nil, err
		}
		p.Targets = append(p.Targets, path)
	}
	for _, path := range request.Surroundings {
		if err := p.add(path, false, nil); err != nil {
			return nil, err
		}
		p.Targets = append(p.Targets, filepath.Dir(path))
	}
	for _, git := range request.Git {
		if err := p.addRepository(git); err != nil {
			return nil, err
		}
	}
	p.Targets = slices.Compact(p.Targets)
	p.Targets = p.Targets[:min(len(p.Targets), shownTargets)]
	slices.SortFunc(p.Entries, func(a, b Entry) int { return strings.Compare(string(a.Path), string(b.Path)) })
	return p, nil
}

// Empty reports whether nothing would be lost.
func (p *Plan) Empty() bool {
	return len(p.Entries) == 0 && !slices.ContainsFunc(p.Repositories, func(r Repository) bool {
		return r.MovesHead || len(r.Staged)+len(r.Removed)+len(r.Refs)+len(r.Stashes) > 0
	})
}

func (p *Plan) add(path string, bystander bool, admit func(string) error) error {
	if i, seen := p.index[path]; seen {
		p.Entries[i].Bystander = p.Entries[i].Bystander && bystander
		return nil
	}
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && info.Mode()&fs.ModeSocket != 0 {
		return nil
	}
	if err == nil && admit != nil {
		err = admit(path)
	}
	if err == nil && info.Mode()&fs.ModeDevice != 0 {
		err = fmt.Errorf("%s is a device, which cannot be kept", path)
	}
	if err != nil {
		return err
	}
	stat := info.Sys().(*syscall.Stat_t)
	e := Entry{Path: Path(path), Mode: info.Mode(), Owner: [2]int{int(stat.Uid), int(stat.Gid)}, ModTime: info.ModTime().UnixNano(), Bystander: bystander}
	if e.Mode.IsRegular() {
		e.Size = info.Size()
	}
	if bystander && (p.spareFiles >= maxBystanderFiles || p.spareBytes+e.Size > maxBystanderBytes) {
		p.Skipped = append(p.Skipped, e.Path)
		return nil
	}
	if inode, shared := paths.Inode(info); shared {
		if e.SameAs = p.inodes[inode]; e.SameAs == "" {
			p.inodes[inode] = e.Path
		}
	}
	if e.Mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		if e.Target = Path(target); err != nil {
			return err
		}
	}
	if err := p.count(e); err != nil || !e.Mode.IsDir() {
		return err
	}
	return p.addChildren(path, bystander, admit)
}

func (p *Plan) count(e Entry) error {
	p.index[string(e.Path)] = len(p.Entries)
	p.Entries = append(p.Entries, e)
	p.Files, p.Bytes = p.Files+1, p.Bytes+e.Size
	if e.Bystander {
		p.spareFiles, p.spareBytes = p.spareFiles+1, p.spareBytes+e.Size
	}
	if p.Files-p.spareFiles > p.limits.Files {
		return fmt.Errorf("%w: more than %d files at once", ErrOverBudget, p.limits.Files)
	}
	if p.Bytes-p.spareBytes > p.limits.Bytes {
		return fmt.Errorf("%w: more than %s at once", ErrOverBudget, Size(p.limits.Bytes))
	}
	return nil
}

func (p *Plan) addChildren(dir string, bystander bool, admit func(string) error) error {
	children, err := os.ReadDir(dir)
	if err != nil && !bystander {
		return err
	}
	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		if child.IsDir() && p.disposable(path) {
			p.Skipped = append(p.Skipped, Path(path))
		} else if err := p.add(path, bystander, admit); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) disposable(dir string) bool {
	return p.request.Disposable != nil && p.request.Disposable(dir)
}

// Size writes a number of bytes for people.
func Size(bytes int64) string {
	value, unit := float64(bytes), 0
	for ; value >= 1024 && unit < 4; unit++ {
		value /= 1024
	}
	if unit == 0 {
		return fmt.Sprintf("%d B", bytes)
	}
	return fmt.Sprintf("%.1f %ciB", value, " KMGT"[unit])
}
