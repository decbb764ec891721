//go:build !purego

#include "textflag.h"

// START loads the layout at AX for the width in CX. Y1 says which bytes each value takes, Y2
// has their shifts, Y3 the mask, Y4 the largest values, and BX the offset of a group's second half.
#define START \
	VMOVDQU (AX), Y1; \
	VMOVDQU 32(AX), Y2; \
	MOVL $1, AX; \
	SHLL CX, AX; \
	DECL AX; \
	VMOVD AX, X3; \
	VPBROADCASTD X3, Y3; \
	VPXOR Y4, Y4, Y4; \
	MOVQ CX, BX; \
	SHRQ $1, BX

// GROUP unpacks the 8 values at SI to DI, and moves both past them.
#define GROUP \
	VMOVDQU (SI), X0; \
	VINSERTI128 $1, (SI)(BX*1), Y0, Y0; \
	VPSHUFB Y1, Y0, Y0; \
	VPSRLVD Y2, Y0, Y0; \
	VPAND Y3, Y0, Y0; \
	VMOVDQU Y0, (DI); \
	VPMAXUD Y0, Y4, Y4; \
	ADDQ CX, SI; \
	ADDQ $32, DI

// LARGEST puts the largest value of Y4 into AX.
#define LARGEST \
	VEXTRACTI128 $1, Y4, X0; \
	VPMAXUD X0, X4, X4; \
	VPSHUFD $0x4e, X4, X0; \
	VPMAXUD X0, X4, X4; \
	VPSHUFD $0xb1, X4, X0; \
	VPMAXUD X0, X4, X4; \
	VMOVD X4, AX; \
	VZEROUPPER

// func unpackAVX2(dst *uint32, src *byte, groups, width int, l *layout) (largest uint32)
TEXT ·unpackAVX2(SB), NOSPLIT, $0-44
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ groups+16(FP), DX
	MOVQ width+24(FP), CX
	MOVQ l+32(FP), AX
	START

	PCALIGN $32
loop:
	GROUP
	DECQ DX
	JNZ loop

	LARGEST
	MOVL AX, largest+40(FP)
	RET

// func unpackRunsAVX2(dst []uint32, src []byte, width int, l *layout) (n, read int, largest uint32)
TEXT ·unpackRunsAVX2(SB), NOSPLIT, $0-84
	MOVQ width+48(FP), CX
	LEAQ 7(CX), R10
	SHRQ $3, R10 // the size of a repeated value
	LEAQ (R10*8), CX
	MOVL $1, AX
	SHLQ CX, AX
	DECQ AX
	VMOVD AX, X5
	VPBROADCASTD X5, Y5 // its mask
	MOVQ width+48(FP), CX
	MOVQ l+56(FP), AX
	START
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	LEAQ (DI)(R8*4), R8 // the end of dst
	MOVQ src_base+24(FP), R11 // the next run
	MOVQ src_len+32(FP), R9
	ADDQ R11, R9 // the end of src

run:
	MOVBLZX (R11), DX
	LEAQ 1(R11), SI
	CMPL DX, $0x80
	JB header
	MOVBLZX (SI), AX
	INCQ SI
	SHLL $7, AX
	LEAL -0x80(DX)(AX*1), DX
	CMPL DX, $0x4000
	JAE done

header:
	SHRL $1, DX
	JZ done
	JCC repeated
	MOVQ DX, R12
	IMULQ CX, R12
	ADDQ SI, R12
	CMPQ R12, R9
	JA done
	MOVQ DX, AX
	SHLQ $5, AX
	ADDQ DI, AX
	CMPQ AX, R8
	JA done
	MOVQ R12, R11

	PCALIGN $32
packed:
	GROUP
	DECQ DX
	JNZ packed
	JMP run

repeated:
	LEAQ (SI)(R10*1), R12
	CMPQ R12, R9
	JA done
	LEAQ (DI)(DX*4), DX
	LEAQ 128(DX), AX // runOvershoot
	CMPQ AX, R8
	JA done
	MOVQ R12, R11
	VPBROADCASTD (SI), Y0
	VPAND Y5, Y0, Y0
	VPMAXUD Y0, Y4, Y4

fill:
	VMOVDQU Y0, (DI)
	VMOVDQU Y0, 32(DI)
	VMOVDQU Y0, 64(DI)
	VMOVDQU Y0, 96(DI)
	ADDQ $128, DI
	CMPQ DI, DX
	JB fill
	MOVQ DX, DI
	JMP run

done:
	SUBQ dst_base+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, n+64(FP)
	SUBQ src_base+24(FP), R11
	MOVQ R11, read+72(FP)
	LARGEST
	MOVL AX, largest+80(FP)
	RET
