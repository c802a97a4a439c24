package arm

import "math"

// Bits of the arithmetic instructions.
const (
	shiftsByRegister = 1 << 4
	setsFlags        = 1 << 20
	accumulates      = 1 << 21
)

// The operations of the data-processing instructions.
const (
	opAND = iota << 21
	opEOR
	opSUB
	opRSB
	opADD
	opADC
	opSBC
	opRSC
	opTST
	opTEQ
	opCMP
	opCMN
	opORR
	opMOV
	opBIC
	opMVN
)

// The shifts that an operand can pass through.
const (
	shiftLSL = iota
	shiftLSR
	shiftASR
	shiftROR
)

// shift returns an operand that is a shifted register, and the carry that comes out with it.
func (c *CPU) shift(op uint32) (operand, carry uint32) {
	value, kind, amount := c.R[op&15], op>>5&3, op>>7&31
	switch {
	case op&shiftsByRegister != 0:
		amount = c.R[op>>8&15] & 0xFF
	case amount != 0 || kind == shiftLSL:
	case kind == shiftROR: // RRX rotates by one, through the carry
		return c.carry<<31 | value>>1, value & 1
	default:
		amount = 32
	}
	switch kind {
	case shiftLSL:
		return shiftLeft(value, amount, c.carry)
	case shiftLSR:
		return shiftRight(value, amount, c.carry)
	case shiftASR:
		return shiftRightSigned(value, amount, c.carry)
	}
	return rotateRight(value, amount, c.carry)
}

// processData executes a data-processing instruction, given its second operand and the carry
// that came out of the shifter with it.
func (c *CPU) processData(op, b, carry uint32) error {
	a, destination := c.R[op>>16&15], op>>12&15
	if destination == PC && op&setsFlags != 0 {
		return ErrUndefined // returns from an exception, which user mode cannot do
	}
	var result uint32
	switch op & armOperationBits {
	case opAND:
		result = a & b
	case opEOR:
		result = a ^ b
	case opSUB:
		result = a - b
	case opRSB:
		result = b - a
	case opADD:
		result = a + b
	case opADC:
		result = a + b + c.carry
	case opSBC:
		result = a + ^b + c.carry
	case opRSC:
		result = b + ^a + c.carry
	case opORR:
		result = a | b
	case opMOV:
		result = b
	case opBIC:
		result = a &^ b
	case opMVN:
		result = ^b

	case opAND | setsFlags:
		result = c.testShifted(a&b, carry)
	case opEOR | setsFlags:
		result = c.testShifted(a^b, carry)
	case opSUB | setsFlags:
		result = c.subtract(a, b)
	case opRSB | setsFlags:
		result = c.subtract(b, a)
	case opADD | setsFlags:
		result = c.add(a, b)
	case opADC | setsFlags:
		result = c.addWithCarry(a, b)
	case opSBC | setsFlags:
		result = c.addWithCarry(a, ^b)
	case opRSC | setsFlags:
		result = c.addWithCarry(b, ^a)
	case opORR | setsFlags:
		result = c.testShifted(a|b, carry)
	case opMOV | setsFlags:
		result = c.testShifted(b, carry)
	case opBIC | setsFlags:
		result = c.testShifted(a&^b, carry)
	case opMVN | setsFlags:
		result = c.testShifted(^b, carry)

	case opTST | setsFlags:
		c.testShifted(a&b, carry)
		return nil
	case opTEQ | setsFlags:
		c.testShifted(a^b, carry)
		return nil
	case opCMP | setsFlags:
		c.subtract(a, b)
		return nil
	case opCMN | setsFlags:
		c.add(a, b)
		return nil
	}
	c.R[destination] = result
	if destination == PC {
		c.next = result &^ 3 // unlike a load, this never changes state
	}
	return nil
}

// multiply executes MUL and MLA.
func (c *CPU) multiply(op uint32) {
	result := c.R[op&15] * c.R[op>>8&15]
	if op&accumulates != 0 {
		result += c.R[op>>12&15]
	}
	if op&setsFlags != 0 {
		c.test(result)
	}
	c.R[op>>16&15] = result
}

// multiplyLong executes UMULL, UMLAL, SMULL and SMLAL.
func (c *CPU) multiplyLong(op uint32) {
	const signed = 1 << 22
	a, b := c.R[op&15], c.R[op>>8&15]
	result := uint64(a) * uint64(b)
	if op&signed != 0 {
		result = uint64(int64(int32(a)) * int64(int32(b)))
	}
	if op&accumulates != 0 {
		result += c.long(op)
	}
	if op&setsFlags != 0 {
		c.flags = packFlags(int64(result) < 0, result == 0, c.carried(), c.overflowed())
	}
	c.setLong(op, result)
}

// long returns the pair of registers in which a long multiplication accumulates.
func (c *CPU) long(op uint32) uint64 {
	return uint64(c.R[op>>16&15])<<32 | uint64(c.R[op>>12&15])
}

func (c *CPU) setLong(op uint32, value uint64) {
	c.R[op>>12&15], c.R[op>>16&15] = uint32(value), uint32(value>>32)
}

// multiplyHalves executes the signed multiplications that take the top or bottom half of a register.
func (c *CPU) multiplyHalves(op uint32) {
	x, y := op>>5&1, op>>6&1
	a, b := int64(int16(c.R[op&15]>>(16*x))), int64(int16(c.R[op>>8&15]>>(16*y)))
	addend, destination := int64(int32(c.R[op>>12&15])), &c.R[op>>16&15]
	switch op >> 21 & 3 {
	case 0: // SMLAxy
		*destination = c.wrap(a*b + addend)
	case 1: // SMLAWy, or with x set SMULWy
		if x != 0 {
			addend = 0
		}
		*destination = c.wrap(int64(int32(c.R[op&15]))*b>>16 + addend)
	case 2: // SMLALxy
		c.setLong(op, c.long(op)+uint64(a*b))
	case 3: // SMULxy
		*destination = uint32(a * b)
	}
}

// addSaturating executes QADD, QSUB, QDADD and QDSUB.
func (c *CPU) addSaturating(op uint32) {
	const subtracts, doubles = 1 << 21, 1 << 22
	a, b := int64(int32(c.R[op&15])), int64(int32(c.R[op>>16&15]))
	if op&doubles != 0 {
		b = c.saturate(2 * b)
	}
	if op&subtracts != 0 {
		b = -b
	}
	c.R[op>>12&15] = uint32(c.saturate(a + b))
}

// saturate clamps a value to a signed word, and sets Q if that changes it.
func (c *CPU) saturate(value int64) int64 {
	clamped := min(max(value, math.MinInt32), math.MaxInt32)
	c.Q = c.Q || clamped != value
	return clamped
}

// wrap cuts a value to a signed word, and sets Q if that changes it.
func (c *CPU) wrap(value int64) uint32 {
	c.Q = c.Q || int64(int32(value)) != value
	return uint32(value)
}
