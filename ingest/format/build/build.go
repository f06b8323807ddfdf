// Package build works out a workspace's modules, and what each can see, from its Maven and Gradle
// files. Versions and exclusions are not modelled: a dependency on a workspace module's coordinates
// is a dependency on its source.
package build

import (
	"maps"
	"path"
	"slices"
	"strings"

	"bizguard/ingest/format/gradle"
	"bizguard/ingest/format/maven"
)

// Module is one unit of compilation. Lists of modules hold their folders, nearest first, and never the module itself.
type Module struct {
	// Dir is "." for the root.
	Dir, Name string
	// Visible and TestVisible are the workspace modules on its compile and test classpath.
	Visible, TestVisible []string
	// Runtime is the workspace modules that are packaged with it.
	Runtime []string
	// Libraries is the sorted group:artifact of what it, or a module in Runtime, takes from outside, tests aside.
	Libraries []string
	// Boot says that it is packaged as an application.
	Boot bool
}

// reach says where a dependency is present.
type reach uint8

const (
	compile reach = 1 << iota
	runtime
	test
	exported // on the compile classpath of dependants
	carried  // on the runtime classpath of dependants
)

type project struct {
	dir, group, name string
	needs            []need
	boot             bool
	// sharedBoot is set where the packaging comes from a parent, which gives it to libraries too.
	sharedBoot bool
}

type need struct {
	coordinates string
	target      *project
	reach       reach
}

// Modules gives the modules in the order of their folders. The keys are paths. Where a folder has both builds, Maven's counts.
func Modules(poms map[string]*maven.POM, scripts map[string]*gradle.Script) []Module {
	byDir := map[string]*project{}
	for _, p := range slices.Concat(gradleProjects(scripts), mavenProjects(poms)) {
		byDir[p.dir] = p
	}
	dirs := slices.Sorted(maps.Keys(byDir))
	byName := map[string][]*project{}
	for _, dir := range dirs {
		byName[byDir[dir].name] = append(byName[byDir[dir].name], byDir[dir])
	}
	used := map[*project]bool{}
	for _, p := range byDir {
		for i := range p.needs {
			n := &p.needs[i]
			if n.target != nil {
				n.target = byDir[n.target.dir]
			} else {
				n.target = provider(p, n.coordinates, byName)
			}
			used[n.target] = used[n.target] || n.target != p && n.reach&compile != 0
		}
	}
	modules := make([]Module, len(dirs))
	for i, dir := range dirs {
		p := byDir[dir]
		packaged := p.closure(runtime, carried)
		modules[i] = Module{
			Dir: dir, Name: p.name, Boot: p.boot || p.sharedBoot && !used[p],
			Visible: folders(p.closure(compile, exported)), TestVisible: folders(p.closure(test, exported)),
			Runtime: folders(packaged), Libraries: p.libraries(packaged),
		}
	}
	return modules
}

// provider finds the module with the coordinates. Of several, the nearest to the dependant counts.
func provider(from *project, coordinates string, byName map[string][]*project) *project {
	group, name, _ := strings.Cut(coordinates, ":")
	var best *project
	for _, p := range byName[name] {
		sameGroup := p.group == group || p.group == "" || strings.Contains(p.group+group, "$")
		if p != from && sameGroup && (best == nil || SharedFolders(from.dir, p.dir) > SharedFolders(from.dir, best.dir)) {
			best = p
		}
	}
	return best
}

// SharedFolders counts the leading folders that two paths have in common.
func SharedFolders(a, b string) int {
	count := 0
	for a != "" && b != "" {
		var x, y string
		x, a, _ = strings.Cut(a, "/")
		y, b, _ = strings.Cut(b, "/")
		if x != y {
			break
		}
		count++
	}
	return count
}

func (p *project) closure(direct, onward reach) []*project {
	found, seen := []*project{p}, map[*project]bool{p: true, nil: true}
	for i, wanted := 0, direct; i < len(found); i, wanted = i+1, onward {
		for _, n := range found[i].needs {
			if n.reach&wanted != 0 && !seen[n.target] {
				seen[n.target] = true
				found = append(found, n.target)
			}
		}
	}
	return found[1:]
}

func (p *project) libraries(packaged []*project) []string {
	var libraries []string
	add := func(from *project, wanted reach) {
		for _, n := range from.needs {
			if n.target == nil && n.reach&wanted != 0 {
				libraries = append(libraries, n.coordinates)
			}
		}
	}
	add(p, compile|runtime)
	for _, other := range packaged {
		add(other, carried)
	}
	slices.Sort(libraries)
	return slices.Compact(libraries)
}

func folders(projects []*project) []string {
	var dirs []string
	for _, p := range projects {
		dirs = append(dirs, p.dir)
	}
	return dirs
}

// folderName names a module that its build does not name.
func folderName(dir string) string {
	if dir == "." {
		return "root"
	}
	return path.Base(dir)
}
