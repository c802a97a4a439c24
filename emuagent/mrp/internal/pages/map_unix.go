//go:build unix

package pages

import "golang.org/x/sys/unix"

func mapPages(size int) []byte {
	bytes, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil
	}
	refuseHugePages(bytes)
	return bytes
}

// unmapPages can fail only for what was not mapped.
func unmapPages(bytes []byte) { _ = unix.Munmap(bytes) }
