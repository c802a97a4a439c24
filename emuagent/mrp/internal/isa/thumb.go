package isa

// thumbWord is a Thumb instruction. Each is decoded as the ARM instruction that does the same.
type thumbWord uint32

func (w thumbWord) bit(n uint) bool            { return w>>n&1 != 0 }
func (w thumbWord) low(n uint) Register        { return Register(w >> n & 7) }
func (w thumbWord) field(n, width uint) uint32 { return uint32(w) >> n & (1<<width - 1) }

// The top five bits of the halves of a call.
const (
	callPrefix = 0b11110
	blSuffix   = 0b11111
	blxSuffix  = 0b11101
)

func decodeThumb(first, second uint32, at Location) Instruction {
	w, size, pc := thumbWord(first), uint32(2), at&^1+4
	in := w.decode(at + 4)
	switch top := w >> 11; {
	case top == 0b01001 || top == 0b10100: // a literal, or its address
		pc &^= 3
	case top == callPrefix && (second>>11 == blSuffix || second>>11 == blxSuffix && second&1 == 0):
		in, size = Instruction{Kind: Branch, Links: true, Target: at + 4 + signExtend(first, 11)<<12 + second&0x7FF*2}, 4
		if second>>11 == blxSuffix {
			in.Target &^= 3
		}
	}
	if w>>12 != 0b1101 {
		in.Condition = Always
	}
	in.At, in.Next, in.PC = at, at+size, pc
	return in
}

func (w thumbWord) decode(branchesFrom Location) Instruction {
	byte8, words8 := number(w.field(0, 8)), number(4*w.field(0, 8))
	switch top := w >> 11; top {
	case 0b00000, 0b00001, 0b00010:
		return shifting(w.low(0), shiftedByField(w.low(3), Shift(top), w.field(6, 5)))
	case 0b00011:
		operand := register(w.low(6))
		if w.bit(10) {
			operand = number(w.field(6, 3))
		}
		return flagged([]Operation{ADD, SUB}[w.field(9, 1)], w.low(0), w.low(3), operand)
	case 0b00100, 0b00101, 0b00110, 0b00111:
		return flagged([]Operation{MOV, CMP, ADD, SUB}[top&3], w.low(8), w.low(8), byte8)
	case 0b01000:
		if w.bit(10) {
			return w.highRegisters()
		}
		return w.twoRegisters()
	case 0b01001:
		return transfer(true, 4, w.low(8), PC, words8)
	case 0b01010, 0b01011:
		form := w.field(9, 3) // STR, STRH, STRB, LDRSB, LDR, LDRH, LDRB, LDRSH
		in := transfer(form >= 3, []uint32{4, 2, 1, 1, 4, 2, 1, 2}[form], w.low(0), w.low(3), register(w.low(6)))
		in.Signed = form&3 == 3
		return in
	case 0b01100, 0b01101:
		return w.offsetTransfer(4)
	case 0b01110, 0b01111:
		return w.offsetTransfer(1)
	case 0b10000, 0b10001:
		return w.offsetTransfer(2)
	case 0b10010, 0b10011:
		return transfer(w.bit(11), 4, w.low(8), SP, words8)
	case 0b10100:
		return plain(ADD, w.low(8), PC, words8)
	case 0b10101:
		return plain(ADD, w.low(8), SP, words8)
	case 0b10110, 0b10111:
		return w.stack()
	case 0b11000:
		return Instruction{Kind: StoreList, Rn: w.low(8), List: uint16(w & 0xFF), WritesBack: true}
	case 0b11001:
		return Instruction{Kind: LoadList, Rn: w.low(8), List: uint16(w & 0xFF), WritesBack: true}
	case 0b11010, 0b11011:
		if condition := Condition(w.field(8, 4)); condition < Always {
			return Instruction{Kind: Branch, Condition: condition, Target: branchesFrom + 2*signExtend(uint32(w), 8)}
		}
	case 0b11100:
		return Instruction{Kind: Branch, Target: branchesFrom + 2*signExtend(uint32(w), 11)}
	}
	return Instruction{}
}

func (w thumbWord) twoRegisters() Instruction {
	rd, rm := w.low(0), w.low(3)
	shifted := func(shift Shift) Instruction {
		return shifting(rd, Operand{Value: register(rd), Shift: shift, Amount: register(rm)})
	}
	// Most have the number of their ARM operation. These take the place of those that Thumb lacks.
	switch operation := Operation(w.field(6, 4)); operation {
	case SUB:
		return shifted(LSL)
	case RSB:
		return shifted(LSR)
	case ADD:
		return shifted(ASR)
	case RSC:
		return shifted(ROR)
	case TEQ:
		return flagged(RSB, rd, rm, number(0))
	case MOV:
		return Instruction{Kind: Multiply, Rd: rd, Rm: rd, Rs: rm, SetsFlags: true}
	default:
		return flagged(operation, rd, rd, register(rm))
	}
}

func (w thumbWord) highRegisters() Instruction {
	rd, rm := w.low(0)|Register(w>>4&8), Register(w.field(3, 4))
	switch w.field(8, 2) {
	case 0:
		return plain(ADD, rd, rd, register(rm))
	case 1:
		return flagged(CMP, 0, rd, register(rm))
	case 2:
		return plain(MOV, rd, rd, register(rm))
	}
	return Instruction{Kind: BranchExchange, Rm: rm, Links: w.bit(7)}
}

func (w thumbWord) offsetTransfer(width uint32) Instruction {
	return transfer(w.bit(11), width, w.low(0), w.low(3), number(width*w.field(6, 5)))
}

func (w thumbWord) stack() Instruction {
	low, extra := uint16(w&0xFF), uint16(w>>8&1)
	switch w >> 8 {
	case 0xB0:
		return plain([]Operation{ADD, SUB}[w.field(7, 1)], SP, SP, number(4*w.field(0, 7)))
	case 0xB4, 0xB5:
		return Instruction{Kind: StoreList, Rn: SP, List: low | extra<<LR, Descends: true, OffsetsFirst: true, WritesBack: true}
	case 0xBC, 0xBD:
		return Instruction{Kind: LoadList, Rn: SP, List: low | extra<<PC, WritesBack: true}
	}
	return Instruction{}
}

func plain(operation Operation, rd, rn Register, operand Source) Instruction {
	return Instruction{Kind: Data, Operation: operation, Rd: rd, Rn: rn, Operand: Operand{Value: operand}}
}

func flagged(operation Operation, rd, rn Register, operand Source) Instruction {
	in := plain(operation, rd, rn, operand)
	in.SetsFlags = true
	return in
}

func shifting(rd Register, operand Operand) Instruction {
	return Instruction{Kind: Data, Operation: MOV, Rd: rd, Operand: operand, SetsFlags: true}
}

func transfer(loads bool, width uint32, rd, rn Register, offset Source) Instruction {
	in := Instruction{Kind: Store, Width: width, Rd: rd, Rn: rn, Operand: Operand{Value: offset}, OffsetsFirst: true}
	if loads {
		in.Kind = Load
	}
	return in
}
