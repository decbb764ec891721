//go:build !purego

#include "textflag.h"

// Both kernels keep the shuffle in Y1, the shift in X2, the step in DX, flip in
// Y3 and add in Y4.

// SLOTS puts the next eight slots into the lanes of Y0.
#define SLOTS \
	VMOVDQU     (SI), X0;               \
	VINSERTI128 $1, (SI)(DX*1), Y0, Y0; \
	LEAQ        (SI)(DX*2), SI;         \
	VPSHUFB     Y1, Y0, Y0;             \
	VPSRAD      X2, Y0, Y0

// func unpack32AVX2(dst unsafe.Pointer, src *byte, n int, l *lanes, flip, add int32) (least int32, greatest uint32)
TEXT ·unpack32AVX2(SB), NOSPLIT, $0-48
	MOVQ           dst+0(FP), DI
	MOVQ           src+8(FP), SI
	MOVQ           n+16(FP), CX
	MOVQ           l+24(FP), AX
	VBROADCASTI128 (AX), Y1
	VMOVQ          16(AX), X2
	MOVQ           24(AX), DX
	MOVL           flip+32(FP), AX
	VMOVD          AX, X3
	VPBROADCASTD   X3, Y3
	MOVL           add+36(FP), AX
	VMOVD          AX, X4
	VPBROADCASTD   X4, Y4
	VPCMPEQD       Y5, Y5, Y5
	VPSRLD         $1, Y5, Y5 // the least so far
	VPXOR          Y6, Y6, Y6 // the greatest

loop:
	SLOTS
	VPXOR   Y3, Y0, Y0
	VPADDD  Y4, Y0, Y0
	VMOVDQU Y0, (DI)
	VPMINSD Y0, Y5, Y5
	VPMAXUD Y0, Y6, Y6
	ADDQ    $32, DI
	SUBQ    $8, CX
	JG      loop

	VEXTRACTI128 $1, Y5, X0
	VEXTRACTI128 $1, Y6, X1
	VPMINSD      X0, X5, X5
	VPMAXUD      X1, X6, X6
	VPSHUFD      $0x4e, X5, X0
	VPSHUFD      $0x4e, X6, X1
	VPMINSD      X0, X5, X5
	VPMAXUD      X1, X6, X6
	VPSHUFD      $0xb1, X5, X0
	VPSHUFD      $0xb1, X6, X1
	VPMINSD      X0, X5, X5
	VPMAXUD      X1, X6, X6
	VMOVD        X5, AX
	VMOVD        X6, BX
	MOVL         AX, least+40(FP)
	MOVL         BX, greatest+44(FP)
	VZEROUPPER
	RET

// func unpack64AVX2(dst *int64, src *byte, n int, l *lanes, flip, add int64)
TEXT ·unpack64AVX2(SB), NOSPLIT, $0-48
	MOVQ           dst+0(FP), DI
	MOVQ           src+8(FP), SI
	MOVQ           n+16(FP), CX
	MOVQ           l+24(FP), AX
	VBROADCASTI128 (AX), Y1
	VMOVQ          16(AX), X2
	MOVQ           24(AX), DX
	VPBROADCASTQ   flip+32(FP), Y3
	VPBROADCASTQ   add+40(FP), Y4

loop:
	SLOTS
	VEXTRACTI128 $1, Y0, X5
	VPMOVSXDQ    X0, Y0
	VPMOVSXDQ    X5, Y5
	VPXOR        Y3, Y0, Y0
	VPXOR        Y3, Y5, Y5
	VPADDQ       Y4, Y0, Y0
	VPADDQ       Y4, Y5, Y5
	VMOVDQU      Y0, (DI)
	VMOVDQU      Y5, 32(DI)
	ADDQ         $64, DI
	SUBQ         $8, CX
	JG           loop

	VZEROUPPER
	RET
