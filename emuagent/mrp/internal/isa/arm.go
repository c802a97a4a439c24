package isa

// armWord is an ARM instruction.
type armWord uint32

func (w armWord) bit(n uint) bool                 { return w>>n&1 != 0 }
func (w armWord) register(n uint) Register        { return Register(w >> n & 15) }
func (w armWord) matches(mask, want armWord) bool { return w&mask == want }

func decodeARM(word uint32, at Location) Instruction {
	const unconditional = 15
	w := armWord(word)
	var in Instruction
	switch condition := Condition(w >> 28); {
	case condition != unconditional:
		in = w.decode(at)
		in.Condition = condition
	case w.matches(0x0E000000, 0x0A000000): // BLX
		in = Instruction{Kind: Branch, Condition: Always, Links: true, Target: w.target(at) + word>>24&1*2 + 1}
	}
	in.At, in.Next, in.PC = at, at+4, at+8
	return in
}

func (w armWord) decode(at Location) Instruction {
	switch {
	case w.matches(0x0FC000F0, 0x00000090):
		return w.multiply(Multiply)
	case w.matches(0x0F8000F0, 0x00800090):
		return w.multiply(MultiplyLong)
	case w.matches(0x0FF00090, 0x01600080):
		return w.multiply(MultiplyHalves)
	case w.matches(0x0E000090, 0x00000090):
		return w.narrowTransfer()
	case w.matches(0x0FF000D0, 0x01200010):
		return Instruction{Kind: BranchExchange, Rm: w.register(0), Links: w.bit(5)}
	case w.matches(0x0FF000F0, 0x01600010):
		return Instruction{Kind: CountZeros, Rd: w.register(12), Rm: w.register(0)}
	case w.matches(0x0D900000, 0x01000000): // a comparison that sets no flags means something else
		return Instruction{}
	case w.matches(0x0E000000, 0x00000000):
		return w.data(w.shiftedRegister())
	case w.matches(0x0E000000, 0x02000000):
		return w.data(Operand{Value: number(uint32(w & 0xFF)), Shift: ROR, Amount: number(uint32(w >> 8 & 15 * 2))})
	case w.matches(0x0E000000, 0x04000000):
		return w.wordOrByteTransfer(Operand{Value: number(uint32(w & 0xFFF))})
	case w.matches(0x0E000010, 0x06000000):
		return w.wordOrByteTransfer(w.shiftedRegister())
	case w.matches(0x0E400000, 0x08000000):
		return w.listTransfer()
	case w.matches(0x0E000000, 0x0A000000):
		return Instruction{Kind: Branch, Target: w.target(at), Links: w.bit(24)}
	}
	return Instruction{}
}

func (w armWord) target(at Location) Location { return at + 8 + signExtend(uint32(w), 24)*4 }

func (w armWord) shiftedRegister() Operand {
	shift := Shift(w >> 5 & 3)
	if w.bit(4) {
		return Operand{Value: register(w.register(0)), Shift: shift, Amount: register(w.register(8))}
	}
	return shiftedByField(w.register(0), shift, uint32(w>>7&31))
}

func (w armWord) data(operand Operand) Instruction {
	return Instruction{
		Kind: Data, Operation: Operation(w >> 21 & 15), SetsFlags: w.bit(20),
		Rd: w.register(12), Rn: w.register(16), Operand: operand,
	}
}

func (w armWord) multiply(kind Kind) Instruction {
	return Instruction{
		Kind: kind, Rd: w.register(16), Rn: w.register(12), Rs: w.register(8), Rm: w.register(0),
		SetsFlags: w.bit(20), Accumulates: w.bit(21), Signed: w.bit(22), TopOfRm: w.bit(5), TopOfRs: w.bit(6),
	}
}

func (w armWord) transfer(width uint32, offset Operand) Instruction {
	in := Instruction{
		Kind: Store, Rd: w.register(12), Rn: w.register(16), Width: width, Operand: offset,
		Descends: !w.bit(23), OffsetsFirst: w.bit(24), WritesBack: w.bit(21) || !w.bit(24),
	}
	if w.bit(20) {
		in.Kind = Load
	}
	return in
}

func (w armWord) wordOrByteTransfer(offset Operand) Instruction {
	if w.bit(22) {
		return w.transfer(1, offset)
	}
	return w.transfer(4, offset)
}

// narrowTransfer decodes LDRH, LDRSH, LDRSB and STRH. Swaps and pairs lie among them.
func (w armWord) narrowTransfer() Instruction {
	half, signed, loads := w.bit(5), w.bit(6), w.bit(20)
	if !half && !signed || signed && !loads {
		return Instruction{}
	}
	offset := register(w.register(0))
	if w.bit(22) {
		offset = number(uint32(w>>4&0xF0 | w&15))
	}
	in := w.transfer(1+uint32(w>>5&1), Operand{Value: offset})
	in.Signed = signed
	return in
}

func (w armWord) listTransfer() Instruction {
	in := Instruction{
		Kind: StoreList, Rn: w.register(16), List: uint16(w),
		Descends: !w.bit(23), OffsetsFirst: w.bit(24), WritesBack: w.bit(21),
	}
	if w.bit(20) {
		in.Kind = LoadList
	}
	return in
}
