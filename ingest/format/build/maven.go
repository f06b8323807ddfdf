package build

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"

	"bizguard/ingest/format/maven"
)

type mavenBuild struct {
	poms       map[string]*maven.POM
	byArtifact map[string][]string
}

func mavenProjects(poms map[string]*maven.POM) []*project {
	b := mavenBuild{poms, map[string][]string{}}
	files := slices.Sorted(maps.Keys(poms))
	for _, file := range files {
		b.byArtifact[poms[file].Artifact] = append(b.byArtifact[poms[file].Artifact], file)
	}
	projects := make([]*project, len(files))
	for i, file := range files {
		projects[i] = b.ancestry(file).project(path.Dir(file))
	}
	return projects
}

// ancestry is a POM, then its parents in the workspace.
type ancestry []*maven.POM

func (b mavenBuild) ancestry(file string) ancestry {
	var line ancestry
	for ; file != "" && !slices.Contains(line, b.poms[file]); file = b.parent(file) {
		line = append(line, b.poms[file])
	}
	return line
}

func (b mavenBuild) parent(file string) string {
	parent, best := b.poms[file].Parent, ""
	if parent.Artifact == "" {
		return ""
	}
	stated := path.Join(path.Dir(file), cmp.Or(parent.Path, ".."))
	for _, candidate := range b.byArtifact[parent.Artifact] {
		pom := b.poms[candidate]
		switch {
		case candidate == file:
		case candidate == stated || path.Dir(candidate) == stated:
			return candidate
		case cmp.Or(pom.Group, pom.Parent.Group) != parent.Group:
		case best == "" || SharedFolders(file, candidate) > SharedFolders(file, best):
			best = candidate
		}
	}
	return best
}

func (line ancestry) property(name string) string {
	own := line[0]
	switch name {
	case "project.groupId", "pom.groupId", "groupId":
		return cmp.Or(own.Group, own.Parent.Group)
	case "project.artifactId", "pom.artifactId", "artifactId":
		return own.Artifact
	case "project.parent.groupId", "parent.groupId":
		return own.Parent.Group
	case "project.parent.artifactId", "parent.artifactId":
		return own.Parent.Artifact
	}
	for _, pom := range line {
		if value, ok := pom.Properties[name]; ok {
			return value
		}
	}
	return "${" + name + "}"
}

func (line ancestry) expand(text string) string {
	for range 5 {
		expanded := os.Expand(text, line.property)
		if expanded == text || len(expanded) > 500 {
			break
		}
		text = expanded
	}
	return text
}

func (line ancestry) coordinates(d maven.Dependency) string {
	return line.expand(d.Group) + ":" + line.expand(d.Artifact)
}

func (line ancestry) project(dir string) *project {
	own := line[0]
	p := &project{dir: dir, group: line.expand("${project.groupId}"), name: cmp.Or(line.expand(own.Artifact), folderName(dir))}
	managed, declared := map[string]string{}, map[string]bool{}
	for _, pom := range slices.Backward(line) {
		for _, d := range pom.Managed {
			if d.Scope != "" {
				managed[line.coordinates(d)] = d.Scope
			}
		}
	}
	for _, pom := range line {
		first := len(p.needs)
		for _, d := range pom.Dependencies {
			if coordinates := line.coordinates(d); !declared[coordinates] {
				r := scopeReach(line.expand(cmp.Or(d.Scope, managed[coordinates])))
				if d.Optional == "true" {
					r &^= exported | carried
				}
				p.needs = append(p.needs, need{coordinates: coordinates, reach: r})
			}
		}
		// One POM may name a module twice, as a jar and as a test jar.
		for _, n := range p.needs[first:] {
			declared[n.coordinates] = true
		}
	}
	line.packaging(p)
	return p
}

func (line ancestry) packaging(p *project) {
	packaging := line.expand(line[0].Packaging)
	p.boot = packaging == "war" || packaging == "quarkus"
	if packaging == "pom" || line.property("spring-boot.repackage.skip") == "true" {
		return
	}
	for i, pom := range line {
		for _, plugin := range pom.Plugins {
			switch plugin.Artifact {
			case "spring-boot-maven-plugin", "quarkus-maven-plugin", "micronaut-maven-plugin":
				if line.expand(plugin.Skip) != "true" {
					p.boot, p.sharedBoot = p.boot || i == 0, true
				}
				return
			}
		}
	}
}

func scopeReach(scope string) reach {
	switch scope {
	case "test":
		return test
	case "provided", "system":
		return compile | test
	case "runtime":
		return runtime | test | carried
	}
	return compile | runtime | test | exported | carried
}
