//go:build !purego

#include "textflag.h"

// func unpackAVX2(dst *uint32, src *byte, groups, width int, l *layout) (largest uint32)
TEXT ·unpackAVX2(SB), NOSPLIT, $0-44
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ groups+16(FP), DX
	MOVQ width+24(FP), CX
	MOVQ l+32(FP), AX
	VMOVDQU (AX), Y1   // which bytes each value takes
	VMOVDQU 32(AX), Y2 // its shift
	MOVL $1, AX
	SHLL CX, AX
	DECL AX
	VMOVD AX, X3
	VPBROADCASTD X3, Y3 // the mask
	VPXOR Y4, Y4, Y4    // the largest values
	MOVQ CX, BX
	SHRQ $1, BX

	PCALIGN $32
loop:
	VMOVDQU (SI), X0
	VINSERTI128 $1, (SI)(BX*1), Y0, Y0
	VPSHUFB Y1, Y0, Y0
	VPSRLVD Y2, Y0, Y0
	VPAND Y3, Y0, Y0
	VMOVDQU Y0, (DI)
	VPMAXUD Y0, Y4, Y4
	ADDQ CX, SI
	ADDQ $32, DI
	DECQ DX
	JNZ loop

	VEXTRACTI128 $1, Y4, X0
	VPMAXUD X0, X4, X4
	VPSHUFD $0x4e, X4, X0
	VPMAXUD X0, X4, X4
	VPSHUFD $0xb1, X4, X0
	VPMAXUD X0, X4, X4
	VMOVD X4, AX
	MOVL AX, largest+40(FP)
	VZEROUPPER
	RET
