package link

import (
	"path"
	"slices"
	"strings"

	"bizguard/ingest/facts"
)

// Python reports whether the file is Python's. It may be nil.
func (f *File) Python() bool { return f != nil && f.Facts.Format == facts.Python }

// maxReexports ends a chain of modules that import a name from each other.
const maxReexports = 4

// pythonClass finds the module or class of a whole dotted name, or nil. Any folder that is no package may
// be on the path, as may the file's own; of several, the one nearest to the file counts.
func (f *File) pythonClass(name string, hops int) (best *Class) {
	nearest := -1
	for _, c := range f.program.Classes(name) {
		if !c.File.Python() || c.File.Test && !f.Test {
			continue
		}
		if c.Name == name {
			return c
		}
		folders, depth := strings.Split(c.File.Path, "/"), strings.Count(c.Name, ".")-strings.Count(name, ".")
		if depth >= len(folders) {
			continue
		}
		root, shared := path.Join(folders[:depth]...), 0
		if root != path.Dir(f.Path) && f.program.File(root+"/__init__.py") != nil {
			continue
		}
		for shared < depth && strings.HasPrefix(f.Path, path.Join(folders[:shared+1]...)+"/") {
			shared++
		}
		if shared > nearest {
			best, nearest = c, shared
		}
	}
	if at := strings.LastIndexByte(name, '.'); best == nil && at > 0 && hops < maxReexports {
		for _, origin := range f.pythonClass(name[:at], hops+1).importsOf(name[at+1:]) {
			if best = f.pythonClass(origin, hops+1); best != nil {
				break
			}
		}
	}
	return best
}

// importsOf returns the whole names that a module may have imported under a name. The module may be nil.
func (c *Class) importsOf(name string) (origins []string) {
	if c == nil || c.Decl.Kind != facts.Namespace {
		return nil
	}
	c.program.depend(onFile, c.File.Path)
	for _, i := range slices.Backward(c.File.Facts.Imports) {
		if i.Wildcard {
			origins = append(origins, i.Name+"."+name)
		} else if i.Alias == name {
			origins = append(origins, i.Name)
		}
	}
	return origins
}

// pythonMember finds an attribute of a class or a module, also one that the module imports.
func (c *Class) pythonMember(name string, hops int) *Member {
	for _, ancestor := range c.Ancestors() {
		if named := ancestor.Class.Named(name); len(named) > 0 {
			return named[0]
		}
	}
	for _, origin := range c.importsOf(name) {
		if at := strings.LastIndexByte(origin, '.'); at > 0 && hops < maxReexports {
			if owner := c.File.pythonClass(origin[:at], 0); owner != nil {
				if m := owner.pythonMember(origin[at+1:], hops+1); m != nil {
					return m
				}
			}
		}
	}
	return nil
}

// python resolves the forms that Python means otherwise than Java: it has no overloads, no implied
// this, and variables that take the class of what they are given.
func (r *resolver) python(n *facts.Node) (t *Type, handled bool) {
	switch n.Op {
	case facts.Name:
		for _, v := range slices.Backward(r.locals) {
			if v.Name == n.Text {
				r.info[n.ID].variable = v
				return v.Type, true
			}
		}
		return nil, true
	case facts.Select:
		return r.pythonAttribute(n), true
	case facts.Call, facts.New:
		return r.pythonCall(n), true
	case facts.Cast:
		return r.walk(n.Kids[0], nil), true
	case facts.Assign:
		r.walk(n.Kids[0], nil)
		t = r.walk(n.Kids[1], nil)
		r.pythonAssign(n, t)
		return t, true
	}
	return nil, false
}

func (r *resolver) pythonAssign(n *facts.Node, t *Type) {
	v := r.Variable(n.Kids[0])
	if v == nil {
		return
	}
	switch written := v.Decl == nil || v.Decl.Type != nil; {
	case n.Kids[1].Op == facts.Null, n.Text != "=", written && t == nil:
	case !written && !v.given:
		v.Type, v.given = t, true
	case t == nil || v.Type != nil && !t.Class.Extends(v.Type.Class):
		v.Type = nil
	}
	v.Assigned = true
}

func (r *resolver) pythonAttribute(n *facts.Node) *Type {
	owner, info := r.walk(n.Kids[0], nil), &r.info[n.ID]
	if owner == nil {
		return nil
	}
	if m := owner.Class.pythonMember(n.Text, 0); m != nil {
		if m.IsField() {
			info.target = m
		} else if m.Annotations().Find("property", "cached_property") == nil {
			return nil
		}
		return m.Type()
	}
	if !r.IsType(n.Kids[0]) {
		return nil
	}
	info.isType = true
	return r.Resolve(&facts.TypeRef{Name: owner.Class.Name + "." + n.Text})
}

func (r *resolver) pythonCall(n *facts.Node) *Type {
	receiver, name, info := r.walk(n.Kids[0], nil), n.Text, &r.info[n.ID]
	r.walkAll(n.Args())
	if n.Op == facts.New {
		receiver, name = r.Resolve(n.Type), facts.ConstructorName
	} else if name == "super" {
		receiver, name = r.self(&facts.Node{Op: facts.Super}), facts.ConstructorName
	}
	if info.receiver = receiver; receiver == nil {
		return nil
	}
	if m := receiver.Class.pythonMember(name, 0); m.InWorkspace() && !m.IsField() {
		if info.target = m; m.Class.Decl.Kind == facts.Namespace {
			// A function goes by its own module and name, whatever it was imported as.
			info.receiver, n.Text = m.Class.Type(), m.Name
		}
	}
	if n.Op == facts.New {
		return receiver
	} else if info.target == nil {
		return nil
	}
	return info.target.Type()
}
