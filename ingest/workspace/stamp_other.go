//go:build !linux && !darwin

package workspace

import "io/fs"

const noFollow = 0

func stampOf(info fs.FileInfo) stamp {
	modified := info.ModTime().UnixNano()
	return stamp{size: info.Size(), modified: modified, changed: modified}
}
