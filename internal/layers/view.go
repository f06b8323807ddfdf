package layers

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/compress/s2"
)

// ErrDamaged says that stored bytes were not what was written.
var ErrDamaged = errors.New("the index is damaged")

// View is an unchanging stack of layers, oldest first. The zero View is empty.
// A damaged record reads as absent, so ask Err before trusting what was read.
type View struct{ layers []*layer }

// With returns the view with records, of distinct names, laid over it.
func (v View) With(records []Record) View {
	if len(records) == 0 {
		return v
	}
	return View{append(slices.Clip(v.layers), build(records))}
}

// Err reports damage met so far.
func (v View) Err() error {
	for _, l := range v.layers {
		if l.damaged.Load() {
			return ErrDamaged
		}
	}
	return nil
}

// Get returns a copy of a record's value.
func (v View) Get(name string) ([]byte, bool) {
	defer runtime.KeepAlive(v.layers)
	key := nameKey(name)
	for _, l := range slices.Backward(v.layers) {
		if i, ok := l.find(name, key); ok {
			value, err := s2.Decode(nil, l.packed(i))
			return value, err == nil
		}
	}
	return nil, false
}

// Find returns, sorted, the names of the records that were put with a key.
func (v View) Find(key Key) []string {
	defer runtime.KeepAlive(v.layers)
	var names []string
	for depth, l := range v.layers {
		for record := range l.posted(key) {
			if record >= byName {
				continue
			}
			if name := l.name(record); !v.hidden(name, depth) {
				names = append(names, strings.Clone(name))
			}
		}
	}
	slices.Sort(names)
	return names
}

// Names returns, sorted, the names that start with a prefix.
func (v View) Names(prefix string) []string {
	defer runtime.KeepAlive(v.layers)
	var names []string
	for depth, l := range v.layers {
		for i := l.seek(prefix); i < l.records && strings.HasPrefix(l.name(i), prefix); i++ {
			if name := l.name(i); !l.removes(i) && !v.hidden(name, depth) {
				names = append(names, strings.Clone(name))
			}
		}
	}
	slices.Sort(names)
	return names
}

func (l *layer) removes(record int) bool {
	at := headerSize + record*entrySize + 8
	return l.word(at) == l.word(at+entrySize)
}

func (v View) hidden(name string, depth int) bool {
	key := nameKey(name)
	for _, l := range v.layers[depth+1:] {
		if _, ok := l.find(name, key); ok {
			return true
		}
	}
	return false
}

// maxLayers bounds the cost of a read.
const maxLayers = 8

// compacted merges the newest layers once there are too many. It takes in an older layer only
// while that is not much larger than the rest, so each byte is rewritten a logarithmic number of times.
func (v View) compacted() View {
	if len(v.layers) <= maxLayers {
		return v
	}
	from, size := len(v.layers), 0
	for from > 0 && (from >= maxLayers || len(v.layers[from-1].data) <= 2*size) {
		from--
		size += len(v.layers[from].data)
	}
	var records []Record
	for depth := from; depth < len(v.layers); depth++ {
		l := v.layers[depth]
		keys := make([][]Key, l.records)
		for i := range l.postings {
			if key, record := l.posting(i); record < byName {
				keys[record] = append(keys[record], key)
			}
		}
		for i := range l.records {
			if name := l.name(i); !v.hidden(name, depth) && (from > 0 || !l.removes(i)) {
				records = append(records, Record{name, l.packed(i), keys[i]})
			}
		}
	}
	defer runtime.KeepAlive(v.layers)
	return View{v.layers[:from]}.With(records)
}
