package procmeter

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/tilecast/tilecast/internal/testenv"
)

func TestAGrandchildsWorkCounts(t *testing.T) {
	// The outer shell only waits, and the inner one spins until its parent is gone.
	shell := exec.Command("sh", "-c", `sh -c 'while kill -0 $PPID; do :; done'; exit`)
	testenv.Must(t, shell.Start())
	defer func() { _, _ = shell.Process.Signal(syscall.SIGKILL), shell.Wait() }()

	var meter Meter
	testenv.Eventually(t, func() error {
		cores, memory, ok := meter.Read(shell.Process.Pid)
		all, _, _ := readTree(shell.Process.Pid)
		process, _ := procfs.NewProc(shell.Process.Pid)
		own, _ := process.Stat()
		if ok && cores > 0 && memory > uint64(own.ResidentMemory()) && all > tick*time.Duration(own.UTime+own.STime) {
			return nil
		}
		return fmt.Errorf("%v cores and %d bytes (%v), of which the shell's own are %+v", cores, memory, ok, own)
	})
	if children := scanChildren()(os.Getpid()); !slices.Equal(children, []int{shell.Process.Pid}) {
		t.Errorf("a scan finds the children %v, want %d", children, shell.Process.Pid)
	}
	if _, _, ok := meter.Read(0); ok {
		t.Error("there is a reading for no process")
	}
}
