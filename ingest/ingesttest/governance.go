package ingesttest

import (
	"bizguard/ingest/governance"
	"bizguard/ingest/source"
)

// Governance reads every .bizguard folder of a tree. Mistakes in the files come back as a problem.List.
func Governance(tree source.Tree) (governance.Governance, error) {
	files, err := tree.Files()
	if err != nil {
		return governance.Governance{}, err
	}
	var paths []string
	for _, file := range files {
		if governance.Wants(file.Path) {
			paths = append(paths, file.Path)
		}
	}
	contents := map[string][]byte{}
	if len(paths) > 0 {
		if err := tree.Read(paths, func(path string, content []byte) error { contents[path] = content; return nil }); err != nil {
			return governance.Governance{}, err
		}
	}
	declared, problems := governance.Parse(contents)
	if len(problems) > 0 {
		return declared, problems
	}
	return declared, nil
}
