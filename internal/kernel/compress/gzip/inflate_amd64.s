//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "../lz77/repeat_amd64.h"

// The parts of an entry.
#define CODE_BITS 1
#define COUNT     2
#define BASE      4
#define LITERALS  6

#define ENTRY(part) (decoder_literals+part)(R8)(R10*8)

// func inflateAVX2(d *decoder, patterns *lz77.PatternTable)
//
// It is fastGeneric, but for one thing. Whether a match comes next cannot be
// predicted in most blocks. There an entry of only literals goes the way of the
// others, with a match of no bytes whose distance takes no bits.
//
// R8: d. SI: the input. DI: the output. R11: the next bits. The low byte of R9:
// how many of them come from before SI. R10: the entry's index. AX: the entry.
// R12: the bits after it. R13: the flags that leave the straight path.
// R15: noDistances. R14: the distance's entry. CX: the length. DX: the distance.
TEXT ·inflateAVX2(SB), NOSPLIT, $16-16
	MOVQ    d+0(FP), R8
	MOVQ    decoder_src(R8), AX
	MOVQ    decoder_pos(R8), R9
	MOVQ    R9, SI
	SHRQ    $3, SI
	ADDQ    AX, SI
	ADDQ    (decoder_src+8)(R8), AX
	SUBQ    $const_srcMargin, AX
	MOVQ    AX, srcLimit-8(SP)
	CMPQ    SI, AX
	JGE     return
	ANDL    $7, R9
	SHRXQ   R9, (SI), R11
	NEGL    R9
	ADDL    $56, R9
	ADDQ    $7, SI
	MOVQ    decoder_dst(R8), DI
	MOVQ    (decoder_dst+8)(R8), BX
	LEAQ    -const_dstMargin(DI)(BX*1), BX
	MOVQ    BX, dstLimit-16(SP)
	ADDQ    decoder_n(R8), DI
	LEAQ    ·noDistances(SB), R15
	MOVBLZX decoder_fewMatches(R8), R13
	IMULL   $const_onlyLiterals, R13
	ORL     $const_exceptional, R13

	// A refill makes all 64 bits of R11 real, and a turn takes at most 48. So the
	// lookup need not wait for the next refill.
	PCALIGN $64
next:
	MOVL  R11, R10
	ANDL  $(1<<const_literalBits-1), R10
	MOVL  ENTRY(0), AX
	CMPQ  SI, srcLimit-8(SP)
	JGE   done
	CMPQ  DI, dstLimit-16(SP)
	JGE   done
	SHLXQ R9, (SI), BX
	ORQ   BX, R11
	MOVL  $63, BX
	ANDNL BX, R9, BX
	SHRL  $3, BX
	ADDQ  BX, SI
	ORL   $56, R9

found:
	SHRXQ   AX, R11, R12
	MOVWLZX ENTRY(LITERALS), BX
	MOVW    BX, (DI)
	MOVBLZX ENTRY(COUNT), BP
	TESTL   R13, AX
	JNE     aside

	LEAQ    decoder_distances(R8), R14
	TESTL   $const_onlyLiterals, AX
	CMOVQNE R15, R14
	MOVBLZX R12, BX
	MOVQ    (R14)(BX*8), R14
	MOVBLZX ENTRY(CODE_BITS), BX
	BZHIL   AX, R11, CX
	SHRXL   BX, CX, CX
	MOVWLZX ENTRY(BASE), BX
	ADDL    BX, CX
	TESTL   $const_exceptional, R14
	JNE     longDistance

	// BP becomes where the match goes, and BX its source.
distance:
	SHRXQ   R14, R12, R11
	BZHIL   R14, R12, DX
	RORXL   $8, R14, BX
	SHRXL   BX, DX, DX
	ADDL    R14, AX
	SHRQ    $32, R14
	ADDL    R14, DX
	ADDQ    DI, BP
	MOVQ    BP, BX
	SUBQ    DX, BX
	CMPQ    BX, decoder_dst(R8)
	JLT     done
	SUBL    AX, R9
	LEAQ    (BP)(CX*1), DI
	CMPL    DX, CX
	JCS     repeat

	// A load of the literals just stored would stall.
	TESTL   CX, CX
	CMOVQEQ R15, BX
	VMOVDQU (BX), Y0
	VMOVDQU Y0, (BP)
	CMPL    CX, $32
	JLS     next
	ADDQ    $32, BX
	ADDQ    $32, BP

repeat:
	REPEAT(BX, BP, DI, DX, patterns+8(FP), next)

aside:
	TESTL   $const_exceptional, AX
	JNE     longLiteral
	MOVQ    R12, R11
	SUBL    AX, R9
	ADDQ    BP, DI
	JMP     next

longLiteral:
	TESTL   $const_subtable, AX
	JEQ     done
	MOVWLZX ENTRY(BASE), BX
	MOVL    R11, R10
	ANDL    $(1<<const_maxCodeBits-1), R10
	SHRL    $const_literalBits, R10
	ADDL    BX, R10
	MOVL    ENTRY(0), AX
	JMP     found

longDistance:
	TESTL   $const_subtable, R14
	JEQ     done
	SHRQ    $32, R14
	MOVL    R12, BX
	ANDL    $(1<<const_maxCodeBits-1), BX
	SHRL    $const_distanceBits, BX
	ADDL    R14, BX
	MOVQ    decoder_distances(R8)(BX*8), R14
	TESTL   $const_exceptional, R14
	JEQ     distance

done:
	SUBQ decoder_src(R8), SI
	SHLQ $3, SI
	ANDL $63, R9
	SUBQ R9, SI
	MOVQ SI, decoder_pos(R8)
	SUBQ decoder_dst(R8), DI
	MOVQ DI, decoder_n(R8)
	VZEROUPPER

return:
	RET
