//go:build !unix

package evidence

import "os/exec"

func inOwnGroup(*exec.Cmd) {}
