#include "textflag.h"

// BLEND leaves in X the eight pixels at offset AT, as they are to be. X0 holds the key.
#define BLEND(AT, X) \
	MOVOU   (SI)(AT*1), X  \
	MOVOU   (DI)(AT*1), X1 \
	MOVO    X, X2          \
	PCMPEQW X0, X2         \
	PXOR    X, X1          \
	PAND    X2, X1         \
	PXOR    X1, X

// func copyKeyedVectors(to, from *byte, toStep, fromStep, size, rows int, key uint16)
TEXT ·copyKeyedVectors(SB), NOSPLIT, $0-50
	MOVQ    to+0(FP), DI
	MOVQ    from+8(FP), SI
	MOVQ    toStep+16(FP), R8
	MOVQ    fromStep+24(FP), R9
	MOVQ    size+32(FP), BX
	MOVQ    rows+40(FP), CX
	MOVWLZX key+48(FP), AX
	MOVQ    AX, X0
	PSHUFLW $0, X0, X0
	PSHUFD  $0, X0, X0
	SUBQ    $16, BX

row:
	// The last eight may overlap those before, so they are read first and written last.
	BLEND(BX, X4)
	XORL AX, AX
	JMP  test

eight:
	BLEND(AX, X3)
	MOVOU X3, (DI)(AX*1)
	ADDQ  $16, AX

test:
	CMPQ  AX, BX
	JLT   eight
	MOVOU X4, (DI)(BX*1)
	ADDQ  R8, DI
	ADDQ  R9, SI
	DECQ  CX
	JGT   row
	RET
