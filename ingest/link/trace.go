package link

import "bizguard/internal/layers"

// What an answer can rest on. The index relinks whoever noted a key that an edit changes.
const (
	onFile       = layers.Apart + iota // anything in a file, by path
	onType                             // the headers of all types of a simple name, present or not
	onMember                           // the signatures of a class's members of one name
	onMembers                          // the signatures of all of a class's members
	onSubtypes                         // which types name a supertype of a simple name
	onAnnotation                       // which files use an annotation of a simple name
	onFormat                           // which files have a format
	onEdgesFrom
	onEdgesTo
	onEdgeType
	onNode
	onPorts
	onPortsIn
	onSources // which nodes have edges to a node, wherever in their files
	onLibrary // which libraries hold some letters
	onCode    // the code and lines of a Java class's members of one name, and all declarations of their file
)

// trace is what one answer rested on: keys, and other remembered answers.
type trace struct {
	keys  []layers.Key
	parts []*trace
	// addedTo and stamp save adding or visiting a trace twice.
	addedTo *trace
	stamp   int
}

func (p *Program) depend(space byte, name string) {
	key := layers.KeyOf(space, name)
	if keys := p.current.keys; len(keys) == 0 || keys[len(keys)-1] != key {
		p.current.keys = append(keys, key)
	}
}

// memo is a remembered answer. Using it again notes the same dependencies again.
type memo[T any] struct {
	value T
	trace *trace
}

// get computes the answer once. A computation that needs its own answer gets the zero value.
func (m *memo[T]) get(p *Program, compute func() T) T {
	if m.trace == nil {
		outer := p.current
		m.trace = &trace{}
		p.current = m.trace
		m.value = compute()
		p.current = outer
	}
	if m.trace.addedTo != p.current {
		m.trace.addedTo = p.current
		p.current.parts = append(p.current.parts, m.trace)
	}
	return m.value
}

func cell[K comparable, T any](table *map[K]*memo[T], key K) *memo[T] {
	m := (*table)[key]
	if m == nil {
		if *table == nil {
			*table = map[K]*memo[T]{}
		}
		m = &memo[T]{}
		(*table)[key] = m
	}
	return m
}

// Memo computes a value once for a Program and a key of the caller's own comparable type.
// The computation must not need its own result, or what it gives would depend on who asked first.
func Memo[T any](p *Program, key any, compute func() T) T {
	m, ok := p.memos[key].(*memo[T])
	if !ok {
		m = &memo[T]{}
		p.memos[key] = m
	}
	return m.get(p, compute)
}

// traced runs work and returns every key that it rested on.
func (p *Program) traced(work func()) []layers.Key {
	root := &trace{}
	p.current = root
	work()
	p.stamp++
	var keys []layers.Key
	for pending := []*trace{root}; len(pending) > 0; {
		t := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if t.stamp != p.stamp {
			t.stamp = p.stamp
			keys = append(keys, t.keys...)
			pending = append(pending, t.parts...)
		}
	}
	*root = trace{}
	return keys
}
