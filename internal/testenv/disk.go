package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// Disk is a small file system of its own, which a test can really fill.
type Disk struct {
	Path string
	t    testing.TB
}

// NewDisk mounts one until the test ends. The test must be Isolated.
func NewDisk(t testing.TB, megabytes int) Disk {
	t.Helper()
	d := Disk{t.TempDir(), t}
	d.run("mount", "-t", "tmpfs", "-o", fmt.Sprintf("size=%dm", megabytes), "tmpfs")
	t.Cleanup(func() { d.run("umount", "--lazy") })
	return d
}

func (d Disk) run(program string, args ...string) {
	d.t.Helper()
	if output, err := exec.Command(Tool(d.t, program), append(args, d.Path)...).CombinedOutput(); err != nil {
		d.t.Fatalf("%s: %v: %s", program, err, output)
	}
}

// Fill takes all the room that is left, until free is called.
func (d Disk) Fill() (free func()) {
	d.t.Helper()
	file, err := os.Create(filepath.Join(d.Path, "filler"))
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
	_ = file.Close()
	if !errors.Is(err, syscall.ENOSPC) {
		d.t.Fatal(err)
	}
	return func() { _ = os.Remove(file.Name()) }
}
