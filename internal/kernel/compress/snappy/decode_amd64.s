//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "../lz77/repeat_amd64.h"

// Where the next tag lies depends on this one, which makes a chain through the
// whole block. To shorten it, vector code first works out, for every byte of a
// window of the input, the size of the element that would start there. The loop
// over elements then has one load and one add on that chain, and no branch on
// an element's kind.
#define WINDOW 512

#define BROADCAST(value, x, y) \
	MOVL         $value, AX \
	VMOVD        AX, x      \
	VPBROADCASTB x, y

// func decodeAVX2(dst, src []byte, d, s int) (dEnd, sEnd int)
//
// SI, R8: the next tag and its limit. DI, R9: the next output and its limit.
// R10: the output's start. R11: tags. R12: from a tag to its element's size.
// R13: the window's end. AX: the tag. CX: the length. DX: the offset.
// BX: where the bytes come from.
TEXT ·decodeAVX2(SB), NOSPLIT, $544-80
	MOVQ dst_base+0(FP), R10
	MOVQ dst_len+8(FP), R9
	LEAQ -const_margin(R10)(R9*1), R9
	MOVQ d+48(FP), DI
	ADDQ R10, DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	LEAQ -const_margin(SI)(R8*1), R8
	ADDQ s+56(FP), SI
	LEAQ ·tags(SB), R11
	BROADCAST(1, X4, Y4)
	BROADCAST(3, X5, Y5)
	BROADCAST(63, X6, Y6)
	VPXOR Y7, Y7, Y7

window:
	CMPQ    SI, R8
	JGE     done
	CMPQ    DI, R9
	JGE     done
	LEAQ    WINDOW(SI), R13
	CMPQ    R13, R8
	CMOVQGT R8, R13
	MOVQ    SP, R12
	SUBQ    SI, R12
	MOVQ    SI, BX

sizes:
	VMOVDQU  (BX), Y0
	VPAND    Y5, Y0, Y1 // the kind
	VPSRLW   $2, Y0, Y0
	VPAND    Y6, Y0, Y0
	VPADDB   Y4, Y0, Y0 // a literal's length
	VPCMPEQB Y7, Y1, Y2
	VPAND    Y2, Y0, Y0
	VPADDB   Y4, Y1, Y1
	VPADDB   Y1, Y0, Y0
	VMOVDQU  Y0, (BX)(R12*1)
	ADDQ     $32, BX
	CMPQ     BX, R13
	JLT      sizes

	PCALIGN $64
element:
	MOVBLZX (SI), AX
	MOVBLZX (SI)(R12*1), R14
	MOVL    1(SI), DX
	ANDL    tagTable_mask(R11)(AX*4), DX
	ADDL    tagTable_high(R11)(AX*4), DX
	MOVBLZX tagTable_length(R11)(AX*1), CX
	MOVQ    DI, BX
	SUBQ    DX, BX
	CMPL    DX, tagTable_least(R11)(AX*4)
	JCS     unusual
	CMPQ    BX, R10
	JLT     unusual
	LEAQ    1(SI), DX
	TESTB   $3, AL
	CMOVQEQ DX, BX
	VMOVDQU (BX), Y0
	VMOVDQU Y0, (DI)

next:
	ADDQ R14, SI
	ADDQ CX, DI
	CMPQ DI, R9
	JGE  done
	CMPQ SI, R13
	JLT  element
	JMP  window

unusual:
	TESTB $3, AL
	JEQ   literal
	CMPL  R14, $4 // a copy with an offset of four bytes
	JEQ   done
	CMPQ  BX, R10
	JLT   done
	TESTL DX, DX
	JEQ   done
	MOVQ  DI, AX
	LEAQ  (DI)(CX*1), R15
	REPEAT(BX, AX, R15, DX, tagTable_patterns(R11), next)

	// Literals of up to 256 bytes are copied here.
literal:
	LEAQ    1(SI), BX
	CMPL    AX, $(const_maxShortLiteral<<2)
	JHI     done
	JCS     bytes
	MOVBLZX (BX), CX
	INCL    CX
	INCQ    BX
	LEAL    2(CX), R14
	LEAQ    (BX)(CX*1), AX
	CMPQ    AX, R8
	JGE     done
	LEAQ    (DI)(CX*1), AX
	CMPQ    AX, R9
	JGE     done

bytes:
	XORL AX, AX

more:
	VMOVDQU (BX)(AX*1), Y0
	VMOVDQU 32(BX)(AX*1), Y1
	VMOVDQU Y0, (DI)(AX*1)
	VMOVDQU Y1, 32(DI)(AX*1)
	ADDL    $64, AX
	CMPL    AX, CX
	JCS     more
	JMP     next

done:
	SUBQ R10, DI
	MOVQ DI, dEnd+64(FP)
	SUBQ src_base+24(FP), SI
	MOVQ SI, sEnd+72(FP)
	VZEROUPPER
	RET
