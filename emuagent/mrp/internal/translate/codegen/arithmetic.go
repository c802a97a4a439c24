package codegen

import (
	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"
)

var topBit = wasm.Const(31)

func (g *generator) source(s isa.Source) wasm.Value {
	if s.IsRegister {
		return g.get(s.Register)
	}
	return wasm.Const(s.Number)
}

func (g *generator) amount(o isa.Operand) wasm.Value {
	return g.source(o.Amount).And(wasm.Const(0xFF))
}

// shifted shifts as ARM does, by any amount.
func shifted(v wasm.Value, shift isa.Shift, amount wasm.Value) wasm.Value {
	small := amount.Below(wasm.Const(32))
	switch shift {
	case isa.LSL:
		return wasm.Select(small, v.ShiftLeft(amount), zero)
	case isa.LSR:
		return wasm.Select(small, v.ShiftRight(amount), zero)
	case isa.ASR:
		return v.ShiftRightSigned(wasm.Select(small, amount, topBit))
	}
	return v.RotateRight(amount)
}

func (g *generator) operand(o isa.Operand) wasm.Value {
	v := g.source(o.Value)
	if o.Shift == isa.RRX {
		return g.let(g.global(globalCarry).ShiftLeft(topBit).Or(v.ShiftRight(one)))
	}
	return g.let(shifted(v, o.Shift, g.let(g.amount(o))))
}

// setShifterCarry sets C to the last bit that is shifted out of an operand, if any is.
func (g *generator) setShifterCarry(o isa.Operand) {
	if !o.Amount.IsRegister && o.Amount.Number == 0 {
		return
	}
	amount := g.amount(o)
	allButLast := shifted(g.source(o.Value), o.Shift, amount.Sub(one))
	carry := allButLast.And(one)
	if o.Shift == isa.LSL {
		carry = allButLast.ShiftRight(topBit)
	}
	if o.Amount.IsRegister {
		// The old carry is evaluated here, or a row of such shifts would nest without end.
		carry = wasm.Select(amount, carry, g.let(g.global(globalCarry)))
	}
	g.setFlag(globalCarry, carry)
}

func (g *generator) data() {
	in := g.in
	var a, carry wasm.Value
	b := g.operand(in.Operand)
	if in.Operation != isa.MOV && in.Operation != isa.MVN {
		a = g.get(in.Rn)
	}
	if in.Operation == isa.RSB || in.Operation == isa.RSC {
		a, b = b, a
	}
	if in.Operation == isa.SBC || in.Operation == isa.RSC {
		b = b.Not()
	}
	if in.Operation.TakesCarry() {
		carry = g.let(g.global(globalCarry))
	}
	result := g.let(compute(in.Operation, a, b, carry))

	if in.SetsFlags {
		g.setDataFlags(a, b, carry, result)
	}
	switch {
	case in.Operation.Compares():
	case in.Rd != isa.PC:
		g.set(in.Rd, result)
	case in.At&1 != 0: // Unlike a load, this never changes between ARM and Thumb.
		g.jumpIndirect(result.Or(one))
	default:
		g.jumpIndirect(result.And(wasm.Const(3).Not()))
	}
}

// compute takes operands that have been swapped or inverted as the operation asks.
func compute(operation isa.Operation, a, b, carry wasm.Value) wasm.Value {
	switch operation {
	case isa.AND, isa.TST:
		return a.And(b)
	case isa.EOR, isa.TEQ:
		return a.Xor(b)
	case isa.SUB, isa.RSB, isa.CMP:
		return a.Sub(b)
	case isa.ADD, isa.CMN:
		return a.Add(b)
	case isa.ADC, isa.SBC, isa.RSC:
		return a.Add(b).Add(carry)
	case isa.ORR:
		return a.Or(b)
	case isa.BIC:
		return a.And(b.Not())
	case isa.MVN:
		return b.Not()
	}
	return b
}

func (g *generator) setDataFlags(a, b, carry, result wasm.Value) {
	g.setFlag(globalResult, result)
	switch g.in.Operation {
	case isa.SUB, isa.RSB, isa.CMP:
		g.setFlag(globalCarry, a.NotBelow(b))
		g.setFlag(globalOverflow, overflow(a, b.Not(), result))
		g.compared, g.left, g.right = true, a, b
	case isa.ADD, isa.CMN:
		g.setFlag(globalCarry, result.Below(a))
		g.setFlag(globalOverflow, overflow(a, b, result))
	case isa.ADC, isa.SBC, isa.RSC:
		g.setFlag(globalCarry, wasm.Select(carry, result.NotAbove(a), result.Below(a)))
		g.setFlag(globalOverflow, overflow(a, b, result))
	default:
		g.setShifterCarry(g.in.Operand)
	}
}

// overflow is negative if a and b have one sign and their sum has the other.
func overflow(a, b, sum wasm.Value) wasm.Value {
	switch n, known := b.Constant(); {
	case !known:
		return a.Xor(sum).And(b.Xor(sum))
	case a == sum:
		return zero
	case int32(n) < 0:
		return sum.Not().And(a)
	}
	return a.Not().And(sum)
}

func (g *generator) multiply() {
	in := g.in
	product := g.get(in.Rm).Mul(g.get(in.Rs))
	if in.Accumulates {
		product = product.Add(g.get(in.Rn))
	}
	g.set(in.Rd, product)
	if in.SetsFlags {
		g.setFlag(globalResult, g.get(in.Rd))
	}
}

func (g *generator) multiplyLong() {
	in := g.in
	a, b := g.get(in.Rm), g.get(in.Rs)
	low, high := g.let(a.Mul(b)), g.let(a.MulHigh(b, in.Signed))
	if in.Accumulates {
		sum := g.let(low.Add(g.get(in.Rn)))
		low, high = sum, g.let(high.Add(g.get(in.Rd)).Add(sum.Below(low)))
	}
	g.set(in.Rn, low)
	g.set(in.Rd, high)
	if in.SetsFlags {
		g.setFlag(globalResult, high.Or(low.NotEqual(zero)))
	}
}

// half is the top or the bottom of a word, as a signed number.
func half(v wasm.Value, top bool) wasm.Value {
	if !top {
		v = v.ShiftLeft(wasm.Const(16))
	}
	return v.ShiftRightSigned(wasm.Const(16))
}
