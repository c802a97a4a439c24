//go:build unix

package autoscale

import (
	"os"
	"os/exec"
	"syscall"
)

// detach keeps a terminal's Ctrl-C from the node, which would take ours for a second signal and not drain.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func terminate(process *os.Process) error { return process.Signal(syscall.SIGTERM) }

func exists(pid int) bool { return syscall.Kill(pid, 0) == nil }
