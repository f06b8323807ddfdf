package logic

import (
	"slices"
	"strconv"
	"strings"
)

// Kind is the form of a Term. The comments give Text and Args.
type Kind uint8

// Literals: two different ones are never equal.
const (
	Null     Kind = iota
	Bool          // "true" or "false"
	Number        // in Go's shortest spelling
	String        // the text
	Constant      // Type.NAME of an enum constant
	Absent        // what a filter leaves of an element that it drops
)

// Values.
const (
	Symbol   Kind = Absent + 1 + iota // a static field or a type, by name
	Input                             // a parameter's name
	Bean                              // the type of the object that the walk starts in, or of one injected into it
	Field                             // name; object
	Call                              // callee; receiver, arguments
	Result                            // what an effect returns, by the effect's name
	Object                            // type; constructor arguments
	Operator                          // operator; operands
	Either                            // the terms of which it is one
	Element                           // ; a collection
	Wrapped                           // ; what an Optional or a stream holds
	Again                             // serial; the term that was evaluated anew, perhaps to another value
	Closure                           // serial
	Unknown                           // serial or reason
)

// Tests, which serve only as atoms.
const (
	Equal    Kind = Unknown + 1 + iota // ; left, right
	Less                               // ; left, right
	Instance                           // type; value
	Fails                              // ; a call that was not followed, and may refuse by throwing
	Raises                             // serial: an exception that no source shows
	Chance                             // what is left open: a dispatch, a loop's end, whether a lambda runs
)

// Term is a symbolic value. Within a Space, equal terms are one pointer.
type Term struct {
	Kind Kind
	Text string
	Args []*Term
	// ID grows with the order of making.
	ID    uint32
	level uint32
	// revisited marks an atom that the second pass has met.
	revisited bool
}

type termKey struct {
	kind Kind
	text string
	args [3]uint32
}

// Term returns the term of that form.
func (s *Space) Term(kind Kind, text string, args ...*Term) *Term {
	key := termKey{kind: kind, text: text}
	for i, arg := range args {
		if i < len(key.args) {
			key.args[i] = arg.ID
		} else {
			key.text += "\x00" + strconv.Itoa(int(arg.ID))
		}
	}
	t := s.terms[key]
	if t == nil {
		t = &Term{Kind: kind, Text: text, Args: slices.Clone(args), ID: uint32(len(s.terms) + 1)}
		s.terms[key] = t
	}
	return t
}

// Fresh returns a term that equals no other.
func (s *Space) Fresh(kind Kind, args ...*Term) *Term {
	return s.Term(kind, "#"+strconv.Itoa(len(s.terms)), args...)
}

// Int returns a whole number.
func (s *Space) Int(n int) *Term { return s.Term(Number, strconv.Itoa(n)) }

// Literal reports whether the term's value is known.
func (t *Term) Literal() bool { return t.Kind <= Absent }

// Fixed reports whether the term depends on no input and no stored state.
func (t *Term) Fixed() bool {
	return t.Kind <= Symbol || t.Kind == Field && t.Args[0].Kind == Constant
}

// Walk visits the term and its parts, each once, and enters those for which visit returns true.
func (t *Term) Walk(seen map[*Term]bool, visit func(*Term) bool) {
	if !seen[t] {
		if seen[t] = true; visit == nil || visit(t) {
			for _, arg := range t.Args {
				arg.Walk(seen, visit)
			}
		}
	}
}

// Has reports whether the term or any part of it matches.
func (t *Term) Has(match func(*Term) bool) bool {
	found := false
	t.Walk(map[*Term]bool{}, func(part *Term) bool {
		found = found || match(part)
		return !found
	})
	return found
}

// String spells the term, to a small depth, for people who debug.
func (t *Term) String() string { return t.spell(6) }

func (t *Term) spell(depth int) string {
	names := map[Kind]string{Null: "null", Absent: "absent", Either: "either", Element: "element", Wrapped: "wrapped", Again: "again",
		Equal: "equal", Less: "less", Fails: "fails", Raises: "raises", Chance: "chance", Unknown: "unknown"}
	if len(t.Args) == 0 || depth == 0 {
		return names[t.Kind] + t.Text
	}
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = arg.spell(depth - 1)
	}
	if t.Kind == Field {
		return args[0] + "." + t.Text
	}
	return names[t.Kind] + t.Text + "(" + strings.Join(args, ", ") + ")"
}
