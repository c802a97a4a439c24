package autoscale

import (
	"os"
	"os/exec"
)

func detach(*exec.Cmd) {}

// terminate has no gentler way. A node's agents still move their games once it is gone.
func terminate(process *os.Process) error { return process.Kill() }

func exists(pid int) bool {
	process, err := os.FindProcess(pid)
	return err == nil && process.Release() == nil
}
