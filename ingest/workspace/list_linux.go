package workspace

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// openFolders holds the folder that was read last and those above it, so that the system need not follow a whole path to open the next.
type openFolders []openFolder

type openFolder struct {
	dir string
	fd  int
}

// open returns a descriptor that lasts until the next call.
func (o *openFolders) open(root, dir string) (int, error) {
	slash := strings.LastIndexByte(dir, '/')
	for len(*o) > 0 && (*o)[len(*o)-1].dir != dir[:max(0, slash)] {
		o.closeLast()
	}
	from, name := unix.AT_FDCWD, ""
	if len(*o) > 0 && dir != "" {
		from, name = (*o)[len(*o)-1].fd, dir[slash+1:]
	} else {
		name = root + "/" + dir
	}
	fd, err := unix.Openat(from, name, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err == nil {
		*o = append(*o, openFolder{dir, fd})
	}
	return fd, err
}

func (o *openFolders) closeLast() {
	_ = unix.Close((*o)[len(*o)-1].fd)
	*o = (*o)[:len(*o)-1]
}

func (o *openFolders) close() {
	for len(*o) > 0 {
		o.closeLast()
	}
}

// read appends a folder's files and links to files, and names its folders. This is most of
// what a check costs, so a folder whose stamp has not changed is not read again: only its files'
// stamps are.
func (o *openFolders) read(root, dir string, cache *statCache, files []diskFile) (_ []diskFile, dirs []string, err error) {
	fd, err := o.open(root, dir)
	if err != nil {
		return nil, nil, err
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return nil, nil, err
	}
	names, known := cache.folder(dir, unixStamp(&stat))
	if !known {
		if names, err = readNames(root + "/" + dir); err != nil {
			return nil, nil, err
		}
		if stampsFolders(fd) {
			cache.learnFolder(dir, unixStamp(&stat), names)
		}
	}
	for name := range strings.SplitSeq(names, "/") {
		if name == "" {
			continue
		} else if name[0] == 'd' {
			dirs = append(dirs, join(dir, name[1:]))
			continue
		}
		if err := unix.Fstatat(fd, name[1:], &stat, unix.AT_SYMLINK_NOFOLLOW); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		mode := fs.FileMode(stat.Mode).Perm()
		if kind := stat.Mode & unix.S_IFMT; kind == unix.S_IFLNK {
			mode |= fs.ModeSymlink
		} else if kind != unix.S_IFREG {
			continue
		}
		files = append(files, diskFile{entry: entry{path: join(dir, name[1:]), mode: gitMode(mode)}, stamp: unixStamp(&stat)})
	}
	return files, dirs, nil
}

// readNames returns a folder's names, each after a slash and "d" for a folder or else "f".
func readNames(abs string) (string, error) {
	children, err := os.ReadDir(abs)
	var names strings.Builder
	for _, child := range children {
		kind := "/f"
		if child.IsDir() {
			kind = "/d"
		}
		names.WriteString(kind + child.Name())
	}
	return names.String(), err
}

// stampsFolders reports a file system known to stamp a folder whenever its names change.
// Network and shared-folder mounts may not.
func stampsFolders(fd int) bool {
	var system unix.Statfs_t
	if unix.Fstatfs(fd, &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}

func unixStamp(stat *unix.Stat_t) stamp {
	return stamp{size: stat.Size, modified: stat.Mtim.Nano(), changed: stat.Ctim.Nano(), inode: int64(stat.Ino)}
}

const noFollow = unix.O_NOFOLLOW | unix.O_NONBLOCK
