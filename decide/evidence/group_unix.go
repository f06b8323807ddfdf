//go:build unix

package evidence

import (
	"os/exec"
	"syscall"
)

// inOwnGroup makes the time limit end the JVMs that a build forks too.
func inOwnGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
