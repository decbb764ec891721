//go:build !purego

#include "textflag.h"

// An empty string may point anywhere, so these bytes are read in its place.
GLOBL nothing<>(SB), RODATA|NOPTR, $64

// LOAD puts the length of the string whose header is at h in DX, and the 64 bytes from its start
// in Y0 and Y1. As in the runtime's own comparisons, reading past a string's end is safe within
// its page. It jumps to done if the string is longer, or too near the end of a page. R8 is
// the address of nothing.
#define LOAD(h) \
	MOVQ    (h), AX;    \
	MOVQ    8(h), DX;   \
	TESTQ   DX, DX;     \
	CMOVQEQ R8, AX;     \
	CMPQ    DX, $64;    \
	JA      done;       \
	MOVL    AX, R9;     \
	ANDL    $4095, R9;  \
	CMPL    R9, $4032;  \
	JA      done;       \
	VMOVDQU (AX), Y0;   \
	VMOVDQU 32(AX), Y1

// In the kernels that append, DI is data, BX its length and R13 the greatest length that leaves
// room for a step. R12 is offsets and R11 its length. CX counts the strings.
#define START \
	MOVQ data_base+0(FP), DI;      \
	MOVQ data_len+8(FP), BX;       \
	MOVQ data_cap+16(FP), R13;     \
	SUBQ $64, R13;                 \
	MOVQ offsets_base+24(FP), R12; \
	MOVQ offsets_len+32(FP), R11;  \
	LEAQ nothing<>(SB), R8;        \
	XORL CX, CX

#define APPEND \
	CMPQ    BX, R13;          \
	JG      done;             \
	VMOVDQU Y0, (DI)(BX*1);   \
	CMPQ    DX, $32;          \
	JBE     2(PC);            \
	VMOVDQU Y1, 32(DI)(BX*1); \
	ADDQ    DX, BX;           \
	MOVL    BX, (R12)(CX*4);  \
	INCQ    CX;               \
	CMPQ    CX, R11;          \
	JB      next

// func skipASCIIAVX2(first ref, stride uintptr, count int) (n, size int)
TEXT ·skipASCIIAVX2(SB), NOSPLIT, $0-40
	MOVQ first+0(FP), SI
	MOVQ stride+8(FP), R10
	MOVQ count+16(FP), R11
	LEAQ nothing<>(SB), R8
	MOVQ R10, R12
	SHLQ $6, R12           // rows are tested 64 at a time, and the next 64 are fetched meanwhile
	XORL CX, CX
	XORL BX, BX

next:
	PREFETCHT0 (SI)(R12*1)
	LOAD(SI)
	VPMOVMSKB  Y0, AX
	VPMOVMSKB  Y1, R9
	SHLQ       $32, R9
	ORQ        R9, AX
	BZHIQ      DX, AX, AX
	JNZ        done
	ADDQ       DX, BX
	ADDQ       R10, SI
	INCQ       CX
	CMPQ       CX, R11
	JB         next

done:
	VZEROUPPER
	MOVQ CX, n+24(FP)
	MOVQ BX, size+32(FP)
	RET

// func appendStridedAVX2(data []byte, offsets []int32, first ref, stride uintptr) (n, end int)
TEXT ·appendStridedAVX2(SB), NOSPLIT, $0-80
	START
	MOVQ first+48(FP), SI
	MOVQ stride+56(FP), R10

next:
	LOAD(SI)
	ADDQ R10, SI
	APPEND

done:
	VZEROUPPER
	MOVQ CX, n+64(FP)
	MOVQ BX, end+72(FP)
	RET

// func appendAtAVX2(data []byte, offsets []int32, refs *ref, offset uintptr) (n, end int)
TEXT ·appendAtAVX2(SB), NOSPLIT, $0-80
	START
	MOVQ refs+48(FP), SI
	MOVQ offset+56(FP), R10

next:
	// Such strings lie anywhere, so the header of one is fetched 32 ahead, and its bytes 16 ahead.
	LEAQ       32(CX), R9
	CMPQ       R9, R11
	JAE        near
	MOVQ       (SI)(R9*8), R9
	PREFETCHT0 (R9)(R10*1)
	MOVQ       128(SI)(CX*8), R9
	MOVQ       (R9)(R10*1), R9
	PREFETCHT0 (R9)
	PREFETCHT0 63(R9)

near:
	MOVQ (SI)(CX*8), R9
	ADDQ R10, R9
	LOAD(R9)
	APPEND

done:
	VZEROUPPER
	MOVQ CX, n+64(FP)
	MOVQ BX, end+72(FP)
	RET
