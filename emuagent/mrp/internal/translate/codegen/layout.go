// Package codegen turns blocks of ARM and Thumb code into WebAssembly.
//
// Neighbouring blocks make a region, and each region becomes a function. It holds no absolute
// address, so it serves wherever the same bytes are loaded. Regions reach one another through the
// dispatcher, and leave to the interpreter each instruction that they cannot do exactly.
package codegen

import (
	"unsafe"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"
)

// Layout describes a guest's address space, in multiples of 4.
//
// The linear memory holds a Header, the guest's memory, some zeros, and the watch map: a byte for
// each of the guest's, which is not zero where a store must be left to the interpreter. Every
// access of the guest adds an offset that takes it past the header, and is clamped to the zeros.
type Layout struct {
	// Size is that of the guest's memory. Stores below WritableFrom are dropped.
	Size, WritableFrom uint32
	// CodeFrom is the lowest address that is executed, and is not below WritableFrom.
	CodeFrom uint32
}

// Reach is more than any offset that an instruction can hold, and the number of the zeros.
const Reach = 0x1010

// GuestAt is where the guest's memory starts in the linear memory.
const GuestAt = uint32(unsafe.Sizeof(Header{})+0xFFF) &^ 0xFFF

// WatchAt is where the watch map starts. Its bytes for the zeros must be set.
func (l Layout) WatchAt() uint32 { return GuestAt + l.Size + Reach + 4 }

// Pages is the size of the linear memory.
func (l Layout) Pages() int { return int(l.WatchAt()+l.Size+Reach+4)/wasm.PageSize + 1 }

// StackIsSafe reports whether every access near sp is aligned as its offset is, and is to writable
// memory or the zeros. Translated code must start with such a stack, and keeps it so.
func (l Layout) StackIsSafe(sp uint32) bool {
	return sp%4 == 0 && sp-l.lowestStack() < l.stackRoom()
}

func (l Layout) lowestStack() uint32 { return l.WritableFrom + Reach }
func (l Layout) stackRoom() uint32   { return l.Size - l.lowestStack() }

// Header is what Go and translated code share. wazero compiles only for little-endian machines.
type Header struct {
	// R holds all registers but PC.
	R [16]uint32
	// N and V are the signs of their words, Z is whether its word is zero, and C is 0 or 1.
	N, Z, C, V uint32
	// Refund is the fuel that was left when an instruction was declined. Go clears it.
	Refund uint32
	_      [3]uint32
	// Slots is a hash table of the blocks that have run. A search starts at Home, goes on for at
	// most MaxProbes slots, and ends at an empty one.
	Slots [1<<slotBits + MaxProbes]Slot
}

const (
	slotBits   = 13
	hashFactor = 0x9E3779B1
	// MaxProbes keeps a guest from making searches slow.
	MaxProbes = 32
)

// Slot is what is known of the block at one location.
type Slot struct {
	At isa.Location
	// Region, unless zero, is the index in the table of the function that runs this block.
	// Entry tells that function which block is meant, and Base where its code lies.
	Region, Entry uint16
	Base          uint32

	// The rest is the profile, which only Go uses.
	Heat uint16
	// Count is the block's length in instructions.
	Count    uint8
	JumpedTo bool
}

// Home is the first slot that a location may have.
func Home(at isa.Location) uint32 { return at * hashFactor >> (32 - slotBits) }

// Offsets in the linear memory.
const (
	flagsAt  = uint32(unsafe.Offsetof(Header{}.N))
	refundAt = uint32(unsafe.Offsetof(Header{}.Refund))
	slotsAt  = uint32(unsafe.Offsetof(Header{}.Slots))

	slotSize     = uint32(unsafe.Sizeof(Slot{}))
	slotRegionAt = slotsAt + uint32(unsafe.Offsetof(Slot{}.Region))
	slotEntryAt  = slotsAt + uint32(unsafe.Offsetof(Slot{}.Entry))
	slotBaseAt   = slotsAt + uint32(unsafe.Offsetof(Slot{}.Base))
)
