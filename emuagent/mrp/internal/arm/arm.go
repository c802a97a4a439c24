package arm

import (
	"encoding/binary"
	"math/bits"
)

// The two values of the condition field that are not tests of the flags.
const (
	always        = 14
	unconditional = 15 // selects another set of instructions
)

// runARM is runThumb for ARM state. While an instruction runs, R[PC] is what the guest reads,
// eight past its address, and a jump is a write to c.next.
//
// Registers are named by four bits at bit 0, 8, 12 or 16.
func (c *CPU) runARM(left int) (int, error) {
	r := &c.R
	pc := r[PC]
	for ; left > 0 && pc >= c.CodeFrom && !c.Thumb; left-- {
		at := uint64(pc)
		if at+4 > uint64(len(c.Memory)) {
			return c.stop(pc, left, ErrFetch)
		}
		op := binary.LittleEndian.Uint32(c.Memory[at : at+4])
		group := op & armGroupBits
		if condition := op >> 28; condition != always {
			if condition == unconditional {
				group = armUnconditional
			} else if !c.holds(condition) {
				pc += 4
				continue
			}
		}
		r[PC], c.next = pc+8, pc+4

		var fault error
		switch group {
		case armDataRegister:
			switch {
			case op&extraBits == extraBits:
				fault = c.executeExtra(op)
			case isControl(op):
				fault = c.executeControl(op)
			case op&0xFF0 == 0: // no shift
				fault = c.processData(op, r[op&15], c.carry)
			default:
				operand, carry := c.shift(op)
				fault = c.processData(op, operand, carry)
			}
		case armDataImmediate:
			operand, carry := rotateRight(op&0xFF, op>>8&15*2, c.carry)
			switch {
			case !isControl(op):
				fault = c.processData(op, operand, carry)
			case op&armOperationBits == armMSR:
				c.writeStatus(op, operand)
			default:
				fault = ErrUndefined
			}
		case armTransferImmediate:
			fault = c.transfer(op, op&0xFFF)
		case armTransferRegister:
			if op&shiftsByRegister != 0 {
				return c.stop(pc, left, ErrUndefined)
			}
			offset, _ := c.shift(op)
			fault = c.transfer(op, offset)
		case armTransferList:
			fault = c.transferList(op)
		case armBranch:
			if op&armLinks != 0 {
				r[LR] = c.next
			}
			c.next = r[PC] + longBranch(op)
		case armUnconditional:
			fault = c.executeUnconditional(op)
		default:
			// Only a debugger would answer SWI, and guests use coprocessor 15 to flush caches.
			if op&armSWI != armSWI && op&armCoprocessorBits != armCoprocessor15 {
				fault = ErrUndefined
			}
		}
		if fault != nil {
			return c.stop(pc, left, fault)
		}
		pc = c.next
	}
	return c.stop(pc, left, nil)
}

func longBranch(op uint32) uint32 {
	return signExtend(op, 24) * 4
}

// isControl reports whether a data-processing instruction would compare and not set the flags.
// Those encodings are put to other uses.
func isControl(op uint32) bool {
	return op&0x01900000 == 0x01000000
}

// executeControl executes the instructions for which isControl holds, but for MSR of a constant.
func (c *CPU) executeControl(op uint32) error {
	r := &c.R
	switch op & (armOperationBits | 0xF0) {
	case armBX:
		c.next = c.interwork(r[op&15])
	case armBLX:
		r[LR], c.next = c.next, c.interwork(r[op&15])
	case armCLZ:
		r[op>>12&15] = uint32(bits.LeadingZeros32(r[op&15]))
	case armMRS:
		r[op>>12&15] = c.nzcv()<<28 | bit(c.Q)<<27 | userMode
	case armMSR:
		c.writeStatus(op, r[op&15])
	case armQADD, armQSUB, armQDADD, armQDSUB:
		c.addSaturating(op)
	default:
		if op&armMultipliesHalves == 0 {
			return ErrUndefined
		}
		c.multiplyHalves(op)
	}
	return nil
}

// executeExtra executes the multiplications and transfers that have extraBits set.
func (c *CPU) executeExtra(op uint32) error {
	switch {
	case op&(movesSigned|loads) == movesSigned: // a signed store would mean nothing
		return c.transferPair(op)
	case op&(movesSigned|movesHalf) != 0:
		return c.transferNarrow(op)
	case op&0x01C00000 == 0x00000000:
		c.multiply(op)
	case op&0x01800000 == 0x00800000:
		c.multiplyLong(op)
	case op&0x01B00000 == 0x01000000:
		return c.swap(op)
	default:
		return ErrUndefined
	}
	return nil
}

// executeUnconditional executes BLX to a fixed address, and PLD.
func (c *CPU) executeUnconditional(op uint32) error {
	switch {
	case op&armGroupBits == armBranch:
		c.R[LR], c.next = c.next, c.R[PC]+longBranch(op)+op>>24&1*2
		c.Thumb = true
	case op&0x0D70F000 == 0x0550F000:
		// There is no cache to preload.
	default:
		return ErrUndefined
	}
	return nil
}

// userMode is the low part of the status register.
const userMode = 0x10

// writeStatus executes MSR, which in user mode can change only the flags.
func (c *CPU) writeStatus(op, value uint32) {
	const flagsField = 1 << 19
	if op&flagsField != 0 {
		c.flags = packFlags(value>>31 != 0, value>>30&1 != 0, value>>29&1 != 0, value>>28&1 != 0)
		c.Q = value>>27&1 != 0
	}
}
