//go:build !linux

package workspace

import (
	"io/fs"
	"os"
)

// openFolders keeps none open here.
type openFolders struct{}

func (*openFolders) close() {}

// read appends a folder's files and links to files, and names its folders.
func (*openFolders) read(root, dir string, _ *statCache, files []diskFile) (_ []diskFile, dirs []string, err error) {
	folder, err := os.Open(root + "/" + dir)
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
