package workspace

import (
	"encoding/binary"
	"slices"
	"strings"
	"time"
)

// settleTime is how old a file's last change must be for its stamp to be trusted. A younger one
// could be written again within one tick of the file system's clock, which on FAT is 2 seconds.
var settleTime = 2500 * time.Millisecond

// A stamp differs once a file is written. No program can set its time of change.
type stamp struct{ size, modified, changed, inode int64 }

const stampSize = 32

func (s stamp) append(to []byte) []byte {
	for _, n := range [...]int64{s.size, s.modified, s.changed, s.inode} {
		to = binary.LittleEndian.AppendUint64(to, uint64(n))
	}
	return to
}

// records are in the order in which they were last asked for, which is nearly always the order of
// the next time. Each is a path, a NUL, a stamp, a value and a NUL. An empty value says nothing.
type records struct {
	all, rest string
	// byPath is made once a path comes out of turn. It holds the records from that path's on.
	byPath map[string]string
	// found counts the bytes of the records that held.
	found int
}

func cutRecord(text string) (path, stamp, value, rest string) {
	path, text, _ = strings.Cut(text, "\x00")
	value, rest, _ = strings.Cut(text[stampSize:], "\x00")
	return path, text[:stampSize], value, rest
}

func appendRecord(to []byte, path string, s stamp, value string) []byte {
	return append(append(s.append(append(append(to, path...), 0)), value...), 0)
}

// get returns a path's value, if it was recorded with that stamp.
func (r *records) get(path string, now stamp) string {
	text := r.rest
	if len(text) <= len(path) || text[len(path)] != 0 || text[:len(path)] != path {
		if text = r.index()[path]; text == "" {
			return ""
		}
	}
	var buffer [stampSize]byte
	_, was, value, rest := cutRecord(text)
	if r.rest = rest; was != string(now.append(buffer[:0])) {
		return ""
	}
	r.found += len(text) - len(rest)
	return value
}

func (r *records) index() map[string]string {
	if r.byPath == nil {
		r.byPath = make(map[string]string, len(r.all)/160)
		for text := r.all; text != ""; {
			path, _, _, rest := cutRecord(text)
			r.byPath[path], text = text, rest
		}
	}
	return r.byPath
}

// A statCache remembers folders' names and files' ids by their stamps. It is stored as the size of
// the folders' records, those records, and the files'.
type statCache struct {
	file           string
	folders, files records
	// listed holds the folders to keep.
	listed  []listedFolder
	settled int64
	// learnt is set by a file or folder that will be found next time.
	learnt bool
}

type listedFolder struct {
	dir, names string
	stamp      stamp
}

// openStatCache must be called before the files are listed.
func openStatCache(root, name string) *statCache {
	c := &statCache{file: cacheFile(root, name), settled: time.Now().Add(-settleTime).UnixNano()}
	if data := readCache(c.file); data != "" {
		size := binary.LittleEndian.Uint64([]byte(data[:8]))
		folders, files := data[8:][:size], data[8:][size:]
		c.folders, c.files = records{all: folders, rest: folders}, records{all: files, rest: files}
	}
	return c
}

// fill sets a file's ids if they are known.
func (c *statCache) fill(f *diskFile) bool {
	ids := c.files.get(f.path, f.stamp)
	if ids == "" {
		c.learnt = c.learnt || f.stamp.changed < c.settled
		return false
	}
	f.hash, f.lfHash = ids[:len(emptyTree)], ids[len(emptyTree):]
	return true
}

// folder returns a folder's names if they are known.
func (c *statCache) folder(dir string, now stamp) (string, bool) {
	names := c.folders.get(dir, now)
	if names != "" {
		c.listed = append(c.listed, listedFolder{dir, names, now})
	}
	return names, names != ""
}

func (c *statCache) learnFolder(dir string, now stamp, names string) {
	if now.changed >= c.settled {
		names = ""
	}
	c.listed, c.learnt = append(c.listed, listedFolder{dir, names, now}), c.learnt || names != ""
}

func (c *statCache) save(files []diskFile) {
	if !c.learnt && c.files.found >= len(c.files.all)/2 {
		return
	}
	data := make([]byte, 8, len(c.folders.all)+8)
	for _, f := range c.listed {
		data = appendRecord(data, f.dir, f.stamp, f.names)
	}
	binary.LittleEndian.PutUint64(data, uint64(len(data)-8))
	data = slices.Grow(data, len(files)*192)
	for _, f := range files {
		if f.stamp.changed >= c.settled {
			f.hash, f.lfHash = "", ""
		}
		if f.mode != modeSubmodule {
			data = appendRecord(data, f.path, f.stamp, f.hash+f.lfHash)
		}
	}
	writeCache(c.file, data)
}
