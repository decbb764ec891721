//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define COUNT(field, code) INCL (encoder_counts+field*4*const_maxCodes)(R8)(code*4)

// func addShortAVX2(e *encoder, matches []lz77.Match, t *lengthTables) int
//
// R8: e. R15: t. R9: the next match. R10: e.pos. R11: the latest offset.
// R12: the next sequence. R13: how many matches are left. SI: the input.
// DI: the next literal. AX: the literals' length. CX: the match's.
TEXT ·addShortAVX2(SB), NOSPLIT, $8-48
	MOVQ e+0(FP), R8
	MOVQ matches_base+8(FP), R9
	MOVQ matches_len+16(FP), R13
	MOVQ t+32(FP), R15
	MOVQ encoder_pos(R8), R10
	MOVL encoder_recent(R8), R11
	MOVQ encoder_count(R8), R12
	SHLQ $4, R12
	LEAQ encoder_sequences(R8)(R12*1), R12
	MOVQ encoder_src(R8), SI
	MOVQ encoder_used(R8), DI
	LEAQ encoder_literals(R8)(DI*1), DI
	MOVL $1, BP

	PCALIGN $64
match:
	MOVL    (R9), AX
	MOVL    4(R9), BX
	CMPL    AX, R10
	CMOVLCS R10, AX
	MOVL    BX, CX
	SUBL    AX, CX
	SUBL    R10, AX
	CMPL    BX, encoder_end(R8)
	JHI     done
	CMPL    CX, $const_shortMatch
	JHI     done
	VMOVDQU (SI)(R10*1), Y0
	VMOVDQU Y0, (DI)
	CMPL    AX, $32
	JHI     literals

copied:
	ADDQ AX, DI
	MOVL BX, R10

	// DX is the offset's value, and BX its code.
	TESTL   AX, AX
	CMOVLEQ AX, R11
	MOVL    8(R9), BX
	LEAL    3(BX), DX
	CMPL    BX, R11
	CMOVLEQ BP, DX
	MOVL    BX, R11
	LZCNTL  DX, BX
	XORL    $31, BX
	BZHIL   BX, DX, DX
	COUNT(const_offset, BX)

	MOVQ    lengthTables_literals(R15)(AX*8), AX
	MOVQ    lengthTables_match(R15)(CX*8), CX
	IMUL3L  $0x10001, BX, R14
	ADDL    AX, R14
	ADDL    CX, R14
	MOVL    R14, coded_width(R12)
	MOVBLZX AH, BX
	COUNT(const_literalLength, BX)
	SHRL    $24, R14
	COUNT(const_matchLength, R14)
	SHLXQ   CX, DX, DX
	SHRQ    $32, CX
	ORQ     CX, DX
	SHLXQ   AX, DX, DX
	SHRQ    $32, AX
	ORQ     AX, DX
	MOVQ    DX, coded_extra(R12)

	ADDQ $coded__size, R12
	ADDQ $12, R9
	DECQ R13
	JNE  match

done:
	MOVQ R10, encoder_pos(R8)
	MOVL R11, encoder_recent(R8)
	LEAQ encoder_literals(R8), AX
	SUBQ AX, DI
	MOVQ DI, encoder_used(R8)
	MOVQ matches_len+16(FP), AX
	SUBQ R13, AX
	ADDQ AX, encoder_count(R8)
	MOVQ AX, ret+40(FP)
	VZEROUPPER
	RET

	// The last move ends where the literals do.
literals:
	CMPL AX, $const_shortLiterals
	JHI  done
	ADDQ SI, R10
	LEAL -32(AX), DX

more:
	VMOVDQU (R10)(DX*1), Y0
	VMOVDQU Y0, (DI)(DX*1)
	SUBL    $32, DX
	JHI     more
	JMP     copied

#define CODE(i) \
	MOVBLZX (i-const_perLoad)(SI), AX            \
	MOVBLZX huffmanEncoder_lengths(R8)(AX*1), BX \
	SHRXQ   BX, R10, R10                         \
	ORQ     huffmanEncoder_codes(R8)(AX*8), R10  \
	ADDL    BX, R11

// func writeCodesBMI2(w *bitWriter, h *huffmanEncoder, src []byte)
//
// A round's codes gather at the top of R10, R11 bits in all, apart from the CX
// bits in DX, so that rounds overlap.
TEXT ·writeCodesBMI2(SB), NOSPLIT, $0-40
	MOVQ w+0(FP), R12
	MOVQ h+8(FP), R8
	MOVQ src_base+16(FP), R9
	MOVQ src_len+24(FP), SI
	ADDQ R9, SI
	MOVQ bitWriter_b(R12), DI
	ADDQ bitWriter_at(R12), DI
	MOVQ bitWriter_n(R12), CX
	MOVQ bitWriter_acc(R12), DX
	RORQ CX, DX

	PCALIGN $64
round:
	MOVBLZX -1(SI), AX
	MOVBLZX huffmanEncoder_lengths(R8)(AX*1), R11
	MOVQ    huffmanEncoder_codes(R8)(AX*8), R10
	CODE(3)
	CODE(2)
	CODE(1)
	CODE(0)
	SHRXQ   R11, DX, DX
	ORQ     R10, DX
	ADDL    R11, CX
	MOVL    CX, AX
	NEGL    AX
	SHRXQ   AX, DX, AX
	MOVQ    AX, (DI)
	MOVL    CX, BX
	SHRL    $3, BX
	ADDQ    BX, DI
	ANDL    $7, CX
	SUBQ    $const_perLoad, SI
	CMPQ    SI, R9
	JHI     round

	SUBQ  bitWriter_b(R12), DI
	MOVQ  DI, bitWriter_at(R12)
	MOVQ  CX, bitWriter_n(R12)
	ROLQ  CX, DX
	BZHIQ CX, DX, DX
	MOVQ  DX, bitWriter_acc(R12)
	RET

#define TABLE(field, part) (field*fseEncoder__size+part)(R8)

// ENCODE is fseEncoder.encode.
#define ENCODE(field, state) \
	MOVBLZX (coded_code+field)(SI), AX                    \
	MOVL    TABLE(field, fseEncoder_width)(AX*4), BX      \
	ADDL    state, BX                                     \
	SHRL    $16, BX                                       \
	BZHIL   BX, state, R13                                \
	SHRXL   BX, state, state                              \
	ADDL    TABLE(field, fseEncoder_first)(AX*4), state   \
	MOVWLZX TABLE(field, fseEncoder_next)(state*2), state \
	SHLXQ   CX, R13, R13                                  \
	ORQ     R13, DX                                       \
	ADDL    BX, CX

#define FLUSH \
	MOVQ  DX, (DI)   \
	MOVL  CX, AX     \
	ANDL  $56, AX    \
	SHRXQ AX, DX, DX \
	SHRL  $3, AX     \
	ADDQ  AX, DI     \
	ANDL  $7, CX

// func writeCodedBMI2(w *bitWriter, tables *[fields]fseEncoder, state *[fields]uint32, seqs []coded)
//
// DX holds CX bits. R10, R11, R12: the states. SI: the sequence.
TEXT ·writeCodedBMI2(SB), NOSPLIT, $0-48
	MOVQ w+0(FP), R14
	MOVQ tables+8(FP), R8
	MOVQ state+16(FP), R15
	MOVL (4*const_literalLength)(R15), R10
	MOVL (4*const_offset)(R15), R11
	MOVL (4*const_matchLength)(R15), R12
	MOVQ seqs_base+24(FP), R9
	MOVQ seqs_len+32(FP), SI
	SHLQ $4, SI
	ADDQ R9, SI
	MOVQ bitWriter_b(R14), DI
	ADDQ bitWriter_at(R14), DI
	MOVQ bitWriter_n(R14), CX
	MOVQ bitWriter_acc(R14), DX

	PCALIGN $64
sequence:
	SUBQ    $coded__size, SI
	ENCODE(const_offset, R11)
	ENCODE(const_matchLength, R12)
	ENCODE(const_literalLength, R10)
	MOVBLZX coded_width(SI), BX
	CMPL    BX, $(63-7-3*const_maxFSELog)
	JHI     wide

extra:
	SHLXQ CX, coded_extra(SI), AX
	ORQ   AX, DX
	ADDL  BX, CX
	FLUSH
	CMPQ  SI, R9
	JHI   sequence

	MOVL R10, (4*const_literalLength)(R15)
	MOVL R11, (4*const_offset)(R15)
	MOVL R12, (4*const_matchLength)(R15)
	SUBQ bitWriter_b(R14), DI
	MOVQ DI, bitWriter_at(R14)
	MOVQ CX, bitWriter_n(R14)
	MOVQ DX, bitWriter_acc(R14)
	RET

wide:
	FLUSH
	JMP extra
