package workspace

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"bizguard/internal/home"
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

// A statCache remembers files' ids by their stamps. Each record is a path, a NUL, a stamp, one or
// two ids and a NUL; a checksum ends the file. A cache that is damaged or cannot be written only
// costs time.
type statCache struct {
	file    string
	records map[string]string
	settled int64
	// hits counts the files found, and learnt is set by one that will be found next time.
	hits   int
	learnt bool
}

// openStatCache must be called before the files are listed.
func openStatCache(root, name string) *statCache {
	c := &statCache{settled: time.Now().Add(-settleTime).UnixNano()}
	dir, err := home.Cache()
	if err != nil {
		return c
	}
	c.file = filepath.Join(dir, "stat", home.Slug(root)+"."+name+".v1")
	data, _ := os.ReadFile(c.file)
	end := len(data) - 8
	if end < 0 || xxhash.Sum64(data[:end]) != binary.LittleEndian.Uint64(data[end:]) {
		return c
	}
	c.records = make(map[string]string, end/128)
	for rest := string(data[:end]); rest != ""; {
		path, record, _ := strings.Cut(rest, "\x00")
		length := stampSize + strings.IndexByte(record[stampSize:], 0)
		c.records[path], rest = record[:length], record[length+1:]
	}
	return c
}

// fill sets a file's ids if they are known.
func (c *statCache) fill(f *diskFile) bool {
	var buffer [stampSize]byte
	record := c.records[f.path]
	if record == "" || record[:stampSize] != string(f.stamp.append(buffer[:0])) {
		c.learnt = c.learnt || f.stamp.changed < c.settled
		return false
	}
	f.hash, f.lfHash = record[stampSize:][:len(emptyTree)], record[stampSize+len(emptyTree):]
	c.hits++
	return true
}

func (c *statCache) save(files []diskFile) {
	if c.file == "" || !c.learnt && c.hits >= len(c.records)/2 {
		return
	}
	data := make([]byte, 0, len(files)*192)
	for _, f := range files {
		if f.stamp.changed < c.settled && f.mode != modeSubmodule {
			data = append(append(data, f.path...), 0)
			data = append(append(append(f.stamp.append(data), f.hash...), f.lfHash...), 0)
		}
	}
	data = binary.LittleEndian.AppendUint64(data, xxhash.Sum64(data))
	_ = os.MkdirAll(filepath.Dir(c.file), 0o700)
	temporary, err := os.CreateTemp(filepath.Dir(c.file), "new-")
	if err != nil {
		return
	}
	_, _ = temporary.Write(data)
	_ = temporary.Close()
	if os.Rename(temporary.Name(), c.file) != nil {
		_ = os.Remove(temporary.Name())
	}
}
