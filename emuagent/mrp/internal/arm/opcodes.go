package arm

// The interpreter switches on the bits of an instruction where they lie. The cases are then far
// apart, so the compiler makes a tree of comparisons and not a jump table. That is on purpose: a
// host predicts those branches far better than one indirect jump, and real games run much
// faster for it. A benchmark of one short loop does not show that, so try any change on games.

// Masks for the top bits of a Thumb instruction.
const (
	top5  = 0xF800
	top7  = 0xFE00
	top8  = 0xFF00
	top10 = 0xFFC0
)

// Thumb instructions, and groups of them, by their top five bits.
const (
	thumbLSLImmediate = iota << 11
	thumbLSRImmediate
	thumbASRImmediate
	thumbAddSubtractGroup
	thumbMOVImmediate8
	thumbCMPImmediate8
	thumbADDImmediate8
	thumbSUBImmediate8
	thumbRegisterGroup
	thumbLDRLiteral
	thumbIndexedGroup
	thumbIndexedLoadGroup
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
	thumbStackGroup
	thumbPopGroup
	thumbSTM
	thumbLDM
	thumbConditionGroup
	thumbSignedConditionGroup
	thumbB
	thumbBLXSuffix
	thumbCallPrefix
	thumbBLSuffix
)

const (
	thumbADDRegister = thumbAddSubtractGroup | iota<<9
	thumbSUBRegister
	thumbADDImmediate3
	thumbSUBImmediate3
)

const (
	thumbAND = thumbRegisterGroup | iota<<6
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
)

const (
	thumbADDHigh = 0x4400
	thumbCMPHigh = 0x4500
	thumbMOVHigh = 0x4600
	thumbBX      = 0x4700
	thumbLinks   = 1 << 7 // makes BX into BLX
)

const (
	thumbSTRRegister = thumbIndexedGroup | iota<<9
	thumbSTRHRegister
	thumbSTRBRegister
	thumbLDRSBRegister
	thumbLDRRegister
	thumbLDRHRegister
	thumbLDRBRegister
	thumbLDRSHRegister
)

const (
	thumbAdjustSP  = 0xB000
	thumbLowers    = 1 << 7 // makes the adjustment negative
	thumbPUSH      = 0xB400
	thumbPUSHLink  = 0xB500
	thumbPOP       = 0xBC00
	thumbPOPReturn = 0xBD00
)

// The common conditions have cases of their own, which need only the flags that they test.
const (
	thumbBEQ     = 0xD000
	thumbBNE     = 0xD100
	thumbBGE     = 0xDA00
	thumbBLT     = 0xDB00
	thumbBGT     = 0xDC00
	thumbBLE     = 0xDD00
	thumbBAlways = 0xDE00 // reserved
	thumbSWI     = 0xDF00
)

// Groups of ARM instructions.
const (
	armDataRegister = iota << 25
	armDataImmediate
	armTransferImmediate
	armTransferRegister
	armTransferList
	armBranch

	armGroupBits     = 7 << 25
	armUnconditional = 8 << 25 // told by its condition field, and not by armGroupBits
)

const (
	// extraBits cannot both be set in a shifted operand.
	extraBits = 0x90
	armLinks  = 1 << 24 // makes B into BL

	armSWI             = 0x0F000000
	armCoprocessorBits = 0x0F000F10
	armCoprocessor15   = 0x0E000F10 // MCR and MRC
)

// The control instructions, by armOperationBits and bits 7-4.
const (
	armOperationBits = 0x01F00000

	armMRS              = 0x01000000
	armMSR              = 0x01200000
	armBX               = 0x01200010
	armBLX              = 0x01200030
	armCLZ              = 0x01600010
	armQADD             = 0x01000050
	armQSUB             = 0x01200050
	armQDADD            = 0x01400050
	armQDSUB            = 0x01600050
	armMultipliesHalves = 1 << 7
)
