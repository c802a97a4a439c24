package arm

import "math/bits"

// flags holds N, Z, C and V in the form that is cheapest to write, since most instructions set
// them and few read them.
type flags struct {
	result   int64  // N is its sign, and Z is whether its low word is zero, so both can be set
	carry    uint32 // 0 or 1
	overflow uint32 // V is bit 31
}

func packFlags(n, z, c, v bool) flags {
	return flags{result: int64(bit(n))<<63 | int64(bit(!z)), carry: bit(c), overflow: bit(v) << 31}
}

func bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

func (f *flags) negative() bool   { return f.result < 0 }
func (f *flags) zero() bool       { return uint32(f.result) == 0 }
func (f *flags) carried() bool    { return f.carry != 0 }
func (f *flags) overflowed() bool { return int32(f.overflow) < 0 }
func (f *flags) less() bool       { return f.result^int64(int32(f.overflow)) < 0 }

// nzcv returns the flags as the top four bits of the status register hold them.
func (f *flags) nzcv() uint32 {
	return uint32(uint64(f.result)>>63)<<3 | bit(f.zero())<<2 | f.carry<<1 | f.overflow>>31
}

// The values of nzcv in which a flag is set, as sets with one bit for each value.
const (
	whenN uint16 = 0xFF00
	whenZ uint16 = 0xF0F0
	whenC uint16 = 0xCCCC
	whenV uint16 = 0xAAAA

	whenHigher = whenC &^ whenZ
	whenLess   = whenN ^ whenV
)

// conditions gives the values of nzcv that satisfy each condition code.
var conditions = [16]uint16{
	whenZ, ^whenZ, whenC, ^whenC, whenN, ^whenN, whenV, ^whenV,
	whenHigher, ^whenHigher, ^whenLess, whenLess, ^(whenLess | whenZ), whenLess | whenZ,
	0xFFFF, 0xFFFF,
}

// holds reports whether the flags satisfy a condition code, without a branch.
func (f *flags) holds(condition uint32) bool {
	return uint32(conditions[condition&15])>>(f.nzcv()&15)&1 != 0
}

// test sets N and Z from a value, and returns it.
func (f *flags) test(value uint32) uint32 {
	f.result = int64(int32(value))
	return value
}

// testShifted sets N, Z and C from the outcome of a shift, and returns its result.
func (f *flags) testShifted(value, carry uint32) uint32 {
	f.carry = carry
	return f.test(value)
}

// add returns a+b and sets all four flags.
func (f *flags) add(a, b uint32) uint32 {
	sum := a + b
	f.carry = bit(sum < a)
	f.overflow = (a ^ sum) & (b ^ sum)
	return f.test(sum)
}

// subtract returns a-b and sets all four flags.
func (f *flags) subtract(a, b uint32) uint32 {
	difference := a - b
	f.carry = bit(a >= b)
	f.overflow = (a ^ b) & (a ^ difference)
	return f.test(difference)
}

// addWithCarry returns a+b+C and sets all four flags. With b inverted it subtracts with borrow.
func (f *flags) addWithCarry(a, b uint32) uint32 {
	wide := uint64(a) + uint64(b) + uint64(f.carry)
	sum := uint32(wide)
	f.carry = uint32(wide >> 32)
	f.overflow = (a ^ sum) & (b ^ sum)
	return f.test(sum)
}

// The shifts take an amount from 0 to 255 and the carry flag. They return the result and the last
// bit shifted out, or the same carry if the amount is zero.

func shiftLeft(value, amount, carry uint32) (result, carryOut uint32) {
	wide := (uint64(carry)<<32 | uint64(value)) << amount
	return uint32(wide), uint32(wide>>32) & 1
}

func shiftRight(value, amount, carry uint32) (result, carryOut uint32) {
	wide := (uint64(value)<<1 | uint64(carry)) >> amount
	return uint32(wide >> 1), uint32(wide) & 1
}

func shiftRightSigned(value, amount, carry uint32) (result, carryOut uint32) {
	wide := (int64(int32(value))<<1 | int64(carry)) >> amount
	return uint32(wide >> 1), uint32(wide) & 1
}

func rotateRight(value, amount, carry uint32) (result, carryOut uint32) {
	if amount == 0 {
		return value, carry
	}
	result = bits.RotateLeft32(value, -int(amount))
	return result, result >> 31
}

// rightAmount reads the low five bits of a field as the amount of a right shift, where 0 means 32.
func rightAmount(field uint32) uint32 {
	return (field-1)&31 + 1
}

// signExtend widens the low bits of a value.
func signExtend(value uint32, width uint) uint32 {
	return uint32(int32(value<<(32-width)) >> (32 - width))
}
