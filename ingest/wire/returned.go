package wire

import (
	"cmp"
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/jackson"
	"bizguard/ingest/link"
	"bizguard/ingest/shape"
)

// Bounds on following one handler's result. Past them, the declared type stands.
const (
	maxDepth = 6
	maxSteps = 600
)

// returned finds what a method returns where its type, of the shape declared, says too little.
func returned(mapper *jackson.Mapper, m *link.Member, declared *shape.Shape) *shape.Shape {
	steps := 0
	found := frame{Mapper: mapper, steps: &steps}.result(m, nil)
	if found == nil || found.Kind == shape.Null {
		return declared
	}
	return withoutNulls(found)
}

// withoutNulls drops the fields that no path fills: to a reader they are not there.
func withoutNulls(s *shape.Shape) *shape.Shape {
	kept := *s
	kept.Fields = slices.DeleteFunc(slices.Clone(s.Fields), func(f shape.Field) bool { return f.Shape.Kind == shape.Null })
	kept.Parts = nil
	for _, part := range s.Parts {
		kept.Parts = append(kept.Parts, withoutNulls(part))
	}
	return &kept
}

// frame evaluates the expressions of one call of a method. A nil shape is a reply that reports failure.
type frame struct {
	*jackson.Mapper
	body *link.Body
	// argument evaluates what the caller passed, if there is a caller.
	argument func(i int) *shape.Shape
	depth    int
	steps    *int
}

func (f frame) result(m *link.Member, argument func(int) *shape.Shape) *shape.Shape {
	var all *shape.Shape
	seen := false
	for _, implementation := range m.Implementations() {
		b := implementation.Body()
		if b == nil || implementation.Class.File.Test {
			continue
		}
		seen = true
		all = f.merge(all, frame{f.Mapper, b, argument, f.depth + 1, f.steps}.returns(b.Root))
	}
	if !seen {
		return f.Shape(m.Type())
	}
	return all
}

func (f frame) returns(n *facts.Node) *shape.Shape {
	if n.Op == facts.Return {
		if s := f.serialised(n.Kids[0]); s != nil {
			return s
		}
		return f.value(n.Kids[0])
	}
	var all *shape.Shape
	for _, kid := range n.Kids {
		if kid.Op < facts.Name {
			all = f.merge(all, f.returns(kid))
		}
	}
	return all
}

// serialised returns the shape of the object in a handler's return json.serialize(object), or nil.
func (f frame) serialised(n *facts.Node) *shape.Shape {
	if f.depth > 1 || n.Op != facts.Call || len(n.Args()) == 0 || !f.body.Member.Type().Is("String") {
		return nil
	}
	mapper := f.Mapper
	switch {
	case n.Text == "toJson" || strings.HasPrefix(n.Text, "serialize"): // as Gson does
		mapper = jackson.For(f.body.Program(), nil, jackson.Fields)
	case n.Text != "writeValueAsString" && n.Text != "toJSONString" && n.Text != "toJsonString":
		return nil
	}
	for _, arg := range slices.Backward(n.Args()) {
		t := f.body.TypeOf(arg)
		if item := cmp.Or(t.Element(), t); item != nil && item.Class.InWorkspace() {
			return mapper.Shape(t)
		}
	}
	return nil
}

func (f frame) value(n *facts.Node) *shape.Shape {
	b := f.body
	if n.Op == facts.Nothing || n.Op == facts.Null {
		return &shape.Shape{Kind: shape.Null}
	}
	if f.fails(n) {
		return nil
	}
	declared := f.Shape(b.TypeOf(n))
	if *f.steps++; !isLoose(f.Types, declared) || *f.steps > maxSteps {
		return declared
	}
	switch n.Op {
	case facts.Conditional:
		return f.merge(f.value(n.Kids[1]), f.value(n.Kids[2]))
	case facts.Cast:
		return f.value(n.Kids[0])
	case facts.Name:
		if v := b.Variable(n); v != nil {
			return f.variable(v, n, declared)
		}
	case facts.New:
		return f.created(n, declared)
	case facts.Call:
		return f.called(n, declared)
	}
	return declared
}

// fails holds for a reply that is built with a status other than a success.
func (f frame) fails(n *facts.Node) bool {
	if n.Op != facts.Call && n.Op != facts.New || f.body.Target(n).InWorkspace() {
		return false
	}
	for ; n.Op == facts.Call || n.Op == facts.New; n = n.Kids[0] {
		if slices.Contains([]string{"badRequest", "notFound", "internalServerError", "unprocessableEntity", "serverError"}, n.Text) {
			return true
		}
		for _, arg := range n.Args() {
			isStatus := n.Text == "status" && (arg.Op == facts.Number || arg.Op == facts.Select) || strings.Contains(arg.Dotted(), "HttpStatus.")
			if isStatus && !strings.HasPrefix(arg.Text, "2") && !slices.Contains([]string{"OK", "CREATED", "ACCEPTED", "PARTIAL_CONTENT"}, arg.Text) {
				return true
			}
		}
	}
	return false
}

func (f frame) variable(v *link.Variable, at *facts.Node, declared *shape.Shape) *shape.Shape {
	b := f.body
	var s *shape.Shape
	for _, definition := range b.Definitions(v, at) {
		switch {
		case definition == nil && f.argument != nil:
			s = f.merge(s, f.argument(v.Param))
		case definition == nil || definition.Op == facts.Unary || definition.Op == facts.Declare && b.Parent(definition).Op != facts.Block:
			s = f.merge(s, declared)
		default:
			s = f.merge(s, f.value(definition.Kids[len(definition.Kids)-1]))
		}
	}
	for _, call := range b.Calls {
		if s == nil || call.Op != facts.Call || call.ID > at.ID {
			continue
		}
		if b.Variable(call.Kids[0]) == v {
			s = f.filled(s, call)
		} else if b.Target(call).InWorkspace() && b.Parent(at) != call && slices.ContainsFunc(call.Args(), func(arg *facts.Node) bool { return b.Variable(arg) == v }) {
			s = f.merge(s, declared) // the callee may fill it
		}
	}
	return s
}

// filled returns a value after a call on it of a setter, put or add.
func (f frame) filled(s *shape.Shape, call *facts.Node) *shape.Shape {
	b, args := f.body, call.Args()
	resolved, _ := f.Types.Resolve(s)
	switch target := b.Target(call); {
	case target.InWorkspace() && target.Decl.Sets != "" && len(args) == 1:
		return f.with(s, target.Accessed(), args[0])
	case target.InWorkspace() && len(args) > 0 && resolved.Kind == shape.Object && resolved.Name != "":
		return f.merge(s, f.Shape(b.Receiver(call)))
	case call.Text == "put" && len(args) == 2 && resolved.Kind == shape.Object && resolved.Name == "":
		return f.withKey(resolved, args[0], args[1])
	case call.Text == "putAll" && resolved.Kind == shape.Object:
		open := *resolved
		open.Open = true
		return &open
	case call.Text == "add" && len(args) == 1 && resolved.Kind == shape.Array && resolved.Elem.Kind == shape.Any:
		return &shape.Shape{Kind: shape.Array, Elem: cmp.Or(f.value(args[0]), resolved.Elem)}
	}
	return s
}

// with gives a value to a field of an object, if the field's type leaves it open.
func (f frame) with(s *shape.Shape, field *link.Member, value *facts.Node) *shape.Shape {
	object, _ := f.Types.Resolve(s)
	at := slices.IndexFunc(object.Fields, func(held shape.Field) bool { return field != nil && held.Symbol == field.ID() })
	if at < 0 || object.Fields[at].Shape.Kind != shape.Null && !isLoose(f.Types, f.Shape(field.Type())) {
		return s
	}
	changed := *object
	changed.Fields = slices.Clone(object.Fields)
	changed.Fields[at].Shape = f.merge(object.Fields[at].Shape, f.value(value))
	return &changed
}

func (f frame) withKey(object *shape.Shape, key, value *facts.Node) *shape.Shape {
	changed := *object
	names := f.body.Strings(key)
	if len(names) != 1 || strings.Contains(names[0], link.Hole) {
		changed.Open = true
		return &changed
	}
	field := shape.Field{Name: names[0], Shape: cmp.Or(f.value(value), &shape.Shape{Kind: shape.Any}), Place: shape.Place{File: f.body.Class.File.Path, Line: key.Line}}
	return f.merge(&changed, &shape.Shape{Kind: shape.Object, Fields: []shape.Field{field}})
}

// empty returns a new object, in which the open fields hold nothing yet.
func (f frame) empty(s *shape.Shape) *shape.Shape {
	object, _ := f.Types.Resolve(s)
	made := *object
	made.Fields = slices.Clone(object.Fields)
	for i, field := range made.Fields {
		if field.Shape.Kind == shape.Any {
			made.Fields[i].Shape = &shape.Shape{Kind: shape.Null}
		}
	}
	return &made
}

func (f frame) created(n *facts.Node, declared *shape.Shape) *shape.Shape {
	t, args, constructor := f.body.TypeOf(n), n.Args(), f.body.Target(n)
	switch {
	case jackson.IsWrapper(t) && len(args) > 1:
		return f.value(args[0])
	case jackson.IsWrapper(t):
		return nil
	case t != nil && !t.Class.InWorkspace() && (declared.Kind == shape.Map || t.Is("JSONObject")) && len(args) == 0 && n.Kids[0].Op == facts.Nothing:
		return &shape.Shape{Kind: shape.Object}
	case !constructor.InWorkspace() || declared.Kind != shape.Ref:
		return declared
	}
	s, given := f.empty(declared), constructor.Initialises()
	for i, arg := range args {
		if i >= len(given) || given[i] == nil && isLoose(f.Types, f.Shape(constructor.ParamTypes()[i])) {
			return declared // the constructor does something else with it
		}
		for _, field := range given[i] {
			s = f.with(s, field, arg)
		}
	}
	return s
}

func (f frame) called(n *facts.Node, declared *shape.Shape) *shape.Shape {
	b, args, target := f.body, n.Args(), f.body.Target(n)
	switch {
	case !target.InWorkspace():
		return f.library(n, declared)
	case target.Decl.Sets != "" && !target.Class.Decl.Has(facts.Generated):
		if s := f.value(n.Kids[0]); s != nil {
			return f.filled(s, n)
		}
	case target.Class.Decl.Has(facts.Generated):
		s := f.empty(declared)
		step := n.Kids[0]
		for ; step.Op == facts.Call && len(step.Args()) == 1 && b.Target(step).InWorkspace(); step = step.Kids[0] {
			s = f.with(s, b.Target(step).Accessed(), step.Args()[0])
		}
		if step.Text == "builder" {
			return s
		}
	case target.Decl.Gets == "" && !target.Has(facts.Generated) && f.depth < maxDepth:
		return f.result(target, func(i int) *shape.Shape {
			if i >= len(args) || target.Has(facts.Variadic) && i == len(target.Decl.Params)-1 {
				return f.Shape(target.ParamTypes()[i])
			}
			return f.value(args[i])
		})
	}
	return declared
}

func (f frame) library(n *facts.Node, declared *shape.Shape) *shape.Shape {
	args, receiver := n.Args(), f.body.Receiver(n)
	switch {
	case receiver.Is("Map", "ImmutableMap", "Collections") && (n.Text == "of" || n.Text == "singletonMap") && len(args)%2 == 0:
		s := &shape.Shape{Kind: shape.Object}
		for pair := range slices.Chunk(args, 2) {
			s = f.withKey(s, pair[0], pair[1])
		}
		return s
	case len(args) > 0 && slices.Contains([]string{"ok", "body", "entity", "just", "completedFuture"}, n.Text):
		return f.value(args[0])
	case n.Text == "build" && n.Kids[0].Op == facts.Call:
		for step := n.Kids[0]; step.Op == facts.Call; step = step.Kids[0] {
			if len(step.Args()) > 0 && (step.Text == "ok" || step.Text == "entity") {
				return f.value(step.Args()[0])
			}
		}
		if t := f.body.ChainType(n.Kids[0]); t.Is("ResponseEntity", "BodyBuilder", "Response") {
			return nil
		}
	}
	return declared
}

// merge returns a shape for a value that is either of two. Objects of one class merge field by field.
func (f frame) merge(a, b *shape.Shape) *shape.Shape {
	switch {
	case a == nil || b != nil && a.Kind == shape.Null:
		return b
	case b == nil || b.Kind == shape.Null || same(a, b):
		return a
	case b.Kind == shape.OneOf:
		for _, part := range b.Parts {
			a = f.merge(a, part)
		}
		return a
	}
	parts := []*shape.Shape{a}
	if a.Kind == shape.OneOf {
		parts = slices.Clone(a.Parts)
	}
	second, _ := f.Types.Resolve(b)
	at := slices.IndexFunc(parts, func(part *shape.Shape) bool {
		first, _ := f.Types.Resolve(part)
		return same(part, b) || first.Kind == shape.Object && second.Kind == shape.Object && ClassOf(first) == ClassOf(second)
	})
	switch {
	case at < 0:
		parts = append(parts, b)
	case !same(parts[at], b):
		first, _ := f.Types.Resolve(parts[at])
		parts[at] = f.mergeFields(first, second)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &shape.Shape{Kind: shape.OneOf, Parts: parts}
}

func (f frame) mergeFields(first, second *shape.Shape) *shape.Shape {
	merged := *first
	merged.Name, merged.Fields, merged.Open = ClassOf(first), slices.Clone(first.Fields), first.Open || second.Open
	for _, field := range second.Fields {
		if known := merged.Field(field.Name); known == nil {
			merged.Fields = append(merged.Fields, field)
		} else if *f.steps++; *f.steps <= 2*maxSteps {
			known.Shape = f.merge(known.Shape, field.Shape)
		}
	}
	return &merged
}

func same(a, b *shape.Shape) bool {
	return a == b || a.Kind == b.Kind && a.Name == b.Name && a.Format == b.Format && a.Kind != shape.Object && a.Kind != shape.OneOf &&
		(a.Elem == nil || same(a.Elem, b.Elem))
}

// ClassOf returns the id of the class that an object's or enum's shape is made from, or "".
func ClassOf(s *shape.Shape) string {
	id, _, _ := strings.Cut(s.Name, "<")
	id, _, _ = strings.Cut(id, " ")
	return id
}
