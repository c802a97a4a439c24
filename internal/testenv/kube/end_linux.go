package kube

import (
	"os/exec"
	"syscall"
)

// endWithTest covers a test binary that times out, and runs no cleanup.
func endWithTest(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
