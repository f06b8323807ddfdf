package link

import "bizguard/ingest/facts"

// Initialises returns, for each parameter of a constructor or of a generated factory, the fields that get its value.
// The member may be nil.
func (m *Member) Initialises() [][]*Member { return initialises(m, 0) }

// maxDelegation bounds a chain of this(...) and super(...), which broken code may make a cycle.
const maxDelegation = 6

func initialises(constructor *Member, depth int) [][]*Member {
	if !constructor.InWorkspace() || len(constructor.Decl.Params) == 0 || depth == maxDelegation {
		return nil
	}
	fields := make([][]*Member, len(constructor.Decl.Params))
	if constructor.Has(facts.Generated) || constructor.Class.Decl.Kind == facts.Record {
		for i, param := range constructor.Decl.Params {
			if field := constructor.Class.Field(param.Name); field != nil {
				fields[i] = []*Member{field}
			}
		}
		return fields
	}
	b := constructor.Body()
	if b == nil {
		return nil
	}
	give := func(value *facts.Node, to ...*Member) {
		if v := b.Variable(value); v != nil && v.Param >= 0 {
			fields[v.Param] = append(fields[v.Param], to...)
		}
	}
	for n := range b.Root.All() {
		switch {
		case n.Op == facts.Assign && b.Target(n.Kids[0]).InWorkspace():
			give(n.Kids[1], b.Target(n.Kids[0]))
		case n.Op == facts.Call && (n.Text == "this" || n.Text == "super"):
			for i, to := range initialises(b.Target(n), depth+1) {
				if i < len(n.Args()) {
					give(n.Args()[i], to...)
				}
			}
		}
	}
	return fields
}
