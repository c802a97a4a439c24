package translate

import (
	"bytes"
	"math"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate/codegen"
)

// profile is what a CPU knows of its blocks, besides their slots.
type profile struct {
	// follows is where the last block that was interpreted leads if it does not jump.
	follows isa.Location
	// debt counts the instructions of hot blocks that were interpreted since the last request.
	debt int
	// batches is how many of the game's batches have been searched for the blocks in the slots.
	batches int32
}

// slot finds or takes the slot of a location. It returns nil if there is no room.
func (c *CPU) slot(at isa.Location) (slot *codegen.Slot, isNew bool) {
	near := c.header.Slots[codegen.Home(at):][:codegen.MaxProbes]
	for i := range near {
		switch slot := &near[i]; slot.At {
		case at:
			return slot, false
		case 0:
			slot.At = at
			return slot, true
		}
	}
	return nil, false
}

// visit counts a block that is about to run, and returns its slot, or nil if there is no room.
func (c *CPU) visit(at isa.Location) *codegen.Slot {
	slot, isNew := c.slot(at)
	if isNew {
		c.adopt(at)
	}
	if slot == nil || slot.Region != 0 {
		return slot
	}
	if slot.Count == 0 {
		count, _ := codegen.Measure(c.Memory[at&^1:], at)
		slot.Count = uint8(count)
	}
	p, policy := &c.profile, &c.game.translator.policy
	slot.Heat = min(slot.Heat, math.MaxUint16-1) + 1
	slot.JumpedTo = slot.JumpedTo || at != p.follows
	p.follows = at + uint32(slot.Count)*(4-at&1*2)
	if slot.Heat >= policy.hot {
		p.debt += int(slot.Count)
	}

	if c.game.batches.Load() != p.batches {
		c.catchUp()
	} else if p.debt > policy.patience*int(1+p.batches) {
		c.request()
	}
	return slot
}

// catchUp looks in the game's new batches for the blocks that have been interpreted so far.
func (c *CPU) catchUp() {
	c.profile.batches, c.profile.debt = c.game.batches.Load(), 0
	for i := range c.header.Slots {
		if slot := &c.header.Slots[i]; slot.Heat > 0 && slot.Region == 0 {
			c.adopt(slot.At)
		}
	}
}

// request asks for the warm blocks to be compiled, unless the game is busy.
func (c *CPU) request() {
	c.profile.debt = 0
	if !c.game.busy.CompareAndSwap(false, true) {
		return
	}
	r, length := request{fingerprints: map[isa.Location]uint64{}}, 0
	for i := 0; i < len(c.header.Slots) && length < maxBatchLength; i++ {
		slot := &c.header.Slots[i]
		if slot.Heat < c.game.translator.policy.warm || slot.Region != 0 {
			continue
		}
		// The code may have changed since the slot was made.
		code := c.Memory[slot.At&^1:]
		count, size := codegen.Measure(code, slot.At)
		r.blocks = append(r.blocks, codegen.Block{At: slot.At, Code: bytes.Clone(code[:size]), Heat: int(slot.Heat), JumpedTo: slot.JumpedTo})
		r.fingerprints[slot.At] = fingerprint(c.Memory, slot.At)
		length += count
	}
	if length == 0 {
		c.game.busy.Store(false)
		return
	}
	c.game.submit(r)
}

// adopt switches on a region with an entry at a location, if the game has one that fits.
func (c *CPU) adopt(at isa.Location) {
	r, shift := c.game.find(c.Memory, at)
	if r == nil || c.instantiate(r.batch) != nil {
		return
	}
	entry := 0
	for _, b := range r.Blocks {
		address := b.At&^1 + shift
		c.watch.add(address, address+uint32(len(b.Code)))
		isEntry := entry < len(r.Entries) && r.Entries[entry] == b.At
		if slot, _ := c.slot(b.At + shift); slot != nil {
			slot.Heat, slot.JumpedTo = 0, false
			if isEntry {
				slot.Region, slot.Entry, slot.Base = r.index, uint16(entry), r.Base+shift
			}
		}
		entry += int(bit(isEntry))
	}
	c.Watched = c.watch.marks
}
