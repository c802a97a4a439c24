//go:build unix

package translate

import "golang.org/x/sys/unix"

// memory is zeroed bytes. Those of the system take room only where they are written, which is a
// small part of a guest's, and do not raise the size at which Go next collects garbage.
type memory struct {
	bytes  []byte
	mapped bool
}

func allocate(size int) memory {
	bytes, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return memory{bytes: make([]byte, size)}
	}
	refuseHugePages(bytes)
	return memory{bytes, true}
}

func (m memory) free() {
	if m.mapped {
		_ = unix.Munmap(m.bytes) // It fails only for what was not mapped.
	}
}
