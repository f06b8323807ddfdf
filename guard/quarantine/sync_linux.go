package quarantine

import (
	"os"

	"golang.org/x/sys/unix"
)

// syncFileSystem is one wait for the disk, in place of one for each of many files.
func syncFileSystem(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return unix.Syncfs(int(folder.Fd()))
}
