// Package guest gives the host checked access to a game's memory.
//
// The rules are the CPU's: a read outside memory gives zero, a write near address zero is
// dropped, and a write past the end is a fault.
package guest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
)

// WritableFrom is the lowest address at which a write takes effect.
const WritableFrom = 0x10000

// Memory is a flat address space that starts at zero.
type Memory struct {
	Bytes []byte
	// Fault is the first write past the end. It stays set, so that a host call checks only once.
	Fault error
	// Writing, if set, is told of each range that is about to be written.
	Writing func(address, n uint32)
}

// From returns everything from address on, for reading.
func (m *Memory) From(address uint32) []byte {
	if uint64(address) >= uint64(len(m.Bytes)) {
		return nil
	}
	return m.Bytes[address:]
}

// Readable returns as many of the n bytes at address as lie inside memory.
func (m *Memory) Readable(address, n uint32) []byte {
	rest := m.From(address)
	return rest[:min(uint64(n), uint64(len(rest)))]
}

// Writable returns the n bytes at address, or nil if they must not be written.
func (m *Memory) Writable(address, n uint32) []byte {
	if n == 0 {
		return nil
	}
	if uint64(address)+uint64(n) > uint64(len(m.Bytes)) {
		if m.Fault == nil {
			m.Fault = fmt.Errorf("a write of %d bytes at %#x is outside memory", n, address)
		}
		return nil
	}
	if address < WritableFrom {
		return nil
	}
	m.announce(address, n)
	return m.Bytes[address : address+n]
}

// Write copies data to address.
func (m *Memory) Write(address uint32, data []byte) {
	copy(m.Writable(address, uint32(len(data))), data)
}

// Replace puts data anywhere inside memory. It leaves alone the pages that would not change, so
// that those which were never used take no room.
func (m *Memory) Replace(address uint32, data []byte) {
	const pageSize = 4096
	for page := range slices.Chunk(data, pageSize) {
		if old := m.Bytes[address:][:len(page)]; !bytes.Equal(old, page) {
			m.announce(address, uint32(len(page)))
			copy(old, page)
		}
		address += pageSize
	}
}

// Clear zeroes all of memory.
func (m *Memory) Clear() {
	var zeros [1 << 14]byte
	for at := 0; at < len(m.Bytes); at += len(zeros) {
		m.Replace(uint32(at), zeros[:min(len(zeros), len(m.Bytes)-at)])
	}
}

func (m *Memory) announce(address, n uint32) {
	if m.Writing != nil {
		m.Writing(address, n)
	}
}

// Half reads 16 bits.
func (m *Memory) Half(address uint32) uint16 {
	if b := m.From(address); len(b) >= 2 {
		return binary.LittleEndian.Uint16(b)
	}
	return 0
}

// Word reads 32 bits.
func (m *Memory) Word(address uint32) uint32 {
	if b := m.From(address); len(b) >= 4 {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// SetWords writes 32-bit values one after another.
func (m *Memory) SetWords(address uint32, values ...uint32) {
	b := m.Writable(address, uint32(4*len(values)))
	if b == nil {
		return
	}
	for i, value := range values {
		binary.LittleEndian.PutUint32(b[4*i:], value)
	}
}

// String returns the C string at address, without its terminator.
func (m *Memory) String(address uint32) []byte {
	return UntilNUL(m.From(address))
}

// SetString writes text and a terminator. The text may itself lie in memory.
func (m *Memory) SetString(address uint32, text []byte) {
	if b := m.Writable(address, uint32(len(text))+1); b != nil {
		b[copy(b, text)] = 0
	}
}

// WideString returns the bytes of the UCS-2 string at address, without its terminator.
func (m *Memory) WideString(address uint32) []byte {
	b := m.From(address)
	n := 0
	for n+1 < len(b) && b[n]|b[n+1] != 0 {
		n += 2
	}
	return b[:n]
}

// UntilNUL returns the part of b before its first zero byte.
func UntilNUL(b []byte) []byte {
	text, _, _ := bytes.Cut(b, []byte{0})
	return text
}
