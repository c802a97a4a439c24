package codegen

import (
	"encoding/binary"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"
)

// Header is the start of the linear memory, where Go and the dispatcher meet. It holds a word for
// each global, the range in which shortcuts may write, and then
// a hash table of the entries of regions.
type Header [headerSize]byte

// The globals are the registers other than PC, and then these.
const (
	// globalResult is negative if N is set, and zero if Z is.
	globalResult = wasm.Global(isa.PC) + iota
	// globalCarry is C, as 0 or 1.
	globalCarry
	// globalOverflow is negative if V is set.
	globalOverflow
	// globalRefund is the fuel that was left when an instruction was declined.
	globalRefund
	globals
)

// The fields of a slot of the hash table.
const (
	slotLocation = 0
	slotRegion   = 4 // 16 bits: an index in the table of functions
	slotEntry    = 6 // 16 bits: a number in that region
	slotBase     = 8 // where that region's code lies
	slotSize     = 12
)

// A search goes on for at most maxProbes slots, so that no guest can make it slow.
const (
	slotBits  = 13
	maxProbes = 32

	writableAt = 4 * uint32(globals)
	slotsAt    = writableAt + 8
	headerSize = slotsAt + (1<<slotBits+maxProbes)*slotSize
)

var le = binary.LittleEndian

func (h *Header) get(g wasm.Global) uint32    { return le.Uint32(h[4*g:]) }
func (h *Header) set(g wasm.Global, v uint32) { le.PutUint32(h[4*g:], v) }

func (h *Header) three(g wasm.Global) (a, b, c uint32) { return h.get(g), h.get(g + 1), h.get(g + 2) }

func (h *Header) setThree(g wasm.Global, a, b, c uint32) {
	h.set(g, a)
	h.set(g+1, b)
	h.set(g+2, c)
}

// CanEnter reports whether translated code can hold a state. No result sets both N and Z.
func CanEnter(s *arm.State) bool { return !s.N || !s.Z }

// Enter prepares for a call of the dispatcher.
func (h *Header) Enter(s *arm.State) {
	// This and Leave run for every host call, and so have no loop.
	r := &s.R
	h.setThree(0, r[0], r[1], r[2])
	h.setThree(3, r[3], r[4], r[5])
	h.setThree(6, r[6], r[7], r[8])
	h.setThree(9, r[9], r[10], r[11])
	h.setThree(12, r[12], r[13], r[14])
	h.setThree(globalResult, bit(s.N)<<31|bit(!s.Z), bit(s.C), bit(s.V)<<31)
	h.set(globalRefund, 0)
}

// LetWrite gives shortcuts a range of the guest's memory that holds no adopted code.
func (h *Header) LetWrite(from, to uint32) {
	le.PutUint32(h[writableAt:], from)
	le.PutUint32(h[writableAt+4:], to)
}

// Leave takes back all but PC. If an instruction was declined, it returns the fuel that was left.
func (h *Header) Leave(s *arm.State) (refund int) {
	r := &s.R
	r[0], r[1], r[2] = h.three(0)
	r[3], r[4], r[5] = h.three(3)
	r[6], r[7], r[8] = h.three(6)
	r[9], r[10], r[11] = h.three(9)
	r[12], r[13], r[14] = h.three(12)
	result, carry, overflow := h.three(globalResult)
	s.N, s.Z, s.C, s.V = int32(result) < 0, result == 0, carry != 0, int32(overflow) < 0
	return int(int32(h.get(globalRefund)))
}

func bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

// home is the offset of the first slot that a location may have.
func home(at wasm.Value) wasm.Value {
	const golden = 0x9E3779B1
	return at.Mul(wasm.Const(golden)).ShiftRight(wasm.Const(32 - slotBits)).Mul(wasm.Const(slotSize))
}

// AddEntry has the dispatcher run a location by an entry of a region, if there is room for that.
func (h *Header) AddEntry(at isa.Location, region, entry int, base uint32) (added bool) {
	first, _ := home(wasm.Const(at)).Constant()
	for i := range uint32(maxProbes) {
		slot := h[slotsAt+first+i*slotSize:]
		if taken := le.Uint32(slot[slotLocation:]); taken == 0 || taken == at {
			le.PutUint32(slot[slotLocation:], at)
			le.PutUint16(slot[slotRegion:], uint16(region))
			le.PutUint16(slot[slotEntry:], uint16(entry))
			le.PutUint32(slot[slotBase:], base)
			return true
		}
	}
	return false
}

// ClearEntries leaves the dispatcher with nothing to run.
func (h *Header) ClearEntries() { clear(h[slotsAt:]) }
