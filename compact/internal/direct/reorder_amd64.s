//go:build !purego

#include "textflag.h"

// func shuffleAVX2(dst, src *byte, n int, order *[16]byte)
TEXT ·shuffleAVX2(SB), NOSPLIT, $0-32
	MOVQ           dst+0(FP), DI
	MOVQ           src+8(FP), SI
	MOVQ           n+16(FP), CX
	MOVQ           order+24(FP), AX
	VBROADCASTI128 (AX), Y2
	XORQ           AX, AX

loop:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU 32(SI)(AX*1), Y1
	VPSHUFB Y2, Y0, Y0
	VPSHUFB Y2, Y1, Y1
	VMOVDQU Y0, (DI)(AX*1)
	VMOVDQU Y1, 32(DI)(AX*1)
	ADDQ    $64, AX
	CMPQ    AX, CX
	JB      loop
	VZEROUPPER
	RET
