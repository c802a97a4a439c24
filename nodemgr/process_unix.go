//go:build unix

package nodemgr

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives an agent a process group, which its children join, and which a terminal's Ctrl-C does not reach.
func isolate(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	wakeWhenOrphaned(command.SysProcAttr)
}

func killTree(agent *os.Process) { _ = syscall.Kill(-agent.Pid, syscall.SIGKILL) }
