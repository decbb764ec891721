//go:build !purego

#include "textflag.h"

// func copyValuesAVX2(ends []int32, dst []byte, end int, src []byte) (count, read, newEnd int)
TEXT ·copyValuesAVX2(SB), NOSPLIT, $0-104
	MOVQ ends_base+0(FP), R8
	MOVQ ends_len+8(FP), R9
	MOVQ dst_base+24(FP), DI
	MOVQ dst_len+32(FP), R10
	MOVQ end+48(FP), DX
	MOVQ src_base+56(FP), SI
	MOVQ src_len+64(FP), R11
	LEAQ -4(SI)(R11*1), R11 // the last place for a length
	XORL CX, CX
	TESTQ R9, R9
	JZ done

	PCALIGN $32
value:
	MOVL (SI), AX
	LEAQ (SI)(AX*1), R12
	CMPQ R12, R11
	JA done
	LEAQ (DX)(AX*1), R13
	CMPQ R13, R10
	JA done
	VMOVDQU 4(SI), Y0
	VMOVDQU 36(SI), Y1
	VMOVDQU Y0, (DI)(DX*1)
	VMOVDQU Y1, 32(DI)(DX*1)
	CMPQ AX, $64
	JA long

copied:
	LEAQ 4(R12), SI
	MOVQ R13, DX
	MOVL DX, (R8)(CX*4)
	INCQ CX
	CMPQ CX, R9
	JB value

done:
	VZEROUPPER
	MOVQ CX, count+80(FP)
	SUBQ src_base+56(FP), SI
	MOVQ SI, read+88(FP)
	MOVQ DX, newEnd+96(FP)
	RET

long:
	ADDQ $64, SI
	ADDQ $64, DX
	VMOVDQU 4(SI), Y0
	VMOVDQU 36(SI), Y1
	VMOVDQU Y0, (DI)(DX*1)
	VMOVDQU Y1, 32(DI)(DX*1)
	SUBQ $64, AX
	CMPQ AX, $64
	JA long
	JMP copied

// WEAVE makes 16 values of 4 bytes, in a to d, from the four streams at p. BX is the
// distance between streams, and R8 three times that.
#define WEAVE(p, a, b, c, d) \
	VMOVDQU (p), a; \
	VMOVDQU (p)(BX*2), c; \
	VPUNPCKLBW (p)(BX*1), a, X8; \
	VPUNPCKHBW (p)(BX*1), a, X9; \
	VPUNPCKLBW (p)(R8*1), c, X10; \
	VPUNPCKHBW (p)(R8*1), c, X11; \
	VPUNPCKLWD X10, X8, a; \
	VPUNPCKHWD X10, X8, b; \
	VPUNPCKLWD X11, X9, c; \
	VPUNPCKHWD X11, X9, d; \
	ADDQ $16, p

// func join4AVX2(dst, src *byte, stride, n int)
TEXT ·join4AVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stride+16(FP), BX
	MOVQ n+24(FP), CX
	LEAQ (BX)(BX*2), R8

loop:
	WEAVE(SI, X0, X1, X2, X3)
	VMOVDQU X0, (DI)
	VMOVDQU X1, 16(DI)
	VMOVDQU X2, 32(DI)
	VMOVDQU X3, 48(DI)
	ADDQ $64, DI
	SUBQ $16, CX
	JNZ loop
	RET

// HALVES stores four values of 8 bytes, from their low and high halves.
#define HALVES(low, high, offset) \
	VPUNPCKLDQ high, low, X8; \
	VPUNPCKHDQ high, low, X9; \
	VMOVDQU X8, offset(DI); \
	VMOVDQU X9, offset+16(DI)

// func join8AVX2(dst, src *byte, stride, n int)
TEXT ·join8AVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stride+16(FP), BX
	MOVQ n+24(FP), CX
	LEAQ (BX)(BX*2), R8
	LEAQ (SI)(BX*4), DX

loop:
	WEAVE(SI, X0, X1, X2, X3)
	WEAVE(DX, X4, X5, X6, X7)
	HALVES(X0, X4, 0)
	HALVES(X1, X5, 32)
	HALVES(X2, X6, 64)
	HALVES(X3, X7, 96)
	ADDQ $128, DI
	SUBQ $16, CX
	JNZ loop
	RET
