package workspace

import (
	"slices"
	"strings"
)

// AuthorsSince returns the addresses of the authors, co-authors and committers of what HEAD has and a revision lacks.
func (w *Workspace) AuthorsSince(ref string) (addresses []string, err error) {
	for _, repo := range w.Repositories {
		if repo.Parent != nil {
			continue
		}
		base, err := repo.resolve(ref)
		if err != nil {
			return nil, err
		}
		listed, err := repo.git("", "rev-list", "--format=<%ae>%n<%ce>%n%(trailers:key=Co-authored-by,valueonly)", "HEAD", "^"+base.commit, "--")
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(listed) {
			_, rest, _ := strings.Cut(line, "<")
			if address, _, _ := strings.Cut(rest, ">"); address != "" {
				addresses = append(addresses, address)
			}
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses), nil
}
