//go:build !linux

package workspace

import (
	"io/fs"
	"os"
)

// readFolder appends a folder's files and links to files, and names its folders.
func readFolder(abs, dir string, _ *statCache, files []diskFile) (_ []diskFile, dirs []string, err error) {
	folder, err := os.Open(abs)
	if err != nil {
		return nil, nil, err
	}
	defer folder.Close()
	infos, err := folder.Readdir(-1)
	for _, info := range infos {
		path, mode := join(dir, info.Name()), info.Mode()
		if mode.IsDir() {
			dirs = append(dirs, path)
		} else if mode.IsRegular() || mode&fs.ModeSymlink != 0 {
			files = append(files, diskFile{entry: entry{path: path, mode: gitMode(mode)}, stamp: stampOf(info)})
		}
	}
	return files, dirs, err
}
