//go:build !purego

#include "textflag.h"

// Both kernels join neighbours, then pairs and so on: by multiplying and adding
// while the parts are small, and after that by shifting.

// JOIN makes each quadword of Y0 its low half, plus its high half shifted by X12.
#define JOIN \
	VPSRLQ   $32, Y0, Y1;        \
	VPBLENDD $0xaa, Y11, Y0, Y0; \
	VPSLLQ   X12, Y1, Y1;        \
	VPOR     Y1, Y0, Y0

// func packNarrowAVX2(dst *byte, src *uint32, n int, width uint)
TEXT ·packNarrowAVX2(SB), NOSPLIT, $0-32
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), DX
	MOVQ         width+24(FP), CX
	MOVL         $0x100, AX
	SHLL         CX, AX
	INCL         AX
	VMOVD        AX, X14
	VPBROADCASTW X14, Y14                // bytes 1 and 1<<width
	MOVL         $0x10000, AX
	SHLL         CX, AX
	SHLL         CX, AX
	INCL         AX
	VMOVD        AX, X13
	VPBROADCASTD X13, Y13                // words 1 and 1<<(2*width)
	LEAQ         (CX*4), AX
	VMOVQ        AX, X12
	VPXOR        Y11, Y11, Y11
	MOVQ         $0x0703060205010400, AX
	VMOVQ        AX, X10
	VPMOVZXBD    X10, Y10                // undoes the interleaving of the packs

loop:
	VMOVDQU      (SI), Y0
	VMOVDQU      64(SI), Y1
	VPACKUSDW    32(SI), Y0, Y0
	VPACKUSDW    96(SI), Y1, Y1
	VPACKUSWB    Y1, Y0, Y0
	VPERMD       Y0, Y10, Y0
	VPMADDUBSW   Y0, Y14, Y0
	VPMADDWD     Y13, Y0, Y0
	JOIN
	VEXTRACTI128 $1, Y0, X1
	VMOVQ        X0, (DI)
	VMOVHPS      X0, (DI)(CX*1)
	LEAQ         (DI)(CX*2), DI
	VMOVQ        X1, (DI)
	VMOVHPS      X1, (DI)(CX*1)
	LEAQ         (DI)(CX*2), DI
	ADDQ         $128, SI
	SUBQ         $32, DX
	JNZ          loop
	VZEROUPPER
	RET

// func packMediumAVX2(dst *byte, src *uint32, n int, width uint)
TEXT ·packMediumAVX2(SB), NOSPLIT, $0-32
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), DX
	MOVQ         width+24(FP), CX
	MOVL         $0x10000, AX
	SHLL         CX, AX
	INCL         AX
	VMOVD        AX, X13
	VPBROADCASTD X13, Y13      // words 1 and 1<<width
	LEAQ         (CX*2), AX
	VMOVQ        AX, X12
	ADDQ         AX, AX
	VMOVQ        AX, X10       // 4*width
	NEGQ         AX
	ADDQ         $64, AX
	VMOVQ        AX, X9
	VPXOR        Y11, Y11, Y11

loop:
	VMOVDQU     (SI), Y0
	VPACKUSDW   32(SI), Y0, Y0
	VPERMQ      $0xd8, Y0, Y0
	VPMADDWD    Y13, Y0, Y0
	JOIN
	VPSLLQ      X10, Y0, Y1
	VPSRLQ      X9, Y0, Y2
	VPUNPCKHQDQ Y2, Y1, Y1        // the high quadword, shifted across both
	VPBLENDD    $0xcc, Y11, Y0, Y0
	VPOR        Y1, Y0, Y0
	VMOVDQU     X0, (DI)
	VEXTRACTI128 $1, Y0, (DI)(CX*1)
	LEAQ        (DI)(CX*2), DI
	ADDQ        $64, SI
	SUBQ        $16, DX
	JNZ         loop
	VZEROUPPER
	RET
