package link

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
)

// object is what is known of the thing whose field is read.
type object struct {
	// key is the configuration key that it is bound to.
	key string
	// creation is the New that made it, in the frame made.
	made     *frame
	creation *facts.Node
}

// object follows an expression back through variables, fields and getters.
func (e *evaluation) object(f *frame, n *facts.Node) object {
	if e.steps++; e.steps > maxSteps {
		return object{}
	}
	if t := f.TypeOf(n); t != nil && t.Class.InWorkspace() {
		if key, ok := t.Class.configPrefix(); ok {
			return object{key: key}
		}
	}
	if v := f.Variable(n); v != nil && !v.Assigned {
		if caller, argument := f.argument(v); argument != nil {
			return e.object(caller, argument)
		}
		if v.Decl != nil {
			return e.object(f, v.Decl.Kids[0])
		}
	}
	if n.Op == facts.New {
		return object{made: f, creation: n}
	}
	if field := f.fieldRead(n); field != nil {
		return e.held(e.owner(f, n), field)
	}
	if n.Op == facts.Call && n.Text == "get" && len(n.Args()) == 1 && f.Receiver(n).Is("Map") {
		if key, names := e.object(f, n.Kids[0]).key, e.value(f, n.Args()[0]); key != "" && len(names) == 1 {
			return object{key: key + "." + names[0]}
		}
	}
	return object{}
}

// fieldRead returns the workspace's field that an expression reads, directly or by its getter.
func (f *frame) fieldRead(n *facts.Node) *Member {
	switch m := f.Target(n); {
	case !m.InWorkspace():
	case m.IsField():
		return m
	case m.Decl.Gets != "":
		return m.Accessed()
	}
	return nil
}

func (e *evaluation) owner(f *frame, n *facts.Node) object {
	if n.Op == facts.Name || n.Kids[0].Op == facts.This || n.Kids[0].Op == facts.Nothing {
		return object{}
	}
	return e.object(f, n.Kids[0])
}

// held returns the object in a field of another.
func (e *evaluation) held(owner object, field *Member) object {
	var held object
	if body := field.Body(); body != nil {
		held = e.object(&frame{Body: body}, body.Root)
	}
	if owner.key != "" {
		held.key = owner.key + "." + field.Name
	} else if key := field.ConfigKey(); key != "" {
		held.key = key
	}
	return held
}

func (c *Class) configPrefix() (string, bool) {
	a := c.Annotations().Find("ConfigurationProperties", "ConfigMapping", "ConfigProperties")
	return a.Text("prefix", "value"), a != nil
}

// ConfigKey returns the key that a field of a @ConfigurationProperties class, or of one that is
// nested in it and used once, is bound to. It is empty for any other member.
func (m *Member) ConfigKey() string {
	if m.Has(facts.Static) || !m.IsField() && !m.Has(facts.Abstract) {
		return ""
	}
	if prefix, ok := m.Class.configPrefix(); ok {
		return strings.TrimPrefix(prefix+"."+m.Name, ".")
	}
	var holders []*Member
	for outer := m.Class.Outer; outer != nil; outer = outer.Outer {
		if top := outer.outermost(); top.Annotations() == nil {
			break
		}
		for _, other := range outer.Members() {
			if t := other.Type(); (other.IsField() || other.Has(facts.Abstract)) && t != nil && t.Class == m.Class {
				holders = append(holders, other)
			}
		}
	}
	if len(holders) == 1 && holders[0].ConfigKey() != "" {
		return holders[0].ConfigKey() + "." + m.Name
	}
	return ""
}

func (c *Class) outermost() *Class {
	for c.Outer != nil {
		c = c.Outer
	}
	return c
}

// property evaluates a field of an object that is bound to configuration, or that is made in sight
// and cannot change. It gives nil for any other.
func (e *evaluation) property(f *frame, n *facts.Node, field *Member) []string {
	if field.Has(facts.Static) || field.Annotations().Find("Value") != nil {
		return nil
	}
	owner := e.owner(f, n)
	key := field.ConfigKey()
	if owner.key != "" {
		key = owner.key + "." + field.Name
	}
	if key == "" && (owner.creation == nil || !field.Has(facts.Final)) {
		return e.given(f, n, field)
	}
	var values []string
	if owner.creation != nil {
		values = e.constructed(field, owner.made, owner.creation)
	}
	if body := field.Body(); body != nil && values == nil {
		values = e.value(&frame{Body: body}, body.Root)
	}
	if key == "" {
		return values
	}
	if values == nil {
		values = field.Annotations().Find("DefaultValue", "WithDefault").Strings("value")
	}
	return placeholder(key, values)
}

// constructed evaluates what one call of a constructor gives to a field.
func (e *evaluation) constructed(field *Member, made *frame, creation *facts.Node) []string {
	constructor := made.Target(creation)
	if constructor == nil {
		return nil
	}
	if body := constructor.Body(); body != nil {
		return e.assignments(&frame{Body: body, caller: made, call: creation}, field)
	}
	if i := slices.IndexFunc(constructor.Decl.Params, func(p facts.Param) bool { return p.Name == field.Name }); i >= 0 && i < len(creation.Args()) {
		return e.value(made, creation.Args()[i])
	}
	return nil
}

func placeholder(key string, defaults []string) []string {
	if len(defaults) == 1 && defaults[0] != Hole {
		key += ":" + defaults[0]
	}
	return []string{"${" + key + "}"}
}

// Injected returns the placeholder that @Value or @ConfigProperty gives, or nil if there is neither.
func (list Annotations) Injected() []string {
	if a := list.Find("ConfigProperty"); a != nil {
		return placeholder(a.Text("name"), a.Strings("defaultValue"))
	}
	return list.Find("Value").Strings("value")
}

// argument returns the expression that a parameter was given, if the frame knows its call.
func (f *frame) argument(v *Variable) (*frame, *facts.Node) {
	i := v.Param
	if f.local != nil {
		i = slices.Index(f.local.Kids[0].Kids, v.Decl)
	}
	if i < 0 || f.call == nil || f.call.Op == facts.MethodRef || i >= len(f.call.Args()) {
		return nil, nil
	}
	return f.caller, f.call.Args()[i]
}

// StringsTogether evaluates expressions of one method once for each call of that method in its own
// class, or else once. Each result has the values of all of them, so those that belong together stay so.
func (b *Body) StringsTogether(nodes ...*facts.Node) [][][]string {
	var frames []*frame
	local := b.Parent(nodes[0])
	for local != nil && (local.Op != facts.Lambda || local.Text == "") {
		local = b.Parent(local)
	}
	for _, m := range b.Class.Members() {
		body := m.Body()
		if body == nil {
			continue
		}
		for _, call := range body.Calls {
			if local == nil && body.Target(call) == b.Member || local != nil && body == b && call.Text == local.Text && call.Op == facts.Call {
				frames = append(frames, &frame{Body: b, caller: &frame{Body: body}, call: call, local: local})
			}
		}
	}
	if frames == nil {
		frames = []*frame{{Body: b}}
	}
	results := make([][][]string, len(frames))
	for i, f := range frames {
		for _, n := range nodes {
			results[i] = append(results[i], (&evaluation{}).value(f, n))
		}
	}
	return results
}
