package translate

import (
	"bytes"
	"math"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate/codegen"
)

// profile is what a CPU knows of the blocks that it has run.
type profile struct {
	// slots is a hash table. A search goes on for at most maxProbes, so no guest can make it slow.
	slots [1<<slotBits + maxProbes]slot
	// follows is where the last block that was interpreted leads if it does not jump.
	follows isa.Location
	// debt counts the instructions of hot blocks that were interpreted since the last request.
	debt int
	// batches is how many of the game's batches have been searched for the blocks in the slots.
	batches int32
}

const slotBits, maxProbes = 14, 64

type slot struct {
	at isa.Location
	// heat counts runs in the interpreter, and count the block's instructions once it has run there.
	heat  uint16
	count uint8
	role  role
}

func (s *slot) size() uint32 { return uint32(s.count) * (4 >> (s.at & 1)) }

// role is how a block has been reached.
type role uint8

const (
	followed   role = iota // only from the block before it
	jumpedTo               // from elsewhere too
	translated             // by the dispatcher, which has an entry for it
)

// slot finds or takes the slot of a location. It returns nil if there is no room.
func (p *profile) slot(at isa.Location) *slot {
	// The blocks in 64 bytes of code start their searches in one cache line.
	near := p.slots[at>>6*0x9E3779B1>>(32-slotBits)&^7|at>>3&7:][:maxProbes]
	for i := range near {
		if s := &near[i]; s.at == at || s.at == 0 {
			s.at = at
			return s
		}
	}
	return nil
}

// visit counts a block that is about to run, and returns its slot, or nil if there is no room.
func (c *CPU) visit(at isa.Location) *slot {
	slot := c.profile.slot(at)
	if slot != nil && slot.count == 0 && slot.role != translated {
		count, _ := codegen.Measure(c.Memory[at&^1:], at)
		slot.count = uint8(count)
		c.adopt(slot)
	}
	if slot == nil || slot.role == translated {
		return slot
	}
	p, policy := c.profile, &c.game.translator.policy
	slot.heat = min(slot.heat, math.MaxUint16-1) + 1
	if at != p.follows {
		slot.role = jumpedTo
	}
	p.follows = at + slot.size()
	if slot.heat >= policy.hot {
		p.debt += int(slot.count)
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
	for i := range c.profile.slots {
		if slot := &c.profile.slots[i]; slot.heat > 0 && slot.role != translated {
			c.adopt(slot)
		}
	}
}

// request asks for the warm blocks to be compiled, unless the game is busy.
func (c *CPU) request() {
	c.profile.debt = 0
	if !c.game.busy.CompareAndSwap(false, true) {
		return
	}
	var blocks []codegen.Block
	length := 0
	for i := 0; i < len(c.profile.slots) && length < maxBatchLength; i++ {
		slot := &c.profile.slots[i]
		if slot.heat < c.game.translator.policy.warm || slot.role == translated {
			continue
		}
		// The code may have changed since the slot was made.
		code := c.Memory[slot.at&^1:]
		count, size := codegen.Measure(code, slot.at)
		slot.count = uint8(count)
		blocks = append(blocks, codegen.Block{At: slot.at, Code: bytes.Clone(code[:size]), Heat: int(slot.heat), JumpedTo: slot.role == jumpedTo})
		length += count
	}
	if length == 0 {
		c.game.busy.Store(false)
		return
	}
	c.game.submit(blocks)
}

// adopt switches on a region with an entry for a block, if the game has one that fits.
func (c *CPU) adopt(block *slot) {
	r, shift := c.game.find(c.Memory, block.at, min(block.size(), c.layout.Size-block.at&^1))
	if r == nil {
		return
	}
	if err := c.instantiate(r.batch); err != nil {
		c.game.translator.failed(err)
		c.resting = math.MaxInt
		return
	}
	for _, b := range r.Blocks {
		address := b.At&^1 + shift
		c.watch.add(address, address+uint32(len(b.Code)))
		if slot := c.profile.slot(b.At + shift); slot != nil {
			slot.heat = 0
			if entry, isEntry := r.Entry(b.At); isEntry && c.header.AddEntry(slot.at, r.index, entry, r.Base+shift) {
				slot.role = translated
			} else if slot.role == jumpedTo {
				slot.role = followed
			}
		}
	}
	c.Watched = c.watch.marks
}
