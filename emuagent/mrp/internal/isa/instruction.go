// Package isa decodes ARM and Thumb instructions into one form, for the translator.
//
// It covers what compilers put in hot code. The rest, and all that is undefined or that the
// architecture leaves unpredictable in an awkward way, is Unsupported and left to the interpreter.
package isa

import "encoding/binary"

// A Location is the address of an instruction, with bit 0 set if it is Thumb.
type Location = uint32

// Register is the number of one.
type Register uint8

// The registers that have a fixed role.
const (
	SP Register = 13
	LR Register = 14
	PC Register = 15
)

// Kind says which fields of an Instruction count.
type Kind uint8

// The kinds of instruction.
const (
	Unsupported    Kind = iota
	Data                // Rd = Rn Operation Operand
	Multiply            // Rd = Rm * Rs, plus Rn if it Accumulates
	MultiplyLong        // the same with the pair Rd:Rn as the result and the addend
	MultiplyHalves      // Rd = a half of Rm * a half of Rs
	CountZeros          // Rd = the leading zeros of Rm
	Load                // Rd = the Width bytes at Rn, offset by Operand
	Store               // the reverse
	LoadList            // List = the words at Rn
	StoreList           // the reverse
	Branch              // to Target
	BranchExchange      // to the Location in Rm
)

// Condition is when an instruction takes effect.
type Condition uint8

// The conditions, by their numbers in ARM code.
const (
	EQ Condition = iota
	NE
	CS
	CC
	MI
	PL
	VS
	VC
	HI
	LS
	GE
	LT
	GT
	LE
	Always
)

// Opposite is the condition that holds when c does not.
func (c Condition) Opposite() Condition { return c ^ 1 }

// Operation is what a Data instruction computes.
type Operation uint8

// The operations, by their numbers in ARM code.
const (
	AND Operation = iota
	EOR
	SUB
	RSB
	ADD
	ADC
	SBC
	RSC
	TST
	TEQ
	CMP
	CMN
	ORR
	MOV
	BIC
	MVN
)

// Compares reports whether the result only sets the flags.
func (o Operation) Compares() bool { return o >= TST && o <= CMN }

// TakesCarry reports whether the result depends on C.
func (o Operation) TakesCarry() bool { return o >= ADC && o <= RSC }

// Arithmetic reports whether the operation adds or subtracts, and so can set all four flags.
func (o Operation) Arithmetic() bool { return o >= SUB && o <= RSC || o == CMP || o == CMN }

// Shift is what an operand passes through.
type Shift uint8

// The shifts. RRX rotates by one, through the carry.
const (
	LSL Shift = iota
	LSR
	ASR
	ROR
	RRX
)

// Source is a register or a number.
type Source struct {
	IsRegister bool
	Register   Register
	Number     uint32
}

// Operand is a value shifted by an amount. Of a register, only the low byte is the amount.
type Operand struct {
	Value, Amount Source
	Shift         Shift
}

// Instruction is a decoded one. The two halves of a Thumb call make one.
type Instruction struct {
	Kind      Kind
	Condition Condition
	// At is where it is, and Next what follows it. PC is what it reads from that register.
	At, Next Location
	PC       uint32

	Rd, Rn, Rm, Rs Register
	Operation      Operation
	Operand        Operand
	SetsFlags      bool
	Accumulates    bool
	Signed         bool
	// TopOfRm and TopOfRs choose the halves to multiply.
	TopOfRm, TopOfRs bool

	Width uint32
	List  uint16
	// Descends says that the offset is subtracted, and OffsetsFirst that the access comes after that.
	Descends, OffsetsFirst, WritesBack bool

	Target Location
	Links  bool
}

// Decode reads the instruction at the start of code, which lies at a location.
func Decode(code []byte, at Location) Instruction {
	var padded [4]byte
	available := uint32(copy(padded[:], code))
	word := binary.LittleEndian.Uint32(padded[:])

	var in Instruction
	if at&1 != 0 {
		in = decodeThumb(word&0xFFFF, word>>16, at)
	} else {
		in = decodeARM(word, at)
	}
	if in.Next-at > available || in.awkward() {
		return Instruction{Condition: Always, At: at, Next: in.Next}
	}
	return in
}

// awkward reports whether an instruction uses PC as compilers do not.
func (in *Instruction) awkward() bool {
	switch in.Kind {
	case Data:
		return in.Rd == PC && in.SetsFlags
	case Multiply, MultiplyHalves, CountZeros:
		return in.Rd == PC
	case MultiplyLong:
		return in.Rd == PC || in.Rn == PC
	case Load, Store:
		return in.Rn == PC && in.WritesBack
	case LoadList, StoreList:
		return in.Rn == PC || in.List == 0
	}
	return in.Kind == Unsupported
}

// Count is how many instructions the interpreter takes this for.
func (in *Instruction) Count() uint32 {
	if in.At&1 != 0 {
		return (in.Next - in.At) / 2
	}
	return 1
}

// Lists reports whether a register is in the List.
func (in *Instruction) Lists(r Register) bool { return in.List>>r&1 != 0 }

// Listed returns the registers in the List, the lowest first.
func (in *Instruction) Listed() (registers []Register) {
	for r := range PC + 1 {
		if in.Lists(r) {
			registers = append(registers, r)
		}
	}
	return registers
}

// Jumps reports whether the instruction, if its condition holds, chooses which comes next.
// One that is Unsupported might.
func (in *Instruction) Jumps() bool {
	switch in.Kind {
	case Unsupported, Branch, BranchExchange:
		return true
	case Data, Load:
		return in.Rd == PC
	}
	return in.Kind == LoadList && in.Lists(PC)
}

// FallsThrough reports whether the next instruction may run straight after this.
func (in *Instruction) FallsThrough() bool { return !in.Jumps() || in.Condition != Always }

func number(n uint32) Source     { return Source{Number: n} }
func register(r Register) Source { return Source{IsRegister: true, Register: r} }

// shiftedByField reads a five-bit amount, where zero mostly stands for something else.
func shiftedByField(r Register, shift Shift, amount uint32) Operand {
	switch {
	case amount != 0 || shift == LSL:
	case shift == ROR:
		shift, amount = RRX, 1
	default:
		amount = 32
	}
	return Operand{Value: register(r), Shift: shift, Amount: number(amount)}
}

func signExtend(value uint32, width uint) uint32 {
	return uint32(int32(value<<(32-width)) >> (32 - width))
}
