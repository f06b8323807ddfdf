// Package gradle reads the declarative part of Gradle scripts, in Groovy or Kotlin, and version
// catalogs. Nothing is run: a statement under a condition counts, and a computed name does not.
package gradle

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"bizguard/ingest/facts"
	"bizguard/internal/problem"
)

// Script is one build script, settings script or version catalog.
type Script struct {
	// RootName, Includes, ProjectDirs and Names come from a settings script. The keys are project paths, such as :a:b.
	RootName    string            `json:",omitempty"`
	Includes    []string          `json:",omitempty"`
	ProjectDirs map[string]string `json:",omitempty"`
	Names       map[string]string `json:",omitempty"`
	Sections    []*Section        `json:",omitempty"`
	// Catalog gives what an accessor, in the form that Squash makes, stands for: group:artifact or a plugin's id.
	Catalog map[string]string `json:",omitempty"`
}

// The targets of sections, besides a project's path.
const (
	Self        = ""
	Subprojects = "subprojects"
	AllProjects = "allprojects"
)

// Section is what a script says of one target.
type Section struct {
	Target string `json:",omitempty"`
	Group  string `json:",omitempty"`
	// Plugins are ids, or accessors of a catalog.
	Plugins []string `json:",omitempty"`
	// Scripts are the arguments of `apply from`.
	Scripts      []string     `json:",omitempty"`
	Dependencies []Dependency `json:",omitempty"`
	// Library is set where the script switches off the packaging of an application.
	Library bool `json:",omitempty"`
}

// Dependency has one of Project (a path), Accessor (projects.a.b or libs.a.b) and Coordinates (group:artifact).
type Dependency struct {
	Configuration string
	Project       string `json:",omitempty"`
	Accessor      string `json:",omitempty"`
	Coordinates   string `json:",omitempty"`
}

// Reader makes a *Script.
var Reader = facts.Reader{
	Format: "gradle",
	Wants: func(file string) bool {
		return strings.HasSuffix(file, ".gradle") || strings.HasSuffix(file, ".gradle.kts") || strings.HasSuffix(file, ".versions.toml")
	},
	Read: func(file string, text []byte) (any, []problem.Problem) {
		if name, ok := strings.CutSuffix(path.Base(file), ".versions.toml"); ok {
			return &Script{Catalog: catalog(name, string(text))}, nil
		}
		script := &Script{ProjectDirs: map[string]string{}, Names: map[string]string{}}
		statements, _ := parse(tokenize(string(text)), 0)
		script.read(statements, script.section(Self))
		return script, nil
	},
}

// Squash drops case and separators, in which an accessor differs from the name that it stands for.
func Squash(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-_.:", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

func (script *Script) section(target string) *Section {
	section := &Section{Target: target}
	script.Sections = append(script.Sections, section)
	return section
}

func projectPath(name string) string { return ":" + strings.TrimPrefix(name, ":") }

func (script *Script) read(statements []statement, section *Section) {
	for _, s := range statements {
		literals := append(s.literals(), "")
		first := literals[0]
		switch head := strings.TrimPrefix(s.tokens[0].text, "project."); head {
		case "buildscript", "pluginManagement", "dependencyManagement", "publishing":
		case "rootProject.name":
			script.RootName = first
		case "include":
			for _, name := range s.literals() {
				script.Includes = append(script.Includes, projectPath(name))
			}
		case "group":
			section.Group = first
		case Subprojects, AllProjects:
			script.read(s.body, script.section(head))
		case "configure", "project", "findProject":
			script.configure(s)
		case "apply":
			if s.has("from") {
				section.Scripts = append(section.Scripts, first)
			} else {
				section.Plugins = append(section.Plugins, s.literals()...)
				section.plugins(s.body)
			}
		case "plugins":
			section.plugins(s.body)
		case "dependencies":
			section.dependencies(s.body)
		case "task", "tasks.register", "tasks.named", "tasks.getByName", "bootJar", "bootJar.enabled", "tasks.bootJar":
			if first == "bootJar" || strings.Contains(head, "bootJar") {
				for _, inner := range append(s.body, s) {
					section.Library = section.Library || inner.has("enabled") && inner.has("false")
				}
			}
		default:
			script.read(s.body, section)
		}
	}
}

// configure reads a statement about other projects. A computed list of them is taken to be all.
func (script *Script) configure(s statement) {
	names := s.literals()
	switch {
	case len(names) >= 2 && s.has("projectDir"):
		script.ProjectDirs[projectPath(names[0])] = names[len(names)-1]
	case len(names) == 2 && s.has("name") && s.body == nil:
		script.Names[projectPath(names[0])] = names[1]
	case len(names) == 0 || s.has(Subprojects) || s.has(AllProjects):
		script.read(s.body, script.section(Subprojects))
	default:
		shared := &Section{}
		script.read(s.body, shared)
		for _, name := range names {
			section := *shared
			section.Target = projectPath(name)
			script.Sections = append(script.Sections, &section)
		}
	}
}

func (section *Section) plugins(statements []statement) {
	for _, s := range statements {
		switch literals := s.literals(); {
		case s.has("false"): // apply false
		case s.tokens[0].text == "alias" && len(s.tokens) > 2:
			section.Plugins = append(section.Plugins, s.tokens[2].text)
		case len(literals) > 0:
			section.Plugins = append(section.Plugins, literals[0])
		default:
			section.Plugins = append(section.Plugins, s.tokens[0].text)
		}
	}
}

func (section *Section) dependencies(statements []statement) {
	for _, s := range statements {
		configuration := s.tokens[0].text
		switch configuration {
		case "constraints", "modules", "components":
			continue
		case "if", "else":
			section.dependencies(s.body)
			continue
		}
		if s.has("platform") || s.has("enforcedPlatform") {
			continue
		}
		add := func(d Dependency) {
			d.Configuration = configuration
			section.Dependencies = append(section.Dependencies, d)
		}
		if group, name := s.named("group"), s.named("name"); group != "" && name != "" {
			add(Dependency{Coordinates: group + ":" + name})
			continue
		}
		inProject := false
		for _, t := range s.tokens[1:] {
			switch parts := strings.Split(t.text, ":"); {
			case t.kind == word && t.text == "project":
				inProject = true
			case t.kind == literal && inProject:
				add(Dependency{Project: t.text})
				inProject = false
			case t.kind == literal && len(parts) >= 2 && parts[0] != "":
				add(Dependency{Coordinates: parts[0] + ":" + parts[1]})
			case t.kind == word && strings.Index(t.text, ".") > 0:
				add(Dependency{Accessor: t.text})
			}
		}
	}
}

var catalogValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:([\w.]+)\s*=\s*)?["']([^"']*)["']`) })

// catalog reads the libraries and plugins of a version catalog, each of which takes one line.
func catalog(name, text string) map[string]string {
	entries, table := map[string]string{}, ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			table = line[1:upTo(line, "]")]
		}
		alias, value, ok := strings.Cut(line, "=")
		if !ok || strings.HasPrefix(line, "#") {
			continue
		}
		alias = strings.Trim(alias, "\"' \t")
		keys := map[string]string{}
		for _, match := range catalogValue().FindAllStringSubmatch(value, -1) {
			keys[match[1]] = match[2]
		}
		parts := strings.Split(keys[""]+keys["module"]+keys["id"]+keys["group"]+":"+keys["name"], ":")
		switch table {
		case "libraries":
			entries[Squash(name+alias)] = parts[0] + ":" + parts[1]
		case "plugins":
			entries[Squash(name+table+alias)] = parts[0]
		}
	}
	return entries
}
