package build

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"bizguard/ingest/format/gradle"
)

// gradleBuild is the projects under one settings script, or one project with none.
type gradleBuild struct {
	root    string
	scripts map[string]*gradle.Script
	// shared holds the scripts that can be applied as plugins, by id.
	shared     map[string]string
	catalog    map[string]string
	projects   []*gradleProject
	byDir      map[string]*gradleProject
	byPath     map[string]*gradleProject
	byAccessor map[string]*gradleProject
}

type gradleProject struct {
	project
	path    string
	script  string
	library bool
	applied map[string]bool
}

func gradleProjects(scripts map[string]*gradle.Script) []*project {
	files := slices.Sorted(maps.Keys(scripts))
	builds := map[string]*gradleBuild{}
	start := func(root string) *gradleBuild {
		builds[root] = &gradleBuild{root: root, scripts: scripts, shared: map[string]string{}, catalog: map[string]string{},
			byDir: map[string]*gradleProject{}, byPath: map[string]*gradleProject{}, byAccessor: map[string]*gradleProject{}}
		return builds[root]
	}
	for _, file := range files {
		if scriptName(file) == "settings" {
			start(path.Dir(file)).settings(scripts[file])
		}
	}
	for _, file := range files {
		dir, name := path.Dir(file), scriptName(file)
		enclosing := enclosingBuilds(builds, dir)
		if name == "build" && len(enclosing) == 0 {
			enclosing = append(enclosing, start(dir))
		}
		for _, b := range enclosing {
			maps.Copy(b.catalog, scripts[file].Catalog)
			if strings.Contains(file, "/src/main/") {
				b.shared[name] = file
			}
		}
		if len(enclosing) > 0 && (name == "build" || name == path.Base(dir)) {
			enclosing[0].projectAt(dir).script = file
		}
	}
	var projects []*project
	for _, root := range slices.Sorted(maps.Keys(builds)) {
		projects = append(projects, builds[root].configure()...)
	}
	return projects
}

func scriptName(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path.Base(file), ".kts"), ".gradle")
}

// enclosingBuilds lists the builds that hold a folder, innermost first.
func enclosingBuilds(builds map[string]*gradleBuild, dir string) []*gradleBuild {
	var enclosing []*gradleBuild
	for ; ; dir = path.Dir(dir) {
		if b := builds[dir]; b != nil {
			enclosing = append(enclosing, b)
		}
		if dir == path.Dir(dir) {
			return enclosing
		}
	}
}

func (b *gradleBuild) settings(settings *gradle.Script) {
	b.add(":", b.root, cmp.Or(settings.RootName, folderName(b.root)))
	for _, include := range settings.Includes {
		if strings.Contains(include, "$") {
			continue // its build script declares it
		}
		dir := path.Join(b.root, strings.ReplaceAll(include, ":", "/"))
		name := cmp.Or(settings.Names[include], path.Base(dir))
		if stated, ok := settings.ProjectDirs[include]; ok {
			dir = b.locate(b.root, stated)
		}
		p := b.add(include, dir, name)
		b.alias(include[:strings.LastIndex(include, ":")+1]+name, p)
	}
}

func (b *gradleBuild) add(projectPath, dir, name string) *gradleProject {
	p := &gradleProject{project: project{dir: dir, name: name}, path: projectPath, applied: map[string]bool{}}
	b.projects, b.byDir[dir] = append(b.projects, p), p
	b.alias(projectPath, p)
	return p
}

func (b *gradleBuild) alias(projectPath string, p *gradleProject) {
	b.byPath[projectPath], b.byAccessor[gradle.Squash("projects"+projectPath)] = p, p
}

// projectAt also serves settings that include their projects in a loop.
func (b *gradleBuild) projectAt(dir string) *gradleProject {
	if p := b.byDir[dir]; p != nil {
		return p
	}
	relative := strings.TrimPrefix(dir+"/", b.root+"/")
	return b.add(":"+strings.ReplaceAll(strings.TrimSuffix(relative, "/"), "/", ":"), dir, folderName(dir))
}

// locate resolves a path as a script in dir writes it.
func (b *gradleBuild) locate(dir, written string) string {
	if variable, rest, ok := strings.Cut(written, "/"); ok && strings.HasPrefix(variable, "$") {
		if written = rest; strings.Contains(variable, "root") || strings.Contains(variable, "settings") {
			dir = b.root
		}
	}
	return path.Join(dir, written)
}

func (b *gradleBuild) configure() []*project {
	for _, p := range b.projects {
		b.apply(p.script, p, true)
	}
	var projects []*project
	for _, p := range b.projects {
		parent := strings.TrimSuffix(p.path, ":") + ":"
		aggregates := slices.ContainsFunc(b.projects, func(o *gradleProject) bool { return o != p && strings.HasPrefix(o.path, parent) })
		p.boot, p.sharedBoot = p.boot && !p.library, p.sharedBoot && !p.library && !aggregates
		if p.dir != ".." && !strings.HasPrefix(p.dir, "../") {
			projects = append(projects, &p.project)
		}
	}
	return projects
}

func (b *gradleBuild) apply(file string, owner *gradleProject, own bool) {
	script := b.scripts[file]
	if script == nil || owner.applied[file] {
		return
	}
	owner.applied[file] = true
	for _, section := range script.Sections {
		for _, p := range b.targets(section.Target, owner) {
			b.applySection(section, p, own && section.Target != gradle.Subprojects && section.Target != gradle.AllProjects)
		}
	}
}

func (b *gradleBuild) targets(target string, owner *gradleProject) []*gradleProject {
	if target == gradle.Self {
		return []*gradleProject{owner}
	}
	if p := b.byPath[target]; p != nil {
		return []*gradleProject{p}
	}
	var targets []*gradleProject
	parent := strings.TrimSuffix(owner.path, ":") + ":"
	for _, p := range b.projects {
		below := p != owner && strings.HasPrefix(p.path, parent)
		if target == gradle.Subprojects && below || target == gradle.AllProjects && (below || p == owner) {
			targets = append(targets, p)
		}
	}
	return targets
}

func (b *gradleBuild) applySection(section *gradle.Section, p *gradleProject, own bool) {
	if section.Group != "" && (own || p.group == "") {
		p.group = section.Group
	}
	p.library = p.library || section.Library
	for _, plugin := range section.Plugins {
		switch id := cmp.Or(b.catalog[gradle.Squash(plugin)], plugin); id {
		case "org.springframework.boot", "spring-boot", "io.quarkus", "io.micronaut.application", "war", "application":
			p.boot, p.sharedBoot = p.boot || own, true
		default:
			b.apply(b.shared[id], p, false)
		}
	}
	for _, written := range section.Scripts {
		b.apply(b.locate(p.dir, written), p, own)
	}
	for _, d := range section.Dependencies {
		n := need{coordinates: cmp.Or(d.Coordinates, b.catalog[gradle.Squash(d.Accessor)]), reach: configurationReach(d.Configuration)}
		target := b.byAccessor[gradle.Squash(d.Accessor)]
		if d.Project != "" {
			target = cmp.Or(b.byPath[d.Project], b.byPath[p.path+":"+d.Project], b.byPath[":"+d.Project])
		}
		if target != nil {
			n.target = &target.project
		}
		if target != nil || n.coordinates != "" {
			p.needs = append(p.needs, n)
		}
	}
}

func configurationReach(configuration string) reach {
	switch configuration {
	case "api", "compile":
		return compile | runtime | test | exported | carried
	case "implementation":
		return compile | runtime | test | carried
	case "compileOnlyApi":
		return compile | test | exported
	case "compileOnly", "providedCompile":
		return compile
	case "runtimeOnly", "runtime", "providedRuntime":
		return runtime | carried
	}
	if strings.Contains(strings.ToLower(configuration), "test") {
		return test
	}
	return 0
}
