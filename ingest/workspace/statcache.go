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

// A statCache remembers files' ids and folders' names by their stamps. Each record is a path, a
// NUL, a stamp, the value and a NUL. A folder's path ends in a slash.
type statCache struct {
	file string
	// folders holds the records of folders to keep.
	folders []byte
	records map[string]string
	settled int64
	// hits counts the files found, and learnt is set by one that will be found next time.
	hits   int
	learnt bool
}

// openStatCache must be called before the files are listed.
func openStatCache(root, name string) *statCache {
	c := &statCache{settled: time.Now().Add(-settleTime).UnixNano()}
	c.file = cacheFile(root, name)
	data := readCache(c.file)
	c.records = make(map[string]string, len(data)/128)
	for rest := data; rest != ""; {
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

// folder returns a folder's names if they are known.
func (c *statCache) folder(dir string, now stamp) (string, bool) {
	var buffer [stampSize]byte
	record := c.records[dir+"/"]
	if record == "" || record[:stampSize] != string(now.append(buffer[:0])) {
		return "", false
	}
	c.hits++
	c.folders = appendRecord(c.folders, dir+"/", now, record[stampSize:])
	return record[stampSize:], true
}

func (c *statCache) learnFolder(dir string, now stamp, names string) {
	if now.changed < c.settled {
		c.folders, c.learnt = appendRecord(c.folders, dir+"/", now, names), true
	}
}

func appendRecord(to []byte, path string, s stamp, value string) []byte {
	return append(append(s.append(append(append(to, path...), 0)), value...), 0)
}

func (c *statCache) save(files []diskFile) {
	if !c.learnt && c.hits >= len(c.records)/2 {
		return
	}
	data := slices.Grow(c.folders, len(files)*192)
	for _, f := range files {
		if f.stamp.changed < c.settled && f.mode != modeSubmodule {
			data = appendRecord(data, f.path, f.stamp, f.hash+f.lfHash)
		}
	}
	writeCache(c.file, data)
}
