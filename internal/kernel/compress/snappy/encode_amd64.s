//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func emitAVX2(dst, src []byte, matches []lz77.Match, d, s int) (dEnd, sEnd, n int)
//
// It is emitGeneric without a branch on the kind of element, and takes literals
// of up to 32 bytes. R8, R9: the next match and the end of them. R10: s.
// AX: the literal's length. CX: the copy's, less 4. DX: its offset.
TEXT ·emitAVX2(SB), NOSPLIT, $0-112
	MOVQ dst_base+0(FP), DI
	ADDQ d+72(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ s+80(FP), R10
	MOVQ matches_base+48(FP), R8
	MOVQ matches_len+56(FP), R9

	TESTQ R9, R9
	JEQ   done

	PCALIGN $64
match:
	MOVL    (R8), AX
	MOVL    4(R8), R11
	MOVL    8(R8), DX
	CMPL    AX, R10
	CMOVLCS R10, AX
	LEAL    -4(R11), CX
	SUBL    AX, CX
	SUBL    R10, AX
	CMPL    AX, $32
	JHI     done
	CMPL    CX, $(const_maxCopy-4)
	JHI     done

	// An empty literal's tag is overwritten.
	LEAL    -4(AX*4), BX
	MOVB    BL, (DI)
	VMOVDQU (SI)(R10*1), Y0
	VMOVDQU Y0, 1(DI)
	CMPL    AX, $1
	SBBQ    $-1, AX
	ADDQ    AX, DI
	MOVL    R11, R10

	// The short form needs CX < 8 and DX < 2048.
	MOVBLZX 9(R8), AX
	SHLL    $8, DX
	LEAL    (3<<2+const_tagCopy2)(DX)(CX*4), BX
	LEAL    (CX)(AX*8), R11
	LEAL    const_tagCopy1(DX)(R11*4), DX
	ORL     CX, AX
	CMPL    AX, $8
	CMOVLCS DX, BX
	MOVL    BX, (DI)
	SBBQ    $-3, DI

	ADDQ $12, R8
	DECQ R9
	JNE  match

done:
	SUBQ dst_base+0(FP), DI
	MOVQ DI, dEnd+88(FP)
	MOVQ R10, sEnd+96(FP)
	MOVQ matches_len+56(FP), AX
	SUBQ R9, AX
	MOVQ AX, n+104(FP)
	VZEROUPPER
	RET
