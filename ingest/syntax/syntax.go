// Package syntax parses with tree-sitter and copies the tree into one array in a single C call,
// which is about twice as fast as walking it node by node from Go.
package syntax

// #include <stdlib.h>
// #include "arena.h"
// #include "flatten.h"
import "C"

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
)

// Limits past which a file is refused.
const (
	MaxDepth = 4000
	MaxTime  = 20 * time.Second
)

// Grammar parses one language. It is safe for concurrent use.
type Grammar struct {
	language unsafe.Pointer
	kinds    []string
	fields   []string
	dropped  []bool
}

// arenaSize is enough to parse some 100 kB of source. What does not fit is allocated as usual.
const arenaSize = 4 << 20

var (
	arenas       = sync.Pool{New: func() any { return new([arenaSize]byte) }}
	installArena = sync.OnceFunc(func() { C.arena_install() })
)

// NewGrammar prepares a language. Nodes of the dropped kinds, such as comments and punctuation,
// are left out of its trees.
func NewGrammar(language *sitter.Language, dropped ...string) *Grammar {
	installArena()
	// The binding's Language holds nothing but the C pointer.
	g := &Grammar{language: *(*unsafe.Pointer)(unsafe.Pointer(language)), dropped: make([]bool, math.MaxUint16+1)}
	for symbol := range language.SymbolCount() {
		kind := language.SymbolName(sitter.Symbol(symbol))
		g.kinds = append(g.kinds, kind)
		g.dropped[symbol] = slices.Contains(dropped, kind)
	}
	for id := range C.ts_language_field_count(g.language) + 1 {
		g.fields = append(g.fields, C.GoString(C.ts_language_field_name_for_id(g.language, C.uint16_t(id))))
	}
	return g
}

// Parse reads UTF-8 text. Syntax errors are nodes of the tree, not errors.
func (g *Grammar) Parse(text string) (*Tree, error) {
	arena := arenas.Get().(*[arenaSize]byte)
	defer arenas.Put(arena)
	flat := C.flatten_source(g.language, (*C.char)(unsafe.Pointer(unsafe.StringData(text))), C.uint32_t(len(text)),
		(*C.bool)(unsafe.Pointer(&g.dropped[0])), MaxDepth, C.uint64_t(MaxTime.Microseconds()), unsafe.Pointer(arena), arenaSize)
	defer C.free(unsafe.Pointer(flat.nodes))
	switch {
	case bool(flat.too_slow):
		return nil, fmt.Errorf("parsing takes over %s", MaxTime)
	case bool(flat.too_deep):
		return nil, fmt.Errorf("the code nests over %d levels deep", MaxDepth)
	}
	nodes := slices.Clone(unsafe.Slice((*flatNode)(unsafe.Pointer(flat.nodes)), flat.count))
	return &Tree{grammar: g, text: text, nodes: nodes, broken: bool(flat.broken)}, nil
}
