//go:build linux && (amd64 || arm64)

// Package confine takes from this process all that an emulator does not need.
//
// It works in two steps. Landlock binds only the thread that asks for it, on all but the newest
// kernels, and a Go process has several. So Restart binds one thread and has it replace the process,
// after which every thread descends from that one. The new process then calls Seal.
package confine

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxMemory bounds the memory that the process can write to. Stacks count in full, though little of them is used.
const maxMemory = 1 << 30

// lastDescriptor is the socket, which follows the three standard streams.
const lastDescriptor = 3

var limits = map[int]uint64{
	unix.RLIMIT_DATA:   maxMemory,
	unix.RLIMIT_FSIZE:  64 << 20, // for a file in memory that was made before Seal
	unix.RLIMIT_NOFILE: 32,
	unix.RLIMIT_CORE:   0,
}

// Restart runs this program again in the same process, with other arguments and with no
// environment but env. It can then read only the system's libraries and the given files and
// folders, if the kernel has Landlock. Restart returns only if it fails.
func Restart(args, env, readable []string) error {
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("giving up privileges: %w", err)
	}
	// This too belongs to a thread. It ends a hung game whose agent is killed.
	if err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0); err != nil {
		return fmt.Errorf("tying this process to its parent: %w", err)
	}
	if err := dropDescriptors(); err != nil {
		return fmt.Errorf("closing descriptors: %w", err)
	}
	if err := restrictFiles(readable); err != nil {
		return fmt.Errorf("restricting files with Landlock: %w", err)
	}
	return fmt.Errorf("starting again: %w", syscall.Exec(self, args, env))
}

// dropDescriptors keeps from the next program what a shell or a supervisor left open in this one's parent.
func dropDescriptors() error {
	open, err := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		if descriptor, _ := strconv.Atoi(entry.Name()); descriptor > lastDescriptor {
			unix.CloseOnExec(descriptor)
		}
	}
	return err
}

// Seal limits resources, and leaves all threads only the system calls that computing needs.
func Seal() error {
	for resource, most := range limits {
		var limit unix.Rlimit
		if err := unix.Getrlimit(resource, &limit); err != nil {
			return fmt.Errorf("reading resource limit %d: %w", resource, err)
		}
		most = min(most, limit.Max)
		if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: most, Max: most}); err != nil {
			return fmt.Errorf("setting resource limit %d: %w", resource, err)
		}
	}
	if err := restrictCalls(); err != nil {
		return fmt.Errorf("restricting system calls with seccomp: %w", err)
	}
	return nil
}
