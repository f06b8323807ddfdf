package data

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/sql"
	"bizguard/ingest/link"
)

// site is an expression in a body.
type site struct {
	*link.Body
	node *facts.Node
}

func (s site) at(n *facts.Node) site { return site{s.Body, n} }

func (s site) isCall() bool { return s.node.Op == facts.Call || s.node.Op == facts.MethodRef }

func (s site) frameworks() []framework {
	if s.Class.File.Python() {
		return pythonFrameworks(s)
	}
	on, m := s.Receiver(s.node), s.Target(s.node)
	// Code of the workspace speaks for itself, unless it is a setter or a generic base's.
	if on == nil || on.Dims > 0 || m.InWorkspace() && !m.Has(facts.Abstract) && m.Decl.Sets == "" && len(m.Class.Decl.TypeParams) == 0 {
		return nil
	}
	return frameworksOf(on.Class)
}

// args is empty for a method reference.
func (s site) args() []*facts.Node { return s.node.Args() }

func (s site) access(statements ...sql.Statement) *Access {
	return &Access{Statements: statements, File: s.Class.File.Path}
}

// unresolved stands for a statement of which nothing is known.
func unresolved() sql.Statement { return sql.Statement{Incomplete: true} }

// classArgument returns the class of the first class literal among the arguments, or nil.
func (s site) classArgument() *link.Type {
	for _, arg := range s.args() {
		if arg.Op == facts.ClassLiteral {
			return s.Resolve(arg.Type)
		}
	}
	return nil
}

// itemType returns the type of an argument, or that of its elements.
func (s site) itemType(arg *facts.Node) *link.Type {
	t := s.TypeOf(arg)
	if element := t.Element(); element != nil {
		return element
	}
	return t
}

// later returns the calls that are made on the result of a call: in its chain, and on a variable that takes it.
func (s site) later() []*facts.Node {
	var calls []*facts.Node
	n := s.node
	for parent := s.Parent(n); parent != nil && parent.Op == facts.Call && parent.Kids[0] == n; parent = s.Parent(n) {
		calls, n = append(calls, parent), parent
	}
	holder := s.Parent(n)
	if holder == nil || holder.Op != facts.Declare && holder.Op != facts.Assign {
		return calls
	}
	v := s.Variable(holder)
	if holder.Op == facts.Assign {
		v = s.Variable(holder.Kids[0])
	}
	for _, call := range s.Calls {
		if v != nil && call.ID > n.ID && call.Op == facts.Call && s.Variable(chainRoot(call)) == v && slices.Contains(s.Definitions(v, call), holder) {
			calls = append(calls, call)
		}
	}
	return calls
}

// runBy moves an access to the call of one of the names that later runs the query made here, if there is one.
func (s site) runBy(a *Access, names ...string) *Access {
	for _, call := range s.later() {
		if slices.Contains(names, call.Text) {
			a.runner = call
			break
		}
	}
	return a
}

func chainRoot(n *facts.Node) *facts.Node {
	for n.Op == facts.Call && n.Kids[0].Op != facts.Nothing {
		n = n.Kids[0]
	}
	return n
}

// assignedValues returns the expressions whose value a local variable may hold. One is nil where that is no expression.
func (s site) assignedValues(v *link.Variable) []*facts.Node {
	var values []*facts.Node
	for _, definition := range s.Definitions(v, s.node) {
		switch {
		case definition != nil && definition.Op == facts.Assign:
			values = append(values, definition.Kids[1])
		case definition != nil && definition.Op == facts.Declare && s.Parent(definition).Op == facts.Block:
			values = append(values, definition.Kids[0])
		default:
			values = append(values, nil)
		}
	}
	return values
}

// results returns what a method returns, without what its lambdas do.
func results(b *link.Body) []site {
	var found []site
	var walk func(*facts.Node)
	walk = func(n *facts.Node) {
		if n.Op == facts.Return {
			found = append(found, site{b, n.Kids[0]})
		} else if n.Op < facts.Name {
			for _, kid := range n.Kids {
				walk(kid)
			}
		}
	}
	walk(b.Root)
	return found
}

// texts returns what a string may be, where the member's callers decide that too.
func (s site) texts(n *facts.Node) []link.Origin {
	return s.StringsByCaller(s.node, n, func(text string) bool {
		return !strings.Contains(text, link.Hole) || !slices.ContainsFunc(s.parseOnce(text), func(st sql.Statement) bool { return st.Incomplete })
	})
}

func (s site) parseOnce(text string) []sql.Statement {
	type key struct {
		text string
		line int
	}
	return link.Memo(s.Program(), key{text, s.node.Line}, func() []sql.Statement { return parse(sql.WithoutLines(text), s.node.Line) })
}

// sql reads an argument that holds SQL.
func (s site) sql(n *facts.Node) *Access {
	a := s.access()
	a.Written = true
	for _, origin := range s.texts(n) {
		for _, st := range s.parseOnce(origin.Value) {
			a.Statements, a.origins = append(a.Statements, st), append(a.origins, site{origin.Body, origin.Site})
		}
	}
	return a
}

// parse marks as incomplete what is of no known kind only because it is computed.
func parse(text string, line int) []sql.Statement {
	statements := sql.ParseStatements(text, line)
	for i, st := range statements {
		statements[i].Incomplete = st.Incomplete || st.Verb == "" && strings.Contains(text, sql.Hole)
	}
	return statements
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
