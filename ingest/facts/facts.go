// Package facts says what one file holds, as a pure function of its path and bytes. Names stand
// as they were written; package link resolves them.
//
// Anonymous classes are part of the body that makes them, like lambdas. Local classes and
// records are lifted to members of the class around them.
package facts

import (
	"strings"

	"bizguard/internal/problem"
)

// Formats of program source. Other formats are named by their Reader.
const (
	Java   = "java"
	Python = "python"
)

// File is the facts of one file.
type File struct {
	// Format is empty for a file that nothing reads.
	Format  string
	Package string
	Imports []Import
	// Types lists nested types too, each after the one around it.
	Types []*Type
	// Document is the JSON of what a Reader made.
	Document string
	Problems []problem.Problem
	// Broken lists the regions that do not parse.
	Broken []Region
}

// Region is a run of source that could not be read.
type Region struct {
	Start, End int
	// Text is its source without white space, by which it is recognised after a move.
	Text string
}

// Import is one imported name; for a wildcard, the package or type that is opened.
type Import struct {
	Name             string
	Alias            string
	Static, Wildcard bool
}

// TypeKind tells the forms of type declaration apart.
type TypeKind uint8

// The forms of type declaration.
const (
	Class TypeKind = iota
	Interface
	Enum
	Record
	AnnotationType
	// Namespace holds the functions and variables at the top of a Python module.
	Namespace
)

// Modifiers is a set of declaration modifiers, the implied ones included.
type Modifiers uint16

// The modifiers.
const (
	Public Modifiers = 1 << iota
	Protected
	Private
	Static
	Final
	Abstract
	Synchronizing
	Transient
	Volatile
	// Variadic marks a method whose last parameter, of an array type, takes any number of arguments.
	Variadic
	// Generated marks what has no source of its own: made by Lombok, or implied by a record or enum.
	Generated
	// Coroutine marks a Python function that runs only when its result is awaited.
	Coroutine
)

// Declaration is what types and members have in common.
type Declaration struct {
	Name        string
	Modifiers   Modifiers
	Annotations []Annotation
	TypeParams  []TypeParam
	// Line is that of the name. Start and End span the whole, annotations included.
	Line, Start, End int
}

// Has reports whether the declaration has any of the modifiers.
func (d *Declaration) Has(m Modifiers) bool { return d.Modifiers&m != 0 }

// Type is a declared type. Its Name is dotted when it is nested: Order.Line.
type Type struct {
	Declaration
	Kind TypeKind
	// Supers lists the superclass, if one is named, and then the interfaces.
	Supers  []*TypeRef
	Members []*Member
}

// MemberKind tells the forms of member apart.
type MemberKind uint8

// The forms of member.
const (
	Method MemberKind = iota
	Constructor
	Field
	EnumConstant
	// Initializer is all of a class's static or instance blocks, as one method.
	Initializer
)

// Names of members that have none in source.
const (
	ConstructorName         = "<init>"
	StaticInitializerName   = "<static>"
	InstanceInitializerName = "<instance>"
	// DelegateName is that of a generated field to whose type a class hands the methods that it lacks.
	DelegateName = "<delegate>"
	// CustomLogType is the type of a logger that lombok.config declares.
	CustomLogType = "<log>"
)

// Member is a method, constructor or field.
type Member struct {
	Declaration
	Kind MemberKind
	// Type is a field's type or a method's result, and nil for a constructor or if none is written.
	Type   *TypeRef
	Params []Param
	Throws []*TypeRef
	// Gets or Sets names the field, where the method does nothing but return or assign it. That
	// covers generated accessors, and the methods of a generated builder.
	Gets, Sets string
	// Code is a Block, or the expression that initialises a field or is an annotation member's default.
	Code Code
}

// IsField reports whether the member is a field or an enum constant.
func (m *Member) IsField() bool { return m.Kind == Field || m.Kind == EnumConstant }

// Param is a formal parameter.
type Param struct {
	Name        string
	Type        *TypeRef
	Annotations []Annotation
}

// TypeParam is a type parameter.
type TypeParam struct {
	Name   string
	Bounds []*TypeRef
}

// TypeRef is a type as written. A bounded wildcard stands as its bound, a bare one as "?",
// and a union or intersection as "|" or "&" with its parts as arguments.
type TypeRef struct {
	Name string     `json:"name"`
	Args []*TypeRef `json:"args,omitempty"`
	Dims int        `json:"dims,omitempty"`
}

func (t *TypeRef) String() string {
	if t == nil {
		return ""
	}
	text := t.Name
	if len(t.Args) > 0 {
		args := make([]string, len(t.Args))
		for i, arg := range t.Args {
			args[i] = arg.String()
		}
		text += "<" + strings.Join(args, ",") + ">"
	}
	return text + strings.Repeat("[]", t.Dims)
}

// Annotation is an annotation or a decorator.
type Annotation struct {
	Name string
	Line int
	// Args is a List of Named nodes, or absent. A lone argument is named "value".
	Args Code
}

// Simple returns the last part of a dotted name.
func Simple(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
