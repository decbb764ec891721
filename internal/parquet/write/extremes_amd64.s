//go:build !purego

#include "textflag.h"

// Y15 is flip in every lane. Y0 and Y1 are the least values so far, and Y2 and Y3 the
// greatest. They start as the last block, which covers a tail.
#define START \
	LEAQ    -64(SI)(CX*1), CX; \
	VPXOR   (CX), Y15, Y0;     \
	VPXOR   32(CX), Y15, Y1;   \
	VMOVDQA Y0, Y2;            \
	VMOVDQA Y1, Y3

#define FINISH \
	VPXOR   Y0, Y15, Y0; \
	VPXOR   Y2, Y15, Y2; \
	VMOVDQU Y0, (DI);    \
	VMOVDQU Y2, 32(DI);  \
	VZEROUPPER

// AVX2 has no minimum or maximum of 64 bits.
#define MIN64(x, least, mask) VPCMPGTQ x, least, mask; VBLENDVPD mask, x, least, least
#define MAX64(x, most, mask) VPCMPGTQ most, x, mask; VBLENDVPD mask, x, most, most

// func extremes32AVX2(lanes, src *byte, n int, flip int64)
TEXT ·extremes32AVX2(SB), NOSPLIT, $0-32
	MOVQ         lanes+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVQ         flip+24(FP), AX
	VMOVQ        AX, X15
	VPBROADCASTD X15, Y15
	START

loop:
	VPXOR   (SI), Y15, Y4
	VPXOR   32(SI), Y15, Y5
	VPMINSD Y4, Y0, Y0
	VPMINSD Y5, Y1, Y1
	VPMAXSD Y4, Y2, Y2
	VPMAXSD Y5, Y3, Y3
	ADDQ    $64, SI
	CMPQ    SI, CX
	JB      loop

	VPMINSD Y1, Y0, Y0
	VPMAXSD Y3, Y2, Y2
	FINISH
	RET

// func extremes64AVX2(lanes, src *byte, n int, flip int64)
TEXT ·extremes64AVX2(SB), NOSPLIT, $0-32
	MOVQ         lanes+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVQ         flip+24(FP), AX
	VMOVQ        AX, X15
	VPBROADCASTQ X15, Y15
	START

loop:
	VPXOR (SI), Y15, Y4
	VPXOR 32(SI), Y15, Y5
	MIN64(Y4, Y0, Y6)
	MIN64(Y5, Y1, Y7)
	MAX64(Y4, Y2, Y8)
	MAX64(Y5, Y3, Y9)
	ADDQ  $64, SI
	CMPQ  SI, CX
	JB    loop

	MIN64(Y1, Y0, Y6)
	MAX64(Y3, Y2, Y8)
	FINISH
	RET
