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
		kind := decodeARM(op)
		if condition := op >> 28; condition != always {
			if condition == unconditional {
				kind = armUnconditional
			} else if !c.holds(condition) {
				pc += 4
				continue
			}
		}
		r[PC], c.next = pc+8, pc+4

		var fault error
		switch kind {
		case armDataImmediate:
			operand, carry := rotatedImmediate(op, c.carry)
			fault = c.processData(op, operand, carry)
		case armDataShiftedByImmediate:
			operand, carry := r[op&15], c.carry
			if op&0xFF0 != 0 {
				operand, carry = c.shiftByImmediate(op)
			}
			fault = c.processData(op, operand, carry)
		case armDataShiftedByRegister:
			operand, carry := c.shiftByRegister(op)
			fault = c.processData(op, operand, carry)
		case armMultiply:
			c.multiply(op)
		case armMultiplyLong:
			c.multiplyLong(op)
		case armMultiplyHalves:
			c.multiplyHalves(op)
		case armSaturate:
			c.addSaturating(op)
		case armCLZ:
			r[op>>12&15] = uint32(bits.LeadingZeros32(r[op&15]))

		case armMRS:
			r[op>>12&15] = c.nzcv()<<28 | bit(c.Q)<<27 | userMode
		case armMSRRegister:
			c.writeStatus(op, r[op&15])
		case armMSRImmediate:
			value, _ := rotatedImmediate(op, 0)
			c.writeStatus(op, value)

		case armSwap:
			fault = c.swap(op)
		case armTransferImmediate:
			fault = c.transfer(op, op&0xFFF)
		case armTransferRegister:
			offset, _ := c.shiftByImmediate(op)
			fault = c.transfer(op, offset)
		case armTransferNarrow:
			fault = c.transferNarrow(op)
		case armTransferPair:
			fault = c.transferPair(op)
		case armTransferList:
			fault = c.transferList(op)

		case armB:
			c.next = r[PC] + longBranch(op)
		case armBL:
			r[LR], c.next = c.next, r[PC]+longBranch(op)
		case armBX:
			c.next = c.interwork(r[op&15])
		case armBLX:
			r[LR], c.next = c.next, c.interwork(r[op&15])

		case armUnconditional:
			fault = c.executeUnconditional(op)
		case armCoprocessorRegister:
			// Guests use coprocessor 15 to flush caches, and there are none.
			if op>>8&15 != 15 {
				fault = ErrUndefined
			}
		case armSWI:
			// Only a debugger would answer it.
		case armUndefined:
			fault = ErrUndefined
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

// executeUnconditional executes BLX to a fixed address, and PLD.
func (c *CPU) executeUnconditional(op uint32) error {
	switch {
	case op&0x0E000000 == 0x0A000000:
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
