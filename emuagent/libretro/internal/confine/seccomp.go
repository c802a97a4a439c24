//go:build linux && (amd64 || arm64)

package confine

import (
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// harmless calls are those of the Go runtime and the C library that reach nothing outside the
// process but the descriptors that it holds.
var harmless = []uint32{
	unix.SYS_FUTEX, unix.SYS_READ, unix.SYS_WRITE, unix.SYS_READV, unix.SYS_WRITEV, unix.SYS_PREAD64,
	unix.SYS_RECVFROM, unix.SYS_LSEEK, unix.SYS_CLOSE, unix.SYS_SHUTDOWN, unix.SYS_GETDENTS64,
	unix.SYS_FSTAT, unix.SYS_NEWFSTATAT, unix.SYS_STATX, unix.SYS_FACCESSAT, unix.SYS_GETCWD,
	unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL, unix.SYS_EPOLL_PWAIT, unix.SYS_EVENTFD2, unix.SYS_PPOLL,
	unix.SYS_MUNMAP, unix.SYS_MREMAP, unix.SYS_MPROTECT, unix.SYS_MSYNC, unix.SYS_BRK,
	unix.SYS_CLOCK_GETTIME, unix.SYS_CLOCK_GETRES, unix.SYS_GETTIMEOFDAY, unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP,
	unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SIGALTSTACK, unix.SYS_RESTART_SYSCALL,
	unix.SYS_SCHED_YIELD, unix.SYS_SCHED_GETAFFINITY, unix.SYS_SET_ROBUST_LIST, unix.SYS_RSEQ,
	unix.SYS_GETPID, unix.SYS_GETTID, unix.SYS_GETRANDOM, unix.SYS_EXIT, unix.SYS_EXIT_GROUP,
}

// The verdicts on a call. The C library tries an older call in place of one that is missing.
const (
	allow   = unix.SECCOMP_RET_ALLOW
	forbid  = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	missing = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
)

// The places in struct seccomp_data. Only the low half of an argument is read, which is all that these calls use.
const numberOffset, architectureOffset, argumentsOffset = 0, 4, 16

// filter is assembled by hand, since go-seccomp-bpf would be looser: it does not notice a thread that was left unbound,
// and after an argument fails its test, it takes that argument for the number of the call.
func filter() []unix.SockFilter {
	architecture := uint32(unix.AUDIT_ARCH_X86_64)
	if runtime.GOARCH == "arm64" {
		architecture = unix.AUDIT_ARCH_AARCH64
	}
	program := []unix.SockFilter{
		load(architectureOffset), skip(unix.BPF_JEQ, architecture, 1, 0), verdict(forbid),
		load(numberOffset),
	}
	for _, call := range harmless {
		program = append(program, skip(unix.BPF_JEQ, call, 0, 1), verdict(allow))
	}
	const writing = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC
	return slices.Concat(program,
		byArgument(unix.SYS_OPENAT, 2, unix.BPF_JSET, writing, forbid, allow),
		byArgument(unix.SYS_CLONE, 0, unix.BPF_JSET, unix.CLONE_THREAD, allow, forbid),
		byArgument(unix.SYS_TGKILL, 0, unix.BPF_JEQ, uint32(os.Getpid()), allow, forbid),
		// The limit on memory would not count these.
		byArgument(unix.SYS_MMAP, 3, unix.BPF_JSET, unix.MAP_SHARED|unix.MAP_GROWSDOWN, forbid, allow),
		// Later commands have signals sent to other processes, and later advice is root's.
		byArgument(unix.SYS_FCNTL, 1, unix.BPF_JGT, unix.F_SETFL, forbid, allow),
		byArgument(unix.SYS_MADVISE, 2, unix.BPF_JGE, unix.MADV_HWPOISON, forbid, allow),
		[]unix.SockFilter{verdict(missing)},
	)
}

func byArgument(call, argument uint32, test uint16, value, ifTrue, ifFalse uint32) []unix.SockFilter {
	return []unix.SockFilter{
		skip(unix.BPF_JEQ, call, 0, 4),
		load(argumentsOffset + 8*argument), skip(test, value, 0, 1), verdict(ifTrue), verdict(ifFalse),
	}
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

// skip compares what was loaded with value, and jumps over so many instructions.
func skip(test uint16, value uint32, ifTrue, ifFalse uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_K | test, K: value, Jt: ifTrue, Jf: ifFalse}
}

func verdict(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

func restrictCalls() error {
	instructions := filter()
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	// Without the last flag, a filter slows the process down on kernels before 5.16.
	const flags = unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	switch {
	case errno != 0:
		return errno
	case thread != 0:
		return unix.ESRCH // which could not be bound
	}
	return nil
}
