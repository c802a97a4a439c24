// Package heap is the platform's allocator.
//
// All of its state is in guest memory, because games read and change it. Blocks in use have no
// header. Free blocks form a list in address order, and each starts with two words: the offset of
// the next from the heap's base, and its own length. An offset of the heap's length ends the list.
// Offsets are signed: a game may put a block from below the heap on the list, as the Flash engine
// does with the screen buffer to have a member inflated there.
//
// Those two words lie right behind a block in use, where a game that overruns the block hits them.
// On a phone that did harm or not by the luck of the layout. Here a backup mends them.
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

// The backup is a hash table of the free blocks as the host last wrote them: offset, next and
// length. It ends with what FreeBytes then was. A collision only loses a chance to mend.
const (
	backupBits      = 12
	backupEntrySize = 12
	backupFreeBytes = backupEntrySize << backupBits
	BackupSize      = backupFreeBytes + 4
)

// Heap manages a range of guest memory.
type Heap struct {
	Memory *guest.Memory
	// Variables and Backup are the addresses of VariablesSize and BackupSize bytes.
	Variables, Backup uint32
	// Visited counts the free blocks looked at, so that the caller can charge for the work.
	Visited int
}

// Reset makes the range one free block.
func (h *Heap) Reset(base, length uint32) {
	h.Memory.SetWords(h.Variables, base, length, base+length, length, length, 0, 0, 0)
	h.noticeEdits()
	h.setBlock(0, length, length)
}

// Get reads one of the allocator's variables.
func (h *Heap) Get(variable uint32) uint32 { return h.Memory.Word(h.Variables + variable) }

func (h *Heap) set(variable, value uint32) { h.Memory.SetWords(h.Variables+variable, value) }

// roundUp gives 0 for a size so large that it wraps around.
func roundUp(size uint32) uint32 { return (size + granule - 1) &^ (granule - 1) }

func (h *Heap) backupOf(offset uint32) uint32 {
	return h.Backup + offset*0x9E3779B1>>(32-backupBits)*backupEntrySize
}

// head stands for the list's head in place of an offset.
const head = ^uint32(0)

// precedes compares two offsets.
func precedes(a, b uint32) bool { return int32(a) < int32(b) }

// first returns the offset of the first free block. A head that points outside memory ends the list.
func (h *Heap) first() uint32 {
	offset := h.Get(Head)
	if precedes(offset, guest.WritableFrom-h.Get(Base)) {
		return h.Get(Length)
	}
	return offset
}

// block reads a free block. It mends only one that cannot be right, since games also edit the list.
func (h *Heap) block(offset uint32) (next, length uint32) {
	h.Visited++
	mem, address := h.Memory, h.Get(Base)+offset
	next, length = mem.Word(address), mem.Word(address+4)
	if length > 0 && (next|length)%granule == 0 && precedes(offset, next) && length <= next-offset && !precedes(h.Get(Length), next) {
		return next, length
	}
	if backup := h.backupOf(offset); mem.Word(backup) == offset && mem.Word(backup+8) > 0 {
		next, length = mem.Word(backup+4), mem.Word(backup+8)
		mem.SetWords(address, next, length)
	}
	return next, length
}

func (h *Heap) setBlock(offset, next, length uint32) {
	if offset == head {
		h.set(Head, next)
		return
	}
	h.Memory.SetWords(h.Get(Base)+offset, next, length)
	h.Memory.SetWords(h.backupOf(offset), offset, next, length)
}

func (h *Heap) setFreeBytes(free uint32) {
	h.set(FreeBytes, free)
	h.Memory.SetWords(h.Backup+backupFreeBytes, free)
}

// noticeEdits drops the backup if the game has changed the count of free bytes, and so the list.
// Many do, to have the host load their code into a block of their own.
func (h *Heap) noticeEdits() {
	if free := h.Get(FreeBytes); free != h.Memory.Word(h.Backup+backupFreeBytes) {
		clear(h.Memory.Writable(h.Backup, BackupSize))
		h.Visited += BackupSize / 256
		h.setFreeBytes(free)
	}
}

// Alloc returns the front of the first block that fits, not cleared, or 0.
func (h *Heap) Alloc(size uint32) uint32 {
	size = roundUp(size)
	if size == 0 {
		return 0
	}
	h.noticeEdits()
	before, beforeLength, end := head, uint32(0), h.Get(Length)
	for offset := h.first(); precedes(offset, end); {
		next, length := h.block(offset)
		if length >= size && size <= end-offset {
			if length-size >= granule {
				h.setBlock(offset+size, next, length-size)
				next = offset + size
			}
			h.setBlock(before, next, beforeLength)
			h.setFreeBytes(h.Get(FreeBytes) - size)
			h.set(LeastFree, min(h.Get(FreeBytes), h.Get(LeastFree)))
			if precedes(h.Get(Top), offset+size) {
				h.set(Top, offset+size)
			}
			return h.Get(Base) + offset
		}
		if !precedes(offset, next) {
			break // The list is damaged beyond mending.
		}
		before, beforeLength, offset = offset, length, next
	}
	return 0
}

// Free returns a block. It ignores one that is outside the heap or overlaps a free one.
func (h *Heap) Free(address, size uint32) {
	base, end := h.Get(Base), h.Get(Length)
	size = roundUp(size)
	offset := address - base
	if size == 0 || address < base || offset >= end || size > end-offset {
		return
	}
	h.noticeEdits()

	before, beforeLength, after := head, uint32(0), h.first()
	for precedes(after, offset) {
		next, length := h.block(after)
		if !precedes(after, next) {
			return // The list is damaged beyond mending.
		}
		before, beforeLength, after = after, length, next
	}
	if offset+size > after || beforeLength > offset-before {
		return
	}

	length := size
	if after == offset+size && after < end {
		next, afterLength := h.block(after)
		after, length = next, length+afterLength
	}
	if before != head && before+beforeLength == offset {
		h.setBlock(before, after, beforeLength+length)
	} else {
		h.setBlock(before, offset, beforeLength)
		h.setBlock(offset, after, length)
	}
	h.setFreeBytes(h.Get(FreeBytes) + size)
}
