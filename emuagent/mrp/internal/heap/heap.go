// Package heap is the platform's allocator.
//
// All of its state is in guest memory, because games read and change it. Blocks in use have no
// header. Free blocks form a list in address order, and each starts with two words: the offset of
// the next from the heap's base, and its own length. An offset of the heap's length ends the list.
package heap

import "github.com/tilecast/tilecast/emuagent/mrp/internal/guest"

// The allocator's variables, as offsets from Heap.Variables.
const (
	Base      = 4 * iota
	Length    // of the whole heap
	End       // Base + Length
	FreeBytes // now
	LeastFree // so far
	Top       // the highest offset used so far
	Head      // a free block of no length that starts the list
	_
	VariablesSize
)

const granule = 8

// Heap manages a range of guest memory.
type Heap struct {
	Memory *guest.Memory
	// Variables is the address of VariablesSize bytes.
	Variables uint32
	// Visited counts the free blocks looked at, so that the caller can charge for the work.
	Visited int
}

// Reset makes the range one free block.
func (h *Heap) Reset(base, length uint32) {
	h.Memory.SetWords(h.Variables, base, length, base+length, length, length, 0, 0, 0)
	h.Memory.SetWords(base, length, length)
}

// Get reads one of the allocator's variables.
func (h *Heap) Get(variable uint32) uint32 { return h.Memory.Word(h.Variables + variable) }

func (h *Heap) set(variable, value uint32) { h.Memory.SetWords(h.Variables+variable, value) }

// roundUp gives 0 for a size so large that it wraps around.
func roundUp(size uint32) uint32 { return (size + granule - 1) &^ (granule - 1) }

// Alloc returns the front of the first block that fits, not cleared, or 0.
func (h *Heap) Alloc(size uint32) uint32 {
	size = roundUp(size)
	if size == 0 {
		return 0
	}
	mem, base, end := h.Memory, h.Get(Base), h.Get(Length)
	link := h.Variables + Head
	for offset := mem.Word(link); offset < end; {
		h.Visited++
		block := base + offset
		next, length := mem.Word(block), mem.Word(block+4)
		if length >= size && size <= end-offset {
			if length-size >= granule {
				mem.SetWords(block+size, next, length-size)
				next = offset + size
			}
			mem.SetWords(link, next)
			free := h.Get(FreeBytes) - size
			h.set(FreeBytes, free)
			h.set(LeastFree, min(free, h.Get(LeastFree)))
			h.set(Top, max(offset+size, h.Get(Top)))
			return block
		}
		if next <= offset {
			break // The game has damaged the list.
		}
		link, offset = block, next
	}
	return 0
}

// Free returns a block. It ignores one that is outside the heap or overlaps a free one.
func (h *Heap) Free(address, size uint32) {
	mem, base, end := h.Memory, h.Get(Base), h.Get(Length)
	size = roundUp(size)
	offset := address - base
	if size == 0 || address < base || offset >= end || size > end-offset {
		return
	}

	head := h.Variables + Head
	before, after := head, mem.Word(head)
	for after < offset {
		h.Visited++
		next := mem.Word(base + after)
		if next <= after {
			return // The game has damaged the list.
		}
		before, after = base+after, next
	}
	beforeLength := mem.Word(before + 4)
	if offset+size > after || before != head && beforeLength > address-before {
		return
	}

	length := size
	if after == offset+size && after < end {
		length += mem.Word(base + after + 4)
		after = mem.Word(base + after)
	}
	if before != head && before+beforeLength == address {
		mem.SetWords(before, after, beforeLength+length)
	} else {
		mem.SetWords(before, offset)
		mem.SetWords(address, after, length)
	}
	h.set(FreeBytes, h.Get(FreeBytes)+size)
}
