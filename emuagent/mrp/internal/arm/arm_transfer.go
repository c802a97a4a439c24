package arm

// Bits of the instructions that load and store.
const (
	movesHalf    = 1 << 5
	movesSigned  = 1 << 6
	loads        = 1 << 20
	writesBack   = 1 << 21
	movesByte    = 1 << 22
	addsOffset   = 1 << 23
	offsetsFirst = 1 << 24
)

// In all of these a store that faults leaves the registers alone, and a register that is both
// loaded and the base keeps what was loaded.

// locate returns the address that a transfer uses, and what its base register holds afterwards.
func (c *CPU) locate(op, offset uint32) (address, newBase uint32) {
	base := c.R[op>>16&15]
	if op&addsOffset == 0 {
		offset = -offset
	}
	switch {
	case op&offsetsFirst == 0:
		return base, base + offset
	case op&writesBack == 0:
		return base + offset, base
	}
	return base + offset, base + offset
}

// splitOffset returns the offset of a halfword, signed or doubleword transfer.
func (c *CPU) splitOffset(op uint32) uint32 {
	const immediate = 1 << 22
	if op&immediate != 0 {
		return op>>4&0xF0 | op&15
	}
	return c.R[op&15]
}

func (c *CPU) finishLoad(op, newBase, value uint32) {
	c.R[op>>16&15] = newBase
	c.R[op>>12&15] = value
	if op>>12&15 == PC {
		c.next = c.interwork(value)
	}
}

func (c *CPU) finishStore(op, newBase uint32, stored bool) error {
	if !stored {
		return ErrStore
	}
	c.R[op>>16&15] = newBase
	return nil
}

// transfer executes LDR, LDRB, STR and STRB.
func (c *CPU) transfer(op, offset uint32) error {
	address, newBase := c.locate(op, offset)
	switch op & (loads | movesByte) {
	case loads:
		c.finishLoad(op, newBase, c.loadRotated(address))
		return nil
	case loads | movesByte:
		c.finishLoad(op, newBase, c.load8(address))
		return nil
	case movesByte:
		return c.finishStore(op, newBase, c.store8(address, c.R[op>>12&15]))
	}
	return c.finishStore(op, newBase, c.store32(address, c.R[op>>12&15]))
}

// transferNarrow executes LDRH, LDRSH, LDRSB and STRH.
func (c *CPU) transferNarrow(op uint32) error {
	address, newBase := c.locate(op, c.splitOffset(op))
	switch {
	case op&loads == 0:
		return c.finishStore(op, newBase, c.store16(address, c.R[op>>12&15]))
	case op&movesSigned == 0:
		c.finishLoad(op, newBase, c.load16(address))
	case op&movesHalf != 0:
		c.finishLoad(op, newBase, uint32(int16(c.load16(address))))
	default:
		c.finishLoad(op, newBase, uint32(int8(c.load8(address))))
	}
	return nil
}

// transferPair executes LDRD and STRD.
func (c *CPU) transferPair(op uint32) error {
	const stores = 1 << 5
	first := op >> 12 & 15
	if first%2 != 0 || first == LR {
		return ErrUndefined
	}
	address, newBase := c.locate(op, c.splitOffset(op))
	if op&stores != 0 {
		return c.finishStore(op, newBase, c.storeList(address, 0b11<<first))
	}
	c.R[op>>16&15] = newBase
	c.loadList(address, 0b11<<first)
	return nil
}

// transferList executes LDM and STM.
func (c *CPU) transferList(op uint32) error {
	const privileged = 1 << 22
	if op&privileged != 0 {
		return ErrUndefined
	}
	list, base := op&0xFFFF, c.R[op>>16&15]
	lowest, newBase := base, base+listSize(list)
	if op&addsOffset == 0 {
		newBase = base - listSize(list)
		lowest = newBase
	}
	// "Increment before" and "decrement after" both lie one word higher.
	if (op&offsetsFirst != 0) == (op&addsOffset != 0) {
		lowest += 4
	}
	if op&writesBack == 0 {
		newBase = base
	}
	if op&loads == 0 {
		return c.finishStore(op, newBase, c.storeList(lowest, list))
	}
	c.R[op>>16&15] = newBase
	c.loadList(lowest, list)
	if list>>PC != 0 {
		c.next = c.interwork(c.R[PC])
	}
	return nil
}

// swap executes SWP and SWPB.
func (c *CPU) swap(op uint32) error {
	address, value := c.R[op>>16&15], c.R[op&15]
	var old uint32
	var stored bool
	if op&movesByte != 0 {
		old = c.load8(address)
		stored = c.store8(address, value)
	} else {
		old = c.loadRotated(address)
		stored = c.store32(address, value)
	}
	if !stored {
		return ErrStore
	}
	c.R[op>>12&15] = old
	return nil
}
