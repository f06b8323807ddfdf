package workspace

import (
	"io/fs"
	"syscall"
)

const noFollow = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

func stampOf(info fs.FileInfo) stamp {
	stat := info.Sys().(*syscall.Stat_t)
	return stamp{size: info.Size(), modified: info.ModTime().UnixNano(), changed: stat.Ctimespec.Nano(), inode: int64(stat.Ino)}
}
