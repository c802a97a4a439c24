package arm

import (
	"slices"
	"strings"
)

// A kind is a class of instructions that one case of an interpreter loop executes. Kinds are
// dense, so that the compiler turns each loop's switch into a jump table.
type (
	thumbKind uint8
	armKind   uint8
)

const (
	thumbUndefined thumbKind = iota
	thumbLSLImmediate
	thumbLSRImmediate
	thumbASRImmediate
	thumbADDRegister
	thumbSUBRegister
	thumbADDImmediate3
	thumbSUBImmediate3
	thumbMOVImmediate8
	thumbCMPImmediate8
	thumbADDImmediate8
	thumbSUBImmediate8
	thumbAND
	thumbEOR
	thumbLSL
	thumbLSR
	thumbASR
	thumbADC
	thumbSBC
	thumbROR
	thumbTST
	thumbNEG
	thumbCMP
	thumbCMN
	thumbORR
	thumbMUL
	thumbBIC
	thumbMVN
	thumbADDHigh
	thumbCMPHigh
	thumbMOVHigh
	thumbBX
	thumbBLX
	thumbLDRLiteral
	thumbSTRRegister
	thumbSTRHRegister
	thumbSTRBRegister
	thumbLDRSBRegister
	thumbLDRRegister
	thumbLDRHRegister
	thumbLDRBRegister
	thumbLDRSHRegister
	thumbSTRImmediate
	thumbLDRImmediate
	thumbSTRBImmediate
	thumbLDRBImmediate
	thumbSTRHImmediate
	thumbLDRHImmediate
	thumbSTRStack
	thumbLDRStack
	thumbAddressFromPC
	thumbAddressFromSP
	thumbRaiseSP
	thumbLowerSP
	thumbPUSH
	thumbPOP
	thumbPOPReturn
	thumbSTM
	thumbLDM
	thumbBEQ
	thumbBNE
	thumbBGE
	thumbBLT
	thumbBGT
	thumbBLE
	thumbBOtherCondition
	thumbSWI
	thumbB
	thumbCallPrefix
	thumbBLSuffix
	thumbBLXSuffix
)

// thumbKinds is indexed by bits 15-6 of an instruction.
var thumbKinds = [1 << 10]thumbKind(expand(10, []encoding[thumbKind]{
	{"00000", thumbLSLImmediate},
	{"00001", thumbLSRImmediate},
	{"00010", thumbASRImmediate},
	{"00011 00", thumbADDRegister},
	{"00011 01", thumbSUBRegister},
	{"00011 10", thumbADDImmediate3},
	{"00011 11", thumbSUBImmediate3},
	{"001 00", thumbMOVImmediate8},
	{"001 01", thumbCMPImmediate8},
	{"001 10", thumbADDImmediate8},
	{"001 11", thumbSUBImmediate8},
	{"010000 0000", thumbAND},
	{"010000 0001", thumbEOR},
	{"010000 0010", thumbLSL},
	{"010000 0011", thumbLSR},
	{"010000 0100", thumbASR},
	{"010000 0101", thumbADC},
	{"010000 0110", thumbSBC},
	{"010000 0111", thumbROR},
	{"010000 1000", thumbTST},
	{"010000 1001", thumbNEG},
	{"010000 1010", thumbCMP},
	{"010000 1011", thumbCMN},
	{"010000 1100", thumbORR},
	{"010000 1101", thumbMUL},
	{"010000 1110", thumbBIC},
	{"010000 1111", thumbMVN},
	{"010001 00", thumbADDHigh},
	{"010001 01", thumbCMPHigh},
	{"010001 10", thumbMOVHigh},
	{"010001 11 0", thumbBX},
	{"010001 11 1", thumbBLX},
	{"01001", thumbLDRLiteral},
	{"0101 000", thumbSTRRegister},
	{"0101 001", thumbSTRHRegister},
	{"0101 010", thumbSTRBRegister},
	{"0101 011", thumbLDRSBRegister},
	{"0101 100", thumbLDRRegister},
	{"0101 101", thumbLDRHRegister},
	{"0101 110", thumbLDRBRegister},
	{"0101 111", thumbLDRSHRegister},
	{"0110 0", thumbSTRImmediate},
	{"0110 1", thumbLDRImmediate},
	{"0111 0", thumbSTRBImmediate},
	{"0111 1", thumbLDRBImmediate},
	{"1000 0", thumbSTRHImmediate},
	{"1000 1", thumbLDRHImmediate},
	{"1001 0", thumbSTRStack},
	{"1001 1", thumbLDRStack},
	{"1010 0", thumbAddressFromPC},
	{"1010 1", thumbAddressFromSP},
	{"1011 0000 0", thumbRaiseSP},
	{"1011 0000 1", thumbLowerSP},
	{"1011 010", thumbPUSH},
	{"1011 1100", thumbPOP},
	{"1011 1101", thumbPOPReturn},
	{"1100 0", thumbSTM},
	{"1100 1", thumbLDM},
	{"1101 0000", thumbBEQ},
	{"1101 0001", thumbBNE},
	{"1101 1010", thumbBGE},
	{"1101 1011", thumbBLT},
	{"1101 1100", thumbBGT},
	{"1101 1101", thumbBLE},
	{"1101 1110", thumbUndefined},
	{"1101 1111", thumbSWI},
	{"1101", thumbBOtherCondition},
	{"111 00", thumbB},
	{"111 01", thumbBLXSuffix},
	{"111 10", thumbCallPrefix},
	{"111 11", thumbBLSuffix},
}))

const (
	armUndefined armKind = iota
	armDataImmediate
	armDataShiftedByImmediate
	armDataShiftedByRegister
	armMultiply
	armMultiplyLong
	armMultiplyHalves
	armSaturate
	armCLZ
	armMRS
	armMSRRegister
	armMSRImmediate
	armSwap
	armTransferImmediate
	armTransferRegister
	armTransferNarrow
	armTransferPair
	armTransferList
	armB
	armBL
	armBX
	armBLX
	armCoprocessorRegister
	armSWI
	armUnconditional
)

// armKinds is indexed by bits 27-20 and 7-4 of an instruction that has a condition.
var armKinds = [1 << 12]armKind(expand(12, []encoding[armKind]{
	{"000000xx 1001", armMultiply},
	{"00001xxx 1001", armMultiplyLong},
	{"00010x00 1001", armSwap},
	{"000xxxxx 1001", armUndefined},
	{"000xxxx0 11x1", armTransferPair},
	{"000xxxxx 1xx1", armTransferNarrow},
	// These lie where the comparisons would be if they could leave the flags alone.
	{"00010000 0000", armMRS},
	{"00010010 0000", armMSRRegister},
	{"00010010 0001", armBX},
	{"00010010 0011", armBLX},
	{"00010110 0001", armCLZ},
	{"00010xx0 0101", armSaturate},
	{"00010xx0 1xx0", armMultiplyHalves},
	{"00110010", armMSRImmediate},
	{"00x10xx0", armUndefined},

	{"000xxxxx xxx0", armDataShiftedByImmediate},
	{"000xxxxx 0xx1", armDataShiftedByRegister},
	{"001", armDataImmediate},
	{"010", armTransferImmediate},
	{"011xxxxx xxx0", armTransferRegister},
	{"100xx0", armTransferList},
	{"1010", armB},
	{"1011", armBL},
	{"1110xxxx xxx1", armCoprocessorRegister},
	{"1111", armSWI},
}))

func decodeThumb(op uint32) thumbKind { return thumbKinds[op>>6&0x3FF] }
func decodeARM(op uint32) armKind     { return armKinds[op>>16&0xFF0|op>>4&15] }

// An encoding gives a kind to the indexes that start with a pattern of bits, in which x matches
// either value and spaces are for the eye.
type encoding[K ~uint8] struct {
	pattern string
	kind    K
}

// expand makes the table for indexes of a width. The first encoding that matches wins, and an
// index that none matches is undefined.
func expand[K ~uint8](width int, encodings []encoding[K]) []K {
	table := make([]K, 1<<width)
	for _, e := range slices.Backward(encodings) {
		var mask, want int
		for i, symbol := range strings.ReplaceAll(e.pattern, " ", "") {
			if symbol != 'x' {
				mask |= 1 << (width - 1 - i)
				want |= int(symbol-'0') << (width - 1 - i)
			}
		}
		for index := range table {
			if index&mask == want {
				table[index] = e.kind
			}
		}
	}
	return table
}
