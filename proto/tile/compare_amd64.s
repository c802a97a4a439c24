#include "textflag.h"

// LINE16 and LINE32 compare the lines at SI and DI, and move on by DX. Each pixel gives a word of X, all ones if equal.
// They fetch ahead at SI, since the tiles to the right will be compared with much the same planes.
#define LINE16(X) \
	MOVOU      (SI), X  \
	MOVOU      (DI), X2 \
	PCMPEQW    X2, X    \
	PREFETCHT0 64(SI)   \
	ADDQ       DX, SI   \
	ADDQ       DX, DI

#define LINE32(X) \
	MOVOU      (SI), X    \
	MOVOU      (DI), X2   \
	MOVOU      16(SI), X3 \
	MOVOU      16(DI), X4 \
	PCMPEQL    X2, X      \
	PCMPEQL    X4, X3     \
	PACKSSLW   X3, X      \
	PREFETCHT0 128(SI)    \
	ADDQ       DX, SI     \
	ADDQ       DX, DI

// PAIR shifts a bit for each pixel of two lines into the top of AX.
#define PAIR(LINE) \
	LINE(X0)        \
	LINE(X1)        \
	PACKSSWB X1, X0 \
	PMOVMSKB X0, BX \
	ORQ      BX, AX \
	RORQ     $16, AX

#define TILE(LINE) \
	XORL AX, AX \
	PAIR(LINE)  \
	PAIR(LINE)  \
	PAIR(LINE)  \
	PAIR(LINE)  \
	NOTQ AX

// func unlike16(p, q unsafe.Pointer, strideBytes int) uint64
TEXT ·unlike16(SB), NOSPLIT, $0-32
	MOVQ p+0(FP), SI
	MOVQ q+8(FP), DI
	MOVQ strideBytes+16(FP), DX
	TILE(LINE16)
	MOVQ AX, ret+24(FP)
	RET

// func unlike32(p, q unsafe.Pointer, strideBytes int) uint64
TEXT ·unlike32(SB), NOSPLIT, $0-32
	MOVQ p+0(FP), SI
	MOVQ q+8(FP), DI
	MOVQ strideBytes+16(FP), DX
	TILE(LINE32)
	MOVQ AX, ret+24(FP)
	RET
