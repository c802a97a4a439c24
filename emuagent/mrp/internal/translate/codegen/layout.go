// Package codegen turns blocks of ARM and Thumb code into WebAssembly.
//
// Neighbouring blocks make a region, and each region becomes a function. It holds no absolute
// address, so it serves wherever the same bytes are loaded. Regions reach one another through the
// dispatcher, and leave to the interpreter each instruction that they cannot do exactly.
package codegen

import "github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"

// Layout describes a guest's address space, in multiples of 4.
//
// The linear memory holds a Header, the guest's memory, Reach zeros, and the watch map. That has
// a byte for each of the guest's and of the zeros, which is set where only the interpreter may
// store. An access of the guest is less than Reach above an address that is known to be inside
// its memory, so it cannot touch the rest.
type Layout struct {
	// Size is that of the guest's memory. Stores below WritableFrom are dropped.
	Size, WritableFrom uint32
	// CodeFrom is the lowest address that is executed. It is above Reach.
	CodeFrom  uint32
	Shortcuts Shortcuts
}

const (
	// Reach is more than any offset that an instruction can hold.
	Reach = 0x1010
	// GuestAt is where the guest's memory starts in the linear memory: on a page of its own.
	GuestAt = (headerSize + 0xFFF) &^ 0xFFF
)

// WatchAt is where the watch map starts.
func (l Layout) WatchAt() uint32 { return GuestAt + l.Size + Reach }

// Pages is the size of the linear memory.
func (l Layout) Pages() int { return int(l.WatchAt()+l.Size+Reach+4)/wasm.PageSize + 1 }
