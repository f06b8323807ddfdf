package lineage

import (
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// flows emits each pair of fields once for a file.
type flows struct {
	*link.Unit
	done map[[2]*link.Member]bool
}

func (f *flows) edge(from, to *link.Member, line int, how string) {
	if pair := [2]*link.Member{from, to}; from != to && isData(from) && isData(to) && !f.done[pair] {
		f.done[pair] = true
		f.Edge(graphdb.Edge{From: from.ID(), To: to.ID(), Type: graphdb.FlowsTo, Line: line, Detail: how})
	}
}

// isData leaves out the fields of generic classes: through an envelope's, everything would flow to everything.
func isData(m *link.Member) bool {
	return m.InWorkspace() && m.IsField() && !m.Has(facts.Static) && len(m.Class.Decl.TypeParams) == 0 && !takesAnything(m.Type())
}

func (f *flows) body(b *link.Body) {
	listed := false
	for i := range b.Nodes() {
		switch n := &b.Nodes()[i]; n.Op {
		case facts.Assign:
			f.into(b, b.Target(n.Kids[0]), n.Kids[1], n.Line, 0)
		case facts.New:
			f.constructed(b, n)
		case facts.Call:
			target := b.Target(n)
			switch {
			case target.InWorkspace() && target.Decl.Sets != "" && len(n.Args()) == 1:
				f.into(b, target.Accessed(), n.Args()[0], n.Line, 0)
			case target.InWorkspace() && target.Has(facts.Generated) && target.Has(facts.Static) && target.Name != "valueOf":
				f.constructed(b, n)
			case isReflective(b, n) && !listed:
				listed = true
				f.reflected(b, n)
				f.Unknown(graphdb.Unknown{Code: Reflection, Line: n.Line, Node: b.Member.ID(), Message: b.Member.String() + " reaches members by reflection",
					Remedy: "Call the members directly, or declare what it touches under edges in .bizguard/catalog.yaml."})
			case len(n.Args()) > 0:
				f.beanCopy(b, n)
				f.reflected(b, n)
			}
		}
	}
}

func (f *flows) constructed(b *link.Body, n *facts.Node) {
	args := n.Args()
	if !slices.ContainsFunc(args, func(arg *facts.Node) bool {
		return arg.Op == facts.Call || arg.Op == facts.Select || arg.Op == facts.Name || arg.Op == facts.Binary
	}) {
		return
	}
	for i, fields := range b.Target(n).Initialises() {
		for _, field := range fields {
			if i < len(args) {
				f.into(b, field, args[i], args[i].Line, 0)
			}
		}
	}
}

// maxLocals bounds a chain of local variables, which a loop may make a cycle.
const maxLocals = 3

// into adds an edge from each field that a value is computed from. A call on another object's
// behalf, such as a repository's, computes nothing from its arguments.
func (f *flows) into(b *link.Body, to *link.Member, value *facts.Node, line, locals int) {
	if !isData(to) {
		return
	}
	parts := value.Kids
	switch target := b.Target(value); value.Op {
	case facts.Name, facts.Select:
		f.edge(target, to, line, "")
		if v := b.Variable(value); v != nil && locals < maxLocals {
			for _, definition := range b.Definitions(v, value) {
				if definition != nil && definition.Op != facts.Unary {
					f.into(b, to, definition.Kids[len(definition.Kids)-1], line, locals+1)
				}
			}
		}
		return
	case facts.Call, facts.New:
		switch receiver := b.Receiver(value); {
		case target.InWorkspace() && target.Decl.Gets != "":
			f.edge(target.Accessed(), to, line, "")
			return
		case value.Op == facts.New && target.InWorkspace():
			return
		case value.Op == facts.Call && !b.IsType(value.Kids[0]) && (receiver == nil || !strings.HasPrefix(receiver.Class.Name, "java.")):
			if value.Kids[0].Op != facts.Call {
				return
			}
			parts = parts[:1]
		}
	case facts.Conditional:
		parts = parts[1:]
	case facts.Binary, facts.Unary, facts.Cast, facts.Index:
	default:
		return
	}
	for _, part := range parts {
		f.into(b, to, part, line, locals)
	}
}

func isReflective(b *link.Body, call *facts.Node) bool {
	switch call.Text {
	case "get", "set", "invoke":
		return b.Receiver(call).Is("java.lang.reflect.Field", "java.lang.reflect.Method")
	case "getField", "setField", "invokeMethod", "getFieldValue", "setFieldValue", "readField", "writeField", "getProperty", "setProperty",
		"getPropertyValue", "setPropertyValue", "beanToMap", "describe":
		return !b.Target(call).InWorkspace() &&
			b.Receiver(call).Is("ReflectionUtils", "ReflectUtil", "FieldUtils", "MethodUtils", "PropertyUtils", "BeanUtil", "BeanUtils", "BeanWrapper", "BeanWrapperImpl")
	}
	return false
}

// takesAnything holds for a parameter of type Object or a bare type variable, or of a collection of them.
func takesAnything(t *link.Type) bool {
	t = innermost(t)
	return t == nil || t.Class.Is("java.lang.Object")
}

// reflected notes the objects that are given to reflection, directly or through a helper.
func (f *flows) reflected(b *link.Body, call *facts.Node) {
	target := b.Target(call)
	// An envelope's factories are left unread, so that editing one does not link all its callers again.
	isHelper := target.InWorkspace() && len(target.Class.Decl.TypeParams) == 0
	for i, arg := range call.Args() {
		t := innermost(b.TypeOf(arg))
		if isBean(t) && (isReflective(b, call) || isHelper && i < len(target.Decl.Params) && takesAnything(target.ParamTypes()[i]) && reflects(target)) {
			f.Port(link.Port{Role: link.Declares, Via: "reflection", Keys: []string{ReflectedKey(t.Class.ID())}, Method: b.Member.ID(), Line: call.Line})
		}
	}
}

func reflects(m *link.Member) bool {
	type key struct{ *link.Member }
	return link.Memo(m.Class.Program(), key{m}, func() bool {
		b := m.Body()
		return b != nil && slices.ContainsFunc(b.Calls, func(n *facts.Node) bool { return n.Op == facts.Call && isReflective(b, n) })
	})
}
