package tile

import "slices"

// patchTable finds where a 4x4 patch of pixels was last seen, anywhere in the history. Only aligned
// patches are entered, so a tile is looked up at each of the 16 alignments. From the top, an entry
// holds a frame's serial in 9 bits, x and y in 8 each, and 7 bits that check the hash.
type patchTable [1 << patchBits]uint32

const (
	patchBits  = 15
	patchSize  = 4
	alignments = patchSize * patchSize
	// Each row is entered again after so many frames, since scrolling moves its patches.
	refreshPeriod = 16
)

// hashPatch returns slot 0, which stays empty, for a patch too plain to tell one place from another.
func hashPatch[P pixel](plane []P, at, stride int) (slot, check uint32) {
	row := func(y int) uint64 { return quad(plane[at+y*stride : at+y*stride+patchSize]) }
	a, b, c, d := row(0), row(1), row(2), row(3)
	if a == b && b == c && c == d || (a^a>>16|b^b>>16|c^c>>16|d^d>>16)<<16 == 0 {
		return 0, 1
	}
	h := a*0x9e3779b97f4a7c15 + b*0xc2b2ae3d27d4eb4f + c*0x165667b19e3779f9 + d*0xd6e8feb86659fd93
	h = (h ^ h>>32) * 0xff51afd7ed558ccd
	return uint32(h >> (64 - patchBits)), uint32(h>>32) & 127
}

// indexPatches enters the tiles of a finished row that did not come from the last frame.
func (e *frameEncoder[P]) indexPatches(row int) {
	due := uint32(row)%refreshPeriod == e.ledger.serial%refreshPeriod
	if e.still[row] && !due {
		return
	}
	for col, t := range e.tiles[e.tileAt(0, row):][:e.cols] {
		if !due && t.kind < kindPixels && t.a.age() == 0 {
			continue
		}
		for i := range 4 {
			x, y := 2*col+i%2, 2*row+i/2
			if slot, check := hashPatch(e.current, e.offset(x*patchSize, y*patchSize), e.stride); slot != 0 {
				e.patches[slot] = e.ledger.serial<<23 | uint32(x<<15|y<<7) | check
			}
		}
	}
}

// recall appends the references suggested by the patch at x, y, and by its 15 other alignments.
func (e *frameEncoder[P]) recall(found []reference, x, y int) []reference {
	// The entries are all read before any is looked at, so that their cache misses overlap.
	var slots, entries [alignments]uint32
	for i := range slots {
		slots[i], entries[i] = hashPatch(e.current, e.offset(x+i%patchSize, y+i/patchSize), e.stride)
	}
	for i, slot := range slots {
		entries[i] ^= e.patches[slot%(1<<patchBits)]
	}
	for i, entry := range entries {
		if age := int(e.ledger.ages[entry>>23]); entry&127 == 0 && slots[i] != 0 && entry != 0 && age != forgotten {
			dx, dy := int(uint8(entry>>15))*patchSize-x-i%patchSize, int(uint8(entry>>7))*patchSize-y-i/patchSize
			if r := newReference(age, dx, dy); !slices.Contains(found, r) {
				found = append(found, r)
			}
		}
	}
	return found
}
