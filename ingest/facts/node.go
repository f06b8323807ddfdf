package facts

import "iter"

// Op is the form of a Node. The comments give Text, Type and Kids, in order. A part in brackets
// is always there as a kid, and is Nothing when the source has none.
type Op uint8

// Statements. An expression stands as a statement without a wrapper.
const (
	Nothing      Op = iota
	Block           // statements
	Declare         // Text name, Type (nil if inferred); [initial value]
	If              // condition, then, [else]
	Loop            // [condition], body, [update]; a for statement is a Block of its start and a Loop
	DoLoop          // condition, body
	ForEach         // Declare, collection, body
	Switch          // subject, Cases; also an expression, whose value comes by Yield
	Case            // Text ":" if it falls through, else "->"; List of labels (a Nothing for default, Declares for a pattern), [guard], Block
	Try             // Block of resources, body, [finally], Catches
	Catch           // Declare, body
	Return          // [value]
	Throw           // [value]
	Break           // Text label
	Continue        // Text label
	Yield           // value
	Labeled         // Text label; statement
	Synchronized    // lock, body
	With            // Python's with: context value, [Declare], body
	Assert          // condition, [message]
	Unparsed        // Text source; what the parser or the front end could not read
)

// Expressions. Parentheses are dropped.
const (
	Name           Op = Unparsed + 1 + iota // Text
	This                                    // Type, if qualified
	Super                                   //
	Select                                  // Text member; object, type or package
	Call                                    // Text method, or "this" or "super" in a constructor; Type "<>" holds written type arguments; [receiver], arguments
	New                                     // Type; [ClassBody], arguments
	ClassBody                               // Lambdas named for its methods, Declares for its fields, Blocks
	Lambda                                  // List of Declares, Block; an expression body is a Block of one Return
	MethodRef                               // Text method or "new"; receiver or TypeName
	TypeName                                // Type
	ClassLiteral                            // Type
	String                                  // Text, with escapes decoded
	Char                                    // Text
	Number                                  // Text as written
	Bool                                    // Text "true" or "false"
	Null                                    //
	List                                    // an array's elements, or another plain sequence; Type if written
	NewArray                                // Type; sizes
	Index                                   // array, index
	Unary                                   // Text operator, "x++" and "x--" for postfix; operand
	Binary                                  // Text operator in Java's spelling; left, right
	Assign                                  // Text operator; target, value
	Conditional                             // condition, then, else
	Cast                                    // Type; value. Python's await is one with Text "await" and no Type
	InstanceOf                              // Type; value, Declares
	Named                                   // Text name; value: an annotation's or a keyword argument
	AnnotationNode                          // Type; Named arguments
)

// Node is a statement or an expression in a language-neutral tree whose structure is the flow of control.
type Node struct {
	Op Op
	// ID numbers the nodes of one tree from 1, parents first.
	ID int
	// Line is where the node starts; for a Call, Select or MethodRef, where its name stands.
	Line int
	Text string
	Type *TypeRef
	Kids []*Node
}

// Args returns the arguments of a Call or New.
func (n *Node) Args() []*Node { return n.Kids[1:] }

// All yields the node and everything below it, parents first. The node may be nil.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n != nil {
			n.walk(yield)
		}
	}
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, kid := range n.Kids {
		if !kid.walk(yield) {
			return false
		}
	}
	return true
}

// Dotted returns a chain of names as it was written, or "" if the node is anything else.
func (n *Node) Dotted() string {
	switch n.Op {
	case Name:
		return n.Text
	case Select:
		if left := n.Kids[0].Dotted(); left != "" {
			return left + "." + n.Text
		}
	}
	return ""
}
