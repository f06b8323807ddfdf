package workspace

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// readFolder appends a folder's files and links to files, and names its folders. This is most of
// what a check costs, so a folder whose stamp has not changed is not read again: only its files'
// stamps are.
func readFolder(abs, dir string, cache *statCache, files []diskFile) (_ []diskFile, dirs []string, err error) {
	fd, err := unix.Open(abs, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return nil, nil, err
	}
	names, known := cache.folder(dir, unixStamp(&stat))
	if !known {
		if names, err = readNames(abs); err != nil {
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
