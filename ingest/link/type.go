package link

import (
	"slices"
	"strings"

	"bizguard/ingest/facts"
)

// Type is the type of a value. A nil Type is an unknown one, and all methods accept it.
type Type struct {
	Class *Class
	// Args is empty for a raw type. An argument may be nil.
	Args []*Type
	Dims int
	// Var is set for a type variable that nothing bound; Class and Args are then its bound.
	Var *facts.TypeParam
}

// Is reports whether the type's class, or one of its supertypes, has one of the names.
func (t *Type) Is(names ...string) bool { return t.As(names...) != nil }

// As returns the type as its supertype of one of the names, with that one's arguments, or nil.
func (t *Type) As(names ...string) *Type {
	return t.ancestor(func(c *Class) bool { return c.Is(names...) })
}

func (t *Type) as(c *Class) *Type { return t.ancestor(c.same) }

func (t *Type) ancestor(wanted func(*Class) bool) *Type {
	if t == nil || t.Dims > 0 {
		return nil
	}
	if wanted(t.Class) {
		return t
	}
	if len(t.Class.Decl.Supers) > 0 {
		for _, ancestor := range t.Class.Ancestors() {
			if wanted(ancestor.Class) {
				return t.bindings().apply(ancestor)
			}
		}
	}
	return nil
}

// Arg returns a type argument, or nil.
func (t *Type) Arg(i int) *Type {
	if t == nil || i >= len(t.Args) {
		return nil
	}
	return t.Args[i]
}

// Element returns what an array or an Iterable holds, or nil.
func (t *Type) Element() *Type {
	if t != nil && t.Dims > 0 {
		return t.withDims(-1)
	}
	return t.As("java.lang.Iterable").Arg(0)
}

func (t *Type) withDims(more int) *Type {
	if t == nil || more == 0 {
		return t
	}
	other := *t
	other.Dims = max(0, t.Dims+more)
	return &other
}

// Ref returns the type with qualified names, in a form that can be stored. File.Resolve reverses it.
func (t *Type) Ref() *facts.TypeRef {
	if t == nil || t.Var != nil && t.Class.Name == objectName {
		return &facts.TypeRef{Name: "?"}
	}
	ref := &facts.TypeRef{Name: t.Class.Name, Dims: t.Dims}
	for _, arg := range t.Args {
		ref.Args = append(ref.Args, arg.Ref())
	}
	return ref
}

// Resolve returns the type of a reference that Type.Ref made, as the file sees it.
func (f *File) Resolve(ref *facts.TypeRef) *Type {
	if ref == nil || ref.Name == "?" {
		return nil
	}
	t := &Type{Class: f.Class(ref.Name), Dims: ref.Dims}
	for _, arg := range ref.Args {
		t.Args = append(t.Args, f.Resolve(arg))
	}
	return t
}

func (t *Type) String() string { return t.Ref().String() }

// MemberType returns a field's type or a method's result as seen on a value of this type.
func (t *Type) MemberType(m *Member) *Type { return t.as(m.Class).bindings().apply(m.Type()) }

// ParamType returns the type of a method's parameter as seen on a value of this type.
func (t *Type) ParamType(m *Member, i int) *Type {
	return t.as(m.Class).bindings().apply(m.ParamTypes()[i])
}

// bindings gives values to type variables.
type bindings []binding

type binding struct {
	variable *facts.TypeParam
	value    *Type
}

func (t *Type) bindings() bindings {
	if t == nil {
		return nil
	}
	var b bindings
	for i := range min(len(t.Args), len(t.Class.Decl.TypeParams)) {
		if t.Args[i] != nil {
			b = append(b, binding{&t.Class.Decl.TypeParams[i], t.Args[i]})
		}
	}
	return b
}

func (b bindings) lookup(v *facts.TypeParam) *Type {
	for _, one := range b {
		if one.variable == v {
			return one.value
		}
	}
	return nil
}

func (b bindings) apply(t *Type) *Type {
	if t == nil || len(b) == 0 {
		return t
	}
	if t.Var != nil {
		if value := b.lookup(t.Var); value != nil {
			return value.withDims(t.Dims)
		}
		return t
	}
	if len(t.Args) == 0 {
		return t
	}
	applied := &Type{Class: t.Class, Dims: t.Dims, Args: make([]*Type, len(t.Args))}
	for i, arg := range t.Args {
		applied.Args[i] = b.apply(arg)
	}
	if applied.spend(maxTypeSize, maxTypeDepth) < 0 {
		applied.Args = nil
	}
	return applied
}

// A type that substitution grows past these is raw. Otherwise Box<T> { Box<List<T>> next; } has no end.
const (
	maxTypeSize  = 64
	maxTypeDepth = 8
)

// spend returns what is left of size after counting the type's classes; less than 0 if it is too large or deep.
func (t *Type) spend(size, depth int) int {
	if t == nil {
		return size
	}
	if depth == 0 {
		return -1
	}
	size--
	for i := 0; i < len(t.Args) && size >= 0; i++ {
		size = t.Args[i].spend(size, depth-1)
	}
	return size
}

// infer binds those of the free variables that stand in formal to what stands there in actual.
func (b *bindings) infer(free []facts.TypeParam, formal, actual *Type) {
	if formal == nil || actual == nil || len(free) == 0 || actual.Class.Name == nullName {
		return
	}
	if formal.Var != nil {
		for i := range free {
			if &free[i] == formal.Var && actual.Var != formal.Var && actual.Dims >= formal.Dims && b.lookup(formal.Var) == nil {
				*b = append(*b, binding{formal.Var, actual.withDims(-formal.Dims).boxed()})
			}
		}
		return
	}
	if len(formal.Args) == 0 {
		return
	}
	formal, actual = formal.withDims(-formal.Dims), actual.withDims(-actual.Dims)
	if up := actual.as(formal.Class); up != nil {
		actual = up
	} else if formal = formal.as(actual.Class); formal == nil {
		return
	}
	for i, arg := range formal.Args {
		b.infer(free, arg, actual.Arg(i))
	}
}

const (
	objectName = "java.lang.Object"
	stringName = "java.lang.String"
	nullName   = "null"
)

var boxes = map[string]string{
	"boolean": "Boolean", "byte": "Byte", "short": "Short", "char": "Character", "int": "Integer",
	"long": "Long", "float": "Float", "double": "Double", "void": "Void",
}

// widening lists the numeric primitives, each of which fits those after it.
var widening = []string{"byte", "short", "char", "int", "long", "float", "double"}

func (p *Program) object() *Class { return p.Outside(objectName) }

func (p *Program) named(qualified string) *Type { return p.Outside(qualified).Type() }

func (t *Type) isPrimitive() bool { return t != nil && t.Dims == 0 && t.Class.primitive }

func (t *Type) boxed() *Type {
	if t.isPrimitive() {
		return t.Class.program.named("java.lang." + boxes[t.Class.Name])
	}
	return t
}

func (t *Type) unboxed() *Type {
	if t == nil || t.Dims > 0 || !strings.HasPrefix(t.Class.Name, "java.lang.") {
		return t
	}
	for primitive, box := range boxes {
		if box == t.Class.Simple {
			return t.Class.program.named(primitive)
		}
	}
	return t
}

// fit is how well a value suits a parameter. A greater one is better.
type fit int

const (
	misfit fit = iota
	unlikely
	lessLikely
	mayFit
	fitsBoxed
	fits
)

func (t *Type) fitIn(param *Type) fit {
	switch {
	case t == nil || param == nil:
		return mayFit
	case t.Class.Name == nullName:
		return fits * fit(rank(!param.isPrimitive()))
	case t.isPrimitive() && param.isPrimitive():
		from, to := slices.Index(widening, t.Class.Name), slices.Index(widening, param.Class.Name)
		return fits * fit(rank(t.Class == param.Class || from >= 0 && from < to && param.Class.Name != "char"))
	case t.isPrimitive():
		return min(t.boxed().fitIn(param), fitsBoxed)
	case param.isPrimitive() && t.unboxed().isPrimitive():
		return min(t.unboxed().fitIn(param), fitsBoxed)
	case param.Class.Name == objectName && t.Dims >= param.Dims+rank(t.Class.primitive):
		return fits
	case t.Var != nil && t.Dims == 0 && t.Class.Name == objectName:
		// The variable may stand for something that inference missed.
		return mayFit
	case t.Dims != param.Dims || t.Class.primitive != param.Class.primitive:
		return fits * fit(rank(param.Dims == 0 && t.Dims > 0 && param.Class.Is("Serializable", "Cloneable")))
	case t.Class.Extends(param.Class):
		return fits
	case !param.Class.InWorkspace() && !t.Class.primitive && t.Class.mayExtend(param.Class):
		return mayFit + (fits-mayFit)*fit(rank(t.Class.namedAfter(param.Class)))
	}
	return misfit
}

// namedAfter reports whether an unknown supertype says by its name that it is of a kind, as FileInputStream does.
func (c *Class) namedAfter(kind *Class) bool {
	return slices.ContainsFunc(c.Ancestors(), func(t *Type) bool {
		name := t.Class.Simple
		return t.Class.File == nil && (name != kind.Simple && strings.HasSuffix(name, kind.Simple) || kind.Simple == "Throwable" && strings.HasSuffix(name, "Exception"))
	})
}

// mayExtend reports whether an outside class could be among the supertypes that are not known.
func (c *Class) mayExtend(outside *Class) bool {
	if outside.Decl.Has(facts.Final) {
		return false
	}
	return slices.ContainsFunc(c.Ancestors(), func(t *Type) bool { return t.Class.File == nil })
}
