package workspace

import (
	"bufio"
	"bytes"
	"io"
	"os/exec"
	"strings"
	"sync"

	"bizguard/ingest/source"
)

// A scan lists a repository's work tree: what git tracks or would track, and what counts anyway.
type scan struct {
	*walker
	repo *Repository
	// committed holds the entries of HEAD, and index the paths of git's index.
	committed []entry
	index     func() (gitIndex, error)
	ignore    ignoreRules
	files     []diskFile
}

// gitIndex is what matters here of git's index.
type gitIndex struct {
	// paths includes folders.
	paths map[string]bool
	// skipped holds the files that a sparse checkout leaves out.
	skipped map[string]bool
}

func (r *Repository) readIndex() (gitIndex, error) {
	out, err := r.git("", "ls-files", "-z", "-t")
	records := fields(out)
	index := gitIndex{make(map[string]bool, 2*len(records)), map[string]bool{}}
	for _, record := range records {
		path := join(r.Dir, record[len("H "):])
		if addWithFolders(index.paths, path); record[0] == 'S' {
			index.skipped[path] = true
		}
	}
	return index, err
}

func addWithFolders(set map[string]bool, path string) {
	for path != "" && !set[path] {
		set[path] = true
		path = path[:max(0, strings.LastIndexByte(path, '/'))]
	}
}

func (k *walker) newScan(repo *Repository, committed []entry) *scan {
	return &scan{walker: k, repo: repo, committed: committed, index: sync.OnceValues(repo.readIndex), ignore: ignoreRules{repo: repo}}
}

func (s *scan) run() error {
	defer s.ignore.close()
	defer s.folders.close()
	return s.folder(s.repo.Dir)
}

func (s *scan) folder(dir string) error {
	files, dirs, err := s.list(dir)
	if err != nil {
		return err
	}
	next := 0
	for _, f := range files {
		// A folder's files mostly come in git's order.
		found := next < len(s.committed) && s.committed[next].path == f.path
		if !found {
			next, found = search(s.committed, f.path)
		}
		if found {
			next++
			f.committed = next
		}
		if f.ignored, err = s.ignored(f.path, found && s.committed[next-1].mode != modeSubmodule || s.holdsFolder(f.path)); err != nil {
			return err
		}
		if !f.ignored || counts(f.path) {
			s.files = append(s.files, f)
		}
	}
	for _, sub := range dirs {
		committed := s.holdsFolder(sub) || s.holdsFile(sub)
		ignored, err := s.ignored(sub, committed)
		switch {
		case err != nil:
			return err
		case ignored && !mayHoldSource(sub):
		case !committed && gitDir(s.w.abs(sub)) != "":
			s.nested(sub, ignored)
		default:
			if err := s.folder(sub); err != nil {
				return err
			}
		}
	}
	return nil
}

// nested records a repository that is no part of the workspace as one opaque file, as git would.
// A linked work tree, which agents keep inside a checkout, is another checkout and no change.
func (s *scan) nested(dir string, ignored bool) {
	if !ignored && !isLinkedWorktree(s.w.abs(dir)) {
		f := diskFile{entry: entry{path: dir, mode: modeSubmodule, hash: source.Hash([]byte(dir))}}
		if at, found := search(s.committed, dir); found {
			f.committed = at + 1
		}
		s.files = append(s.files, f)
	}
}

func (s *scan) holdsFile(path string) bool {
	e, found := lookup(s.committed, path)
	return found && e.mode != modeSubmodule
}

// holdsFolder reports whether HEAD has a file below a path.
func (s *scan) holdsFolder(path string) bool {
	path += "/"
	for at, _ := search(s.committed, path); at < len(s.committed) && strings.HasPrefix(s.committed[at].path, path); at++ {
		if s.committed[at].mode != modeSubmodule {
			return true
		}
	}
	return false
}

// ignored reports whether git neither tracks a path nor would offer to.
func (s *scan) ignored(path string, committed bool) (bool, error) {
	if committed {
		return false, nil
	}
	if matched, err := s.ignore.match(strings.TrimPrefix(path, join(s.repo.Dir, ""))); !matched || err != nil {
		return false, err
	}
	index, err := s.index()
	return !index.paths[path], err
}

// ignoreRules asks one git check-ignore, started when first needed, about path after path.
type ignoreRules struct {
	repo      *Repository
	cmd       *exec.Cmd
	in        io.WriteCloser
	out       *bufio.Reader
	complaint bytes.Buffer
}

func (r *ignoreRules) start() (err error) {
	r.cmd = r.repo.command("check-ignore", "--stdin", "-z", "--verbose", "--non-matching", "--no-index")
	r.cmd.Stderr = &r.complaint
	if r.in, err = r.cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := r.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	r.out = bufio.NewReader(out)
	return r.cmd.Start()
}

func (r *ignoreRules) match(path string) (bool, error) {
	var err error
	if r.cmd == nil {
		err = r.start()
	}
	if err == nil {
		// "./" keeps a name that starts with a colon from being read as pathspec magic.
		_, err = io.WriteString(r.in, "./"+path+"\x00")
	}
	var answer [4]string // the rule's file, line and pattern, and the path
	for i := 0; i < len(answer) && err == nil; i++ {
		answer[i], err = r.out.ReadString(0)
	}
	if err != nil {
		r.close()
		return false, r.repo.failure("check-ignore", err, r.complaint.String())
	}
	return answer[2] != "\x00" && answer[2][0] != '!', nil
}

func (r *ignoreRules) close() {
	if r.in != nil {
		_ = r.in.Close()
		_ = r.cmd.Wait()
		r.in = nil
	}
}
