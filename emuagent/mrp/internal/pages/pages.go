// Package pages gives zeroed memory from outside Go's heap, where the system allows.
//
// It takes room only where it is written, which is a small part of a guest's memory, and it does
// not raise the size at which Go next collects garbage.
package pages

// Memory must be freed, once, and not be used after that.
type Memory struct {
	Bytes  []byte
	mapped bool
}

// Allocate returns size bytes.
func Allocate(size int) Memory {
	if bytes := mapPages(size); bytes != nil {
		return Memory{bytes, true}
	}
	return Memory{Bytes: make([]byte, size)}
}

// Free gives the memory back.
func (m Memory) Free() {
	if m.mapped {
		unmapPages(m.Bytes)
	}
}
