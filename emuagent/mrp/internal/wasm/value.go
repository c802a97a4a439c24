// Package wasm writes WebAssembly modules. It knows only what the translator needs: 32-bit
// integers, one memory and one table.
//
// Values are expressions, which do nothing until a statement of a Function uses them.
package wasm

import (
	"encoding/binary"
	"math/bits"
)

// Value is an expression that gives a 32-bit integer. Operations on constants give constants.
// The zero Value is no expression at all.
type Value struct {
	code     string
	form     form
	constant uint32
}

type form uint8

const (
	compound form = iota
	constant
	variable
)

// Const is a number.
func Const(n uint32) Value {
	return Value{string(appendSigned([]byte{opConst}, int32(n))), constant, n}
}

// Constant returns the number that v is, if that is known already.
func (v Value) Constant() (n uint32, known bool) { return v.constant, v.form == constant }

// Simple reports whether v is a constant or a local, and so costs nothing to repeat.
func (v Value) Simple() bool { return v.form != compound }

// Width is the size of an access to memory, in bytes.
type Width = uint32

// Load reads an unsigned number at address+offset. The sum does not wrap around.
func Load(width Width, address Value, offset uint32) Value {
	return Value{code: address.code + access([...]byte{1: opLoad8, 2: opLoad16, 4: opLoad}[width], offset)}
}

// LoadSigned is Load for a signed number.
func LoadSigned(width Width, address Value, offset uint32) Value {
	return Value{code: address.code + access([...]byte{1: opLoad8Signed, 2: opLoad16Signed, 4: opLoad}[width], offset)}
}

func access(op byte, offset uint32) string {
	const anyAlignment = 0
	return string(binary.AppendUvarint([]byte{op, anyAlignment}, uint64(offset)))
}

// Select is yes unless condition is zero, and otherwise no. It evaluates both.
func Select(condition, yes, no Value) Value {
	switch n, known := condition.Constant(); {
	case !known:
		return Value{code: yes.code + no.code + condition.code + code(opSelect)}
	case n != 0:
		return yes
	}
	return no
}

func (v Value) apply(op byte, w Value, fold func(a, b uint32) uint32) Value {
	if v.form == constant && w.form == constant {
		return Const(fold(v.constant, w.constant))
	}
	return Value{code: v.code + w.code + code(op)}
}

// change is apply for an operation that does nothing if w is zero.
func (v Value) change(op byte, w Value, fold func(a, b uint32) uint32) Value {
	if w.form == constant && w.constant == 0 {
		return v
	}
	return v.apply(op, w, fold)
}

func (v Value) compare(op byte, w Value, holds func(a, b uint32) bool) Value {
	return v.apply(op, w, func(a, b uint32) uint32 {
		if holds(a, b) {
			return 1
		}
		return 0
	})
}

// Arithmetic wraps around.

func (v Value) Add(w Value) Value {
	return v.change(opAdd, w, func(a, b uint32) uint32 { return a + b })
}
func (v Value) Sub(w Value) Value {
	return v.change(opSub, w, func(a, b uint32) uint32 { return a - b })
}
func (v Value) Mul(w Value) Value {
	return v.apply(opMul, w, func(a, b uint32) uint32 { return a * b })
}
func (v Value) And(w Value) Value {
	return v.apply(opAnd, w, func(a, b uint32) uint32 { return a & b })
}
func (v Value) Or(w Value) Value { return v.change(opOr, w, func(a, b uint32) uint32 { return a | b }) }
func (v Value) Xor(w Value) Value {
	return v.change(opXor, w, func(a, b uint32) uint32 { return a ^ b })
}
func (v Value) Not() Value { return v.Xor(Const(1<<32 - 1)) }

// MulHigh is the top half of the 64-bit product.
func (v Value) MulHigh(w Value, signed bool) Value {
	widen := code(opWiden)
	if signed {
		widen = code(opWidenSigned)
	}
	return Value{code: v.code + widen + w.code + widen + code(opMul64, opConst64, 32, opShiftRight64, opNarrow)}
}

// LeadingZeros counts the zero bits above the highest one.
func (v Value) LeadingZeros() Value { return Value{code: v.code + code(opLeadingZeros)} }

// Shifts take their amount modulo 32.

func (v Value) ShiftLeft(w Value) Value {
	return v.change(opShiftLeft, w, func(a, b uint32) uint32 { return a << (b % 32) })
}

func (v Value) ShiftRight(w Value) Value {
	return v.change(opShiftRight, w, func(a, b uint32) uint32 { return a >> (b % 32) })
}

func (v Value) ShiftRightSigned(w Value) Value {
	return v.change(opShiftRightSigned, w, func(a, b uint32) uint32 { return uint32(int32(a) >> (b % 32)) })
}

func (v Value) RotateRight(w Value) Value {
	return v.change(opRotateRight, w, func(a, b uint32) uint32 { return bits.RotateLeft32(a, -int(b%32)) })
}

// Comparisons give 1 or 0. Those that speak of above and below are unsigned.

func (v Value) Equal(w Value) Value {
	return v.compare(opEqual, w, func(a, b uint32) bool { return a == b })
}

func (v Value) NotEqual(w Value) Value {
	return v.compare(opNotEqual, w, func(a, b uint32) bool { return a != b })
}

func (v Value) Below(w Value) Value {
	return v.compare(opBelow, w, func(a, b uint32) bool { return a < b })
}

func (v Value) NotBelow(w Value) Value {
	return v.compare(opNotBelow, w, func(a, b uint32) bool { return a >= b })
}

func (v Value) Above(w Value) Value {
	return v.compare(opAbove, w, func(a, b uint32) bool { return a > b })
}

func (v Value) NotAbove(w Value) Value {
	return v.compare(opNotAbove, w, func(a, b uint32) bool { return a <= b })
}

func (v Value) Less(w Value) Value {
	return v.compare(opLess, w, func(a, b uint32) bool { return int32(a) < int32(b) })
}

func (v Value) NotLess(w Value) Value {
	return v.compare(opNotLess, w, func(a, b uint32) bool { return int32(a) >= int32(b) })
}

func (v Value) Greater(w Value) Value {
	return v.compare(opGreater, w, func(a, b uint32) bool { return int32(a) > int32(b) })
}

func (v Value) NotGreater(w Value) Value {
	return v.compare(opNotGreater, w, func(a, b uint32) bool { return int32(a) <= int32(b) })
}
