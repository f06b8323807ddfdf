package organization

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/governance"
	"bizguard/ingest/link"
)

// idsOf returns the nodes that a name means in the unit's .bizguard file. The name is an id, a
// service, Type.member, a type with its methods, an endpoint such as "POST /orders", or a topic.
func idsOf(u *link.Unit, name string) []string {
	p := u.Program
	if strings.Contains(name, "://") {
		return []string{name}
	}
	if s := p.Project().Service(name); s != nil {
		return []string{s.ID()}
	}
	var ids []string
	for _, m := range membersOf(u, name) {
		ids = append(ids, m.ID())
	}
	for _, c := range classesOf(u, name) {
		ids = append(append(ids, c.ID()), writtenMethods(c)...)
	}
	if ids != nil {
		return ids
	}
	for _, port := range slices.Concat(p.AllPorts(link.Serves, "http"), p.AllPorts(link.Consumes, "message"), p.AllPorts(link.Publishes, "message")) {
		if node, ok := p.Node(port.Node); ok && node.Name == name && !slices.Contains(ids, node.ID) {
			ids = append(ids, node.ID)
		}
	}
	return ids
}

func membersOf(u *link.Unit, name string) []*link.Member {
	dot := strings.LastIndexAny(name, ".#")
	if dot < 0 {
		return nil
	}
	var members []*link.Member
	for _, c := range classesOf(u, name[:dot]) {
		if methods := c.Methods(name[dot+1:]); methods != nil {
			members = append(members, methods...)
		} else if field := c.Field(name[dot+1:]); field != nil {
			members = append(members, field)
		}
	}
	return members
}

// classesOf prefers the classes of the repository that holds the unit's .bizguard folder.
func classesOf(u *link.Unit, name string) []*link.Class {
	root, _, _ := governance.Split(u.File.Path)
	all := slices.DeleteFunc(slices.Clone(u.Program.Classes(name)), func(c *link.Class) bool { return c.File.Test })
	own := slices.DeleteFunc(slices.Clone(all), func(c *link.Class) bool { return !governance.Within(root, c.File.Path) })
	if len(own) > 0 {
		return own
	}
	return all
}

func writtenMethods(c *link.Class) []string {
	var ids []string
	for _, m := range c.Members() {
		if !m.IsField() && !m.Has(facts.Generated) {
			ids = append(ids, m.ID())
		}
	}
	return ids
}
