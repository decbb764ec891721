//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "../lz77/repeat_amd64.h"

// func decodeAVX2(dst, src []byte, d, s int, patterns *lz77.PatternTable) (dEnd, sEnd int)
//
// It is decodeGeneric. Whether a length has a second byte cannot be predicted, so
// that byte is always loaded, and conditional moves choose.
//
// SI, R8: the token and its limit. DI, R9: the output and its limit. R10: the
// output's start. R11, R12: the literal and its length. R13: the next token.
// CX, DX: the match's length and offset. BX: its source. BP, R14: its place and end.
TEXT ·decodeAVX2(SB), NOSPLIT, $8-88
	MOVQ dst_base+0(FP), R10
	MOVQ dst_len+8(FP), R9
	LEAQ -const_margin(R10)(R9*1), R9
	MOVQ d+48(FP), R14
	ADDQ R10, R14
	MOVQ src_base+24(FP), R13
	MOVQ src_len+32(FP), R8
	LEAQ -const_margin(R13)(R8*1), R8
	ADDQ s+56(FP), R13

	PCALIGN $64
next:
	MOVQ    R13, SI
	MOVQ    R14, DI
	CMPQ    SI, R8
	JGE     done
	CMPQ    DI, R9
	JGE     done
	MOVBLZX (SI), CX
	MOVBLZX 1(SI), AX
	MOVL    CX, R12
	SHRL    $4, R12
	ADDL    $const_extended, AX
	LEAQ    2(SI), R11
	CMPL    CX, $(const_extended<<4)
	CMOVLCC AX, R12
	SBBQ    $0, R11
	VMOVDQU (R11), Y0
	VMOVDQU Y0, (DI)
	LEAQ    (DI)(R12*1), BP
	CMPL    R12, $32
	JHI     longLiteral

match:
	MOVWLZX (R11)(R12*1), DX
	MOVBLZX 2(R11)(R12*1), AX
	ADDL    $const_extended, AX
	ANDL    $15, CX
	LEAQ    3(R12), R13
	CMPL    CX, $const_extended
	CMOVLCC AX, CX
	SBBQ    $0, R11
	ADDQ    R11, R13
	ADDL    $const_minMatch, CX
	LEAQ    (BP)(CX*1), R14
	MOVQ    BP, BX
	SUBQ    DX, BX
	CMPQ    BX, R10
	JLT     done
	CMPL    DX, CX
	JCS     longMatch
	CMPL    CX, $32
	JHI     longMatch
	VMOVDQU (BX), Y0
	VMOVDQU Y0, (BP)
	JMP     next

longMatch:
	CMPL  CX, $(const_minMatch+const_extended+255)
	JEQ   done
	CMPQ  R14, R9
	JGE   done
	TESTL DX, DX
	JEQ   done
	REPEAT(BX, BP, R14, DX, patterns+64(FP), next)

longLiteral:
	CMPL R12, $(const_extended+255)
	JEQ  done
	LEAQ (R11)(R12*1), AX
	CMPQ AX, R8
	JGE  done
	CMPQ BP, R9
	JGE  done
	MOVL $32, AX

more:
	VMOVDQU (R11)(AX*1), Y0
	VMOVDQU Y0, (DI)(AX*1)
	ADDL    $32, AX
	CMPL    AX, R12
	JCS     more
	JMP     match

done:
	SUBQ R10, DI
	MOVQ DI, dEnd+72(FP)
	SUBQ src_base+24(FP), SI
	MOVQ SI, sEnd+80(FP)
	VZEROUPPER
	RET
