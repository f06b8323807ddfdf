package patch

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"bizguard/ingest/source"
	"bizguard/internal/problem"
)

// An origin is a folder in which the diff may have been made. Its paths lose strip and gain add.
type origin struct{ strip, add string }

func (l Layout) origins() []origin {
	origins := []origin{{}}
	if l.Subfolder != "" {
		origins = append(origins, origin{strip: l.Subfolder + "/"})
	}
	for _, dir := range l.Repositories {
		origins = append(origins, origin{add: dir + "/"})
	}
	return origins
}

// locate returns the workspace's path for a name in the diff, unless it leads outside.
func (l Layout) locate(o origin, name string) (string, bool) {
	if filepath.IsAbs(name) {
		relative, err := filepath.Rel(l.Root, name)
		if err != nil {
			return "", false
		}
		name, o = relative, origin{}
	}
	name, inside := strings.CutPrefix(path.Clean(filepath.ToSlash(name)), o.strip)
	if !inside || name == "." || !filepath.IsLocal(name) || strings.Contains(name, "\x00") {
		return "", false
	}
	for part := range strings.SplitSeq(strings.ReplaceAll(name, `\`, "/"), "/") {
		if part == ".." || strings.EqualFold(part, ".git") {
			return "", false
		}
	}
	return o.add + name, true
}

// mentioned lists every path that the diff could mean, so that one read fetches them all.
func (l Layout) mentioned(origins []origin, sections []section) []string {
	paths := map[string]bool{}
	for _, o := range origins {
		for _, s := range sections {
			for _, name := range append([]string{s.oldPath, s.newPath}, s.aliases...) {
				if located, ok := l.locate(o, name); ok {
					paths[located] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// resolve gives a section the workspace's paths.
func (l Layout) resolve(o origin, s section, files map[string][]byte) (section, error) {
	alias := slices.IndexFunc(s.aliases, func(name string) bool {
		located, _ := l.locate(o, name)
		_, exists := files[located]
		return exists
	})
	for _, name := range []*string{&s.oldPath, &s.newPath} {
		if *name == "" {
			continue
		}
		if alias >= 0 {
			*name = s.aliases[alias]
		}
		located, ok := l.locate(o, *name)
		if !ok {
			return s, fault(CodeOutside, *name, s.at, "Make the diff in the workspace's folder, with `git diff --relative`.",
				"the path leads outside the workspace's files")
		}
		*name = located
	}
	return s, nil
}

// An attempt is the outcome of taking the diff to be made at one origin.
type attempt struct {
	origin
	// found counts the sections whose file exists.
	found    int
	edits    []source.Edit
	reversed bool
	err      error
}

func (l Layout) attempt(o origin, sections []section, files map[string][]byte) attempt {
	a := attempt{origin: o}
	resolved := make([]section, len(sections))
	for i, s := range sections {
		var err error
		if resolved[i], err = l.resolve(o, s, files); err != nil {
			a.err = err
			continue
		}
		_, hasOld := files[resolved[i].oldPath]
		if _, hasNew := files[resolved[i].newPath]; hasOld || hasNew {
			a.found++
		}
	}
	if a.err == nil {
		a.edits, a.reversed, a.err = applyEitherWay(resolved, files)
	}
	return a
}

// choose returns the attempt whose files exist. Between those that apply and only add files,
// the folders that exist decide.
func choose(attempts []attempt, tree source.Tree) (attempt, error) {
	attempts = keepBest(attempts, func(a attempt) int { return a.found })
	applying := slices.DeleteFunc(slices.Clone(attempts), func(a attempt) bool { return a.err != nil })
	if len(applying) == 0 {
		return attempt{}, attempts[0].err
	}
	if len(applying) > 1 && applying[0].found == 0 {
		files, err := tree.Files()
		if err != nil {
			return attempt{}, err
		}
		applying = keepBest(applying, func(a attempt) int { return a.knownFolders(files) })
	}
	if len(applying) == 1 || applying[0].origin == (origin{}) {
		return applying[0], nil
	}
	return attempt{}, problem.Problem{
		Code:    CodeAmbiguous,
		Message: "the diff fits both " + applying[0].add + " and " + applying[1].add,
		Remedy:  "Start its paths with the repository's folder: `git diff --src-prefix=a/FOLDER/ --dst-prefix=b/FOLDER/`.",
	}
}

func keepBest(attempts []attempt, score func(attempt) int) []attempt {
	var best []attempt
	top := 0
	for _, a := range attempts {
		if s := score(a); best == nil || s > top {
			best, top = []attempt{a}, s
		} else if s == top {
			best = append(best, a)
		}
	}
	return best
}

// knownFolders counts the folders named by the diff that exist.
func (a attempt) knownFolders(files []source.File) int {
	known := 0
	for _, e := range a.edits {
		known += strings.Count(a.strip, "/") - strings.Count(a.add, "/")
		for dir := path.Dir(e.Path()); dir != "."; dir = path.Dir(dir) {
			i, _ := slices.BinarySearchFunc(files, dir+"/", func(f source.File, prefix string) int { return strings.Compare(f.Path, prefix) })
			if i < len(files) && strings.HasPrefix(files[i].Path, dir+"/") {
				known++
			}
		}
	}
	return known
}
