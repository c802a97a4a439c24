package nodemgr

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate keeps a console's Ctrl-C from an agent.
func isolate(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killTree leaves the agent's children to notice that their pipes have closed.
func killTree(agent *os.Process) { _ = agent.Kill() }
