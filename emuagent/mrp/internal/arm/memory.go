package arm

import (
	"encoding/binary"
	"math/bits"
)

// Every access drops the address bits below its size. The single accesses are small enough for
// the compiler to inline into the interpreter's loops, which their speed depends on.

func (c *CPU) load8(address uint32) uint32 {
	if at := uint64(address); at < uint64(len(c.Memory)) {
		return uint32(c.Memory[at])
	}
	return 0
}

func (c *CPU) load16(address uint32) uint32 {
	if at := uint64(address &^ 1); at+2 <= uint64(len(c.Memory)) {
		return uint32(binary.LittleEndian.Uint16(c.Memory[at : at+2]))
	}
	return 0
}

func (c *CPU) load32(address uint32) uint32 {
	if at := uint64(address &^ 3); at+4 <= uint64(len(c.Memory)) {
		return binary.LittleEndian.Uint32(c.Memory[at : at+4])
	}
	return 0
}

// loadRotated is the load of LDR and SWP, which turns the addressed byte to the bottom of the word.
func (c *CPU) loadRotated(address uint32) uint32 {
	return bits.RotateLeft32(c.load32(address), -int(address*8))
}

// The stores report whether the guest may go on.

func (c *CPU) store8(address, value uint32) bool {
	if at := uint64(address); address >= c.WritableFrom && at < uint64(len(c.Memory)) {
		c.Memory[at] = byte(value)
		c.touch(at)
		return true
	}
	return c.drop(address)
}

func (c *CPU) store16(address, value uint32) bool {
	address &^= 1
	if at := uint64(address); address >= c.WritableFrom && at+2 <= uint64(len(c.Memory)) {
		binary.LittleEndian.PutUint16(c.Memory[at:at+2], uint16(value))
		c.touch(at)
		return true
	}
	return c.drop(address)
}

func (c *CPU) store32(address, value uint32) bool {
	address &^= 3
	if at := uint64(address); address >= c.WritableFrom && at+4 <= uint64(len(c.Memory)) {
		binary.LittleEndian.PutUint32(c.Memory[at:at+4], value)
		c.touch(at)
		return true
	}
	return c.drop(address)
}

func (c *CPU) touch(at uint64) {
	if at < uint64(len(c.Watched)) {
		c.Touched |= c.Watched[at]
	}
}

// drop notes a store that went nowhere, and reports whether that is harmless.
func (c *CPU) drop(address uint32) bool {
	c.badAddress = address
	return address < c.WritableFrom
}

// listSize returns the bytes that a list of registers, one bit for each, takes in memory.
func listSize(list uint32) uint32 {
	return 4 * uint32(bits.OnesCount32(list))
}

// loadList loads the listed registers from consecutive words, the lowest first, and returns the
// address after them.
func (c *CPU) loadList(address, list uint32) uint32 {
	for ; list != 0; list &= list - 1 {
		c.R[bits.TrailingZeros32(list)&15] = c.load32(address)
		address += 4
	}
	return address
}

// storeList stores the listed registers in consecutive words, the lowest first.
func (c *CPU) storeList(address, list uint32) bool {
	for ; list != 0; list &= list - 1 {
		if !c.store32(address, c.R[bits.TrailingZeros32(list)&15]) {
			return false
		}
		address += 4
	}
	return true
}
