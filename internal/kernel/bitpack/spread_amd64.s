//go:build !purego

#include "textflag.h"

// STEP fills the 32 bytes before DI by the valid bits in pattern, from the last of the
// CX values at SI, and moves back past both. The load ends at DI at the latest.
#define STEP(pattern, size) \
	POPCNTL pattern, R10; \
	SUBQ R10, CX; \
	SUBQ $32, DI; \
	VPMOVSXBD (R8)(pattern*8), Y1; \
	VPERMD (SI)(CX*size), Y1, Y0; \
	VPSRAD $31, Y1, Y1; \
	VPANDN Y0, Y1, Y0; \
	VMOVDQU Y0, (DI)

// func spread32AVX2(s unsafe.Pointer, valid *uint64, groups, n int, lanes *[8]int8)
TEXT ·spread32AVX2(SB), NOSPLIT, $0-40
	MOVQ s+0(FP), SI
	MOVQ valid+8(FP), BX
	MOVQ groups+16(FP), DX
	MOVQ n+24(FP), CX
	MOVQ lanes+32(FP), R8
	MOVQ DX, DI
	SHLQ $5, DI
	ADDQ SI, DI

	PCALIGN $32
loop:
	MOVBLZX -1(BX)(DX*1), AX
	STEP(AX, 4)
	DECQ DX
	JNZ loop
	VZEROUPPER
	RET

// func spread64AVX2(s unsafe.Pointer, valid *uint64, groups, n int, lanes *[8]int8)
TEXT ·spread64AVX2(SB), NOSPLIT, $0-40
	MOVQ s+0(FP), SI
	MOVQ valid+8(FP), BX
	MOVQ groups+16(FP), DX
	MOVQ n+24(FP), CX
	MOVQ lanes+32(FP), R8
	MOVQ DX, DI
	SHLQ $6, DI
	ADDQ SI, DI

	PCALIGN $32
loop:
	MOVBLZX -1(BX)(DX*1), AX
	MOVL AX, R9
	SHRL $4, R9
	ANDL $15, AX
	STEP(R9, 8)
	STEP(AX, 8)
	DECQ DX
	JNZ loop
	VZEROUPPER
	RET
