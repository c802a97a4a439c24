package gamepack

import (
	"errors"

	"golang.org/x/sys/unix"
)

// IsBeingWritten reports whether a program on this machine has the file open for writing.
// Linux tells that only to the file's owner and to root, by refusing a lease.
func (Host) IsBeingWritten(name string) bool {
	file, err := unix.Open(name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(file)
	// A network file system refuses leases for reasons of its own.
	var system unix.Statfs_t
	if unix.Fstatfs(file, &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return false
	}
	_, err = unix.FcntlInt(uintptr(file), unix.F_SETLEASE, unix.F_RDLCK)
	return errors.Is(err, unix.EAGAIN)
}
