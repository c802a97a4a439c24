package wasm

import "encoding/binary"

// Instructions of the binary format.
const (
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0B
	opBranch       = 0x0C
	opBranchTable  = 0x0E
	opReturn       = 0x0F
	opCallIndirect = 0x11
	opDrop         = 0x1A
	opSelect       = 0x1B
	opGet          = 0x20
	opSet          = 0x21
	opGetGlobal    = 0x23
	opSetGlobal    = 0x24

	opLoad         = 0x28
	opLoad8Signed  = 0x2C
	opLoad8        = 0x2D
	opLoad16Signed = 0x2E
	opLoad16       = 0x2F
	opStore        = 0x36
	opStore8       = 0x3A
	opStore16      = 0x3B
	opConst        = 0x41
	opConst64      = 0x42

	opEqual      = 0x46
	opNotEqual   = 0x47
	opLess       = 0x48
	opBelow      = 0x49
	opGreater    = 0x4A
	opAbove      = 0x4B
	opNotGreater = 0x4C
	opNotAbove   = 0x4D
	opNotLess    = 0x4E
	opNotBelow   = 0x4F

	opLeadingZeros     = 0x67
	opAdd              = 0x6A
	opSub              = 0x6B
	opMul              = 0x6C
	opAnd              = 0x71
	opOr               = 0x72
	opXor              = 0x73
	opShiftLeft        = 0x74
	opShiftRightSigned = 0x75
	opShiftRight       = 0x76
	opRotateRight      = 0x78

	opMul64        = 0x7E
	opShiftRight64 = 0x88
	opNarrow       = 0xA7
	opWidenSigned  = 0xAC
	opWiden        = 0xAD

	opExtended   = 0xFC
	opMemoryCopy = 0x0A // after opExtended
)

// Types.
const (
	typeNone     = 0x40
	typeFunction = 0x60
	typeFuncRef  = 0x70
	typeI32      = 0x7F
)

func code(bytes ...byte) string { return string(bytes) }

func appendUnsigned(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

// appendSigned writes signed LEB128, which is not the zig-zag form of encoding/binary.
func appendSigned(b []byte, n int32) []byte {
	for ; n < -0x40 || n >= 0x40; n >>= 7 {
		b = append(b, byte(n)|0x80)
	}
	return append(b, byte(n)&0x7F)
}

// sized puts their length before some bytes.
func sized(b []byte) []byte { return append(appendUnsigned(nil, len(b)), b...) }

// vector puts their number before some items.
func vector(items ...[]byte) []byte {
	b := appendUnsigned(nil, len(items))
	for _, item := range items {
		b = append(b, item...)
	}
	return b
}
