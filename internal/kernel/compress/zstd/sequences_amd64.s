//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "../lz77/repeat_amd64.h"

// The parts of an fseEntry.
#define TOTAL      0
#define STATE_BITS 1
#define EXTRA_BITS 2
#define NEXT       4
#define BASE       6

#define LL(part) (seqDecoder_tables+const_literalLength*const_maxStates*8+part)(R8)(R9*8)
#define OF(part) (seqDecoder_tables+const_offset*const_maxStates*8+part)(R8)(R10*8)
#define ML(part) (seqDecoder_tables+const_matchLength*const_maxStates*8+part)(R8)(R11*8)

#define STATE(field) (seqDecoder_state+4*field)(R8)
#define READER(part) (seqDecoder_r+part)(R8)

// func sequencesAVX2(s *seqDecoder, t *lookupTables)
//
// It is fastGeneric. R8: s. R15: t. R9, R10, R11: the states. R12: the address of
// the eight bytes of the stream being read. R13: how many of their bits are unread.
// DI: the output. SI: the literals. X1: the recent offsets.
// BX: the literals' length. CX: the match's. DX: its offset.
TEXT ·sequencesAVX2(SB), NOSPLIT, $32-16
	MOVQ    s+0(FP), R8
	MOVQ    t+8(FP), R15
	MOVL    STATE(const_literalLength), R9
	MOVL    STATE(const_offset), R10
	MOVL    STATE(const_matchLength), R11
	VMOVDQU seqDecoder_recent(R8), X1
	MOVQ    seqDecoder_literals(R8), SI
	ADDQ    seqDecoder_used(R8), SI
	MOVQ    seqDecoder_dst(R8), DI
	MOVQ    DI, first-8(SP)
	MOVQ    (seqDecoder_dst+8)(R8), AX
	LEAQ    -const_slack(DI)(AX*1), AX
	MOVQ    AX, limit-16(SP)
	ADDQ    seqDecoder_n(R8), DI
	MOVQ    READER(backReader_b), BX
	MOVQ    READER(backReader_floor), AX
	SARQ    $3, AX
	LEAQ    -7(BX)(AX*1), AX
	MOVQ    AX, floor-24(SP)
	MOVQ    READER(backReader_pos), R13
	MOVQ    R13, AX
	SARQ    $3, AX
	LEAQ    -7(BX)(AX*1), R12
	ANDL    $7, R13
	ORL     $56, R13
	MOVQ    seqDecoder_left(R8), AX
	DECQ    AX
	MOVQ    AX, left-32(SP)

	PCALIGN $64
sequence:
	CMPQ  R12, floor-24(SP)
	JCS   done
	SUBB  OF(TOTAL), R13
	SUBB  ML(TOTAL), R13
	SUBB  LL(TOTAL), R13
	JLT   wide
	SHRXQ R13, (R12), AX
	MOVL  R13, BX
	XORL  $63, BX
	SHRL  $3, BX
	SUBQ  BX, R12
	ORL   $56, R13

	// From the low end of AX come the bits of three states, then of three values.
	MOVBLZX OF(STATE_BITS), BX
	MOVBLZX ML(STATE_BITS), CX
	MOVBLZX OF(EXTRA_BITS), DX
	MOVWLZX OF(NEXT), R10
	BZHIL   BX, AX, BP
	SHRXQ   BX, AX, AX
	ADDL    BP, R10
	BZHIL   CX, AX, R14
	SHRXQ   CX, AX, AX
	MOVBLZX LL(STATE_BITS), BX
	BZHIL   BX, AX, BP
	SHRXQ   BX, AX, AX
	MOVBLZX LL(EXTRA_BITS), CX
	MOVWLZX LL(BASE), BX
	MOVWLZX LL(NEXT), R9
	ADDL    BP, R9
	BZHIL   CX, AX, BP
	SHRXQ   CX, AX, AX
	ADDL    BP, BX
	MOVBLZX ML(EXTRA_BITS), BP
	MOVWLZX ML(BASE), CX
	MOVWLZX ML(NEXT), R11
	ADDL    R14, R11
	BZHIL   BP, AX, R14
	SHRXQ   BP, AX, AX
	ADDL    R14, CX
	BZHIL   DX, AX, AX
	ADDL    lookupTables_power(R15)(DX*4), AX

	VPINSRD   $3, AX, X1, X1
	CMPL      AX, $4
	CMOVLHI   lookupTables_four(R15), AX
	CMPL      BX, $1
	ADCL      AX, AX
	SHLL      $5, AX
	VPERMILPS lookupTables_recent(R15)(AX*1), X1, X1
	VPADDD    (lookupTables_recent+16)(R15)(AX*1), X1, X1
	VMOVD     X1, DX

	// BP is where the match goes, R14 its end, and AX its source.
	LEAQ (DI)(BX*1), BP
	LEAQ (BP)(CX*1), R14
	CMPQ R14, limit-16(SP)
	JHI  pending
	MOVQ BP, AX
	SUBQ DX, AX
	CMPQ AX, first-8(SP)
	JLT  pending

	VMOVDQU (SI), X0
	VMOVDQU X0, (DI)
	CMPL    BX, $16
	JHI     literals

match:
	CMPL    DX, CX
	JCS     overlap
	VMOVDQU (AX), Y0
	VMOVDQU Y0, (BP)
	CMPL    CX, $32
	JHI     long

next:
	ADDQ BX, SI
	MOVQ R14, DI
	DECQ left-32(SP)
	JNE  sequence

done:
	MOVL    R9, STATE(const_literalLength)
	MOVL    R10, STATE(const_offset)
	MOVL    R11, STATE(const_matchLength)
	VMOVQ   X1, seqDecoder_recent(R8)
	VPEXTRD $2, X1, (seqDecoder_recent+8)(R8)
	SUBQ    seqDecoder_literals(R8), SI
	MOVQ    SI, seqDecoder_used(R8)
	SUBQ    first-8(SP), DI
	MOVQ    DI, seqDecoder_n(R8)
	SUBQ    READER(backReader_b), R12
	LEAQ    (R13)(R12*8), AX
	MOVQ    AX, READER(backReader_pos)
	MOVQ    left-32(SP), AX
	INCQ    AX
	MOVQ    AX, seqDecoder_left(R8)
	VZEROUPPER
	RET

wide:
	ADDB OF(TOTAL), R13
	ADDB ML(TOTAL), R13
	ADDB LL(TOTAL), R13
	JMP  done

pending:
	MOVL BX, (seqDecoder_pending+sequence_literals)(R8)
	MOVL CX, (seqDecoder_pending+sequence_match)(R8)
	MOVL DX, (seqDecoder_pending+sequence_offset)(R8)
	DECQ left-32(SP)
	JMP  done

literals:
	MOVL $16, R14

moreLiterals:
	VMOVDQU (SI)(R14*1), Y0
	VMOVDQU Y0, (DI)(R14*1)
	ADDL    $32, R14
	CMPL    R14, BX
	JCS     moreLiterals
	LEAQ    (BP)(CX*1), R14
	JMP     match

long:
	ADDQ $32, AX
	ADDQ $32, BP

overlap:
	TESTL DX, DX
	JEQ   pending
	REPEAT(AX, BP, R14, DX, lookupTables_patterns(R15), next)
