//go:build !linux

package quarantine

import "errors"

func syncFileSystem(string) error { return errors.ErrUnsupported }
