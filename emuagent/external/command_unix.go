//go:build unix

package external

import (
	"net"
	"os"
	"syscall"
)

// frameRoom lets a whole frame go in one write, as far as the system allows.
const frameRoom = 2 << 20

func socketPair() (ours net.Conn, theirs *os.File, err error) {
	// The lock keeps a process that starts meanwhile from inheriting either end.
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	_ = syscall.SetsockoptInt(pair[1], syscall.SOL_SOCKET, syscall.SO_SNDBUF, frameRoom) // Less room only costs time.
	file, theirs := os.NewFile(uintptr(pair[0]), "emulator"), os.NewFile(uintptr(pair[1]), "agent")
	defer file.Close()
	if ours, err = net.FileConn(file); err != nil {
		theirs.Close()
	}
	return ours, theirs, err
}

func killGroup(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // Most often the group is empty.
}
