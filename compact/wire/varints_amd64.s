//go:build !purego

#include "textflag.h"

// A reader finds the last byte of every varint in 64 bytes at once, so that no value
// waits for the length of the one before, and no branch depends on a length.
//
//	DI the values   R8 how many are wanted   R9 how many are read
//	SI the block    R10 the last block       R11 the shapes
//	BX the last bytes that are left, as bits   CX where the next varint starts in the block
#define READ(CHECK, STORE) \
	ADDQ      SI, R10            \
	XORL      R9, R9             \
block:                           \
	VMOVDQU   (SI), Y0           \
	VMOVDQU   32(SI), Y1         \
	VPMOVMSKB Y0, BX             \
	VPMOVMSKB Y1, AX             \
	SHLQ      $32, AX            \
	ORQ       AX, BX             \
	XORL      CX, CX             \
	XORQ      $-1, BX            \
	JEQ       done               \
value:                           \
	TZCNTQ    BX, R12            \
	MOVQ      R12, R13           \
	SUBQ      CX, R13            \
	SHLQ      $5, R13            \
	MOVQ      (SI)(CX*1), AX     \
	MOVWLZX   8(SI)(CX*1), DX    \
	TESTQ     DX, 16(R11)(R13*1) \
	JNE       done               \
	PEXTQ     (R11)(R13*1), AX, AX  \
	PEXTQ     8(R11)(R13*1), DX, DX \
	SHLQ      $56, DX            \
	ORQ       DX, AX             \
	CHECK                        \
	SHRQ      $1, AX             \
	SBBQ      DX, DX             \
	XORQ      DX, AX             \
	STORE                        \
	LEAQ      1(R12), CX         \
	INCQ      R9                 \
	CMPQ      R9, R8             \
	JEQ       done               \
	BLSRQ     BX, BX             \
	JNE       value              \
	ADDQ      CX, SI             \
	XORL      CX, CX             \
	CMPQ      SI, R10            \
	JLS       block              \
done:                            \
	ADDQ      CX, SI             \
	VZEROUPPER

#define FITS32 MOVL AX, DX; CMPQ AX, DX; JNE done
#define FITS64
#define STORE32 MOVL AX, (DI)(R9*4)
#define STORE64 MOVQ AX, (DI)(R9*8)

// func readVarints32(dst unsafe.Pointer, n int, src *byte, last int, shapes *[64]varintShape) (values, size int)
TEXT ·readVarints32(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), R8
	MOVQ src+16(FP), SI
	MOVQ last+24(FP), R10
	MOVQ shapes+32(FP), R11
	READ(FITS32, STORE32)
	SUBQ src+16(FP), SI
	MOVQ R9, values+40(FP)
	MOVQ SI, size+48(FP)
	RET

// func readVarints64(dst unsafe.Pointer, n int, src *byte, last int, shapes *[64]varintShape) (values, size int)
TEXT ·readVarints64(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), R8
	MOVQ src+16(FP), SI
	MOVQ last+24(FP), R10
	MOVQ shapes+32(FP), R11
	READ(FITS64, STORE64)
	SUBQ src+16(FP), SI
	MOVQ R9, values+40(FP)
	MOVQ SI, size+48(FP)
	RET

// A writer starts with four values at a time, as 16-bit lanes, while they take one or two bytes.
// Then it stores ten bytes for each value, and moves on by its length. The ninth byte is the
// value's top byte as it is, and a tenth byte is always 1.
//
//	DI the output   SI the values   R8 how many   R9 how many are written   R11 the lengths
#define PUT(LOAD, FOUR, LONG) \
	XORL    R9, R9            \
	MOVQ    LONG, AX          \
	VMOVQ   AX, X1            \
	VPBROADCASTQ X1, Y1       \
	MOVQ    $0x3f803f803f803f80, R10 \
	MOVQ    $0x0080008000800080, R12 \
	MOVQ    $0x00ff00ff00ff00ff, R13 \
four:                         \
	FOUR                      \
	VPACKUSDW X0, X0, X0      \
	VMOVQ   X0, AX            \
	ADDQ    AX, AX            \
	MOVQ    AX, DX            \
	ANDQ    R10, DX           \
	ADDQ    DX, AX            \
	ADDQ    R10, DX           \
	SHRQ    $7, DX            \
	ANDQ    R12, DX           \
	ORQ     DX, AX            \
	IMUL3Q  $0x1fe, DX, CX    \
	ORQ     R13, CX           \
	PEXTQ   CX, AX, AX        \
	MOVQ    AX, (DI)          \
	POPCNTQ DX, DX            \
	LEAQ    4(DI)(DX*1), DI   \
	ADDQ    $4, R9            \
	LEAQ    4(R9), AX         \
	CMPQ    AX, R8            \
	JLS     four              \
rest:                         \
	VZEROUPPER                \
	MOVQ    $0x7f7f7f7f7f7f7f7f, R10 \
	JMP     test              \
value:                        \
	LOAD                      \
	ADDQ    AX, AX            \
	SBBQ    DX, DX            \
	XORQ    DX, AX            \
	LZCNTQ  AX, CX            \
	ADDL    CX, CX            \
	PDEPQ   R10, AX, DX       \
	ORQ     (R11)(CX*8), DX   \
	MOVQ    DX, (DI)          \
	SHRQ    $56, AX           \
	ORL     $0x100, AX        \
	MOVW    AX, 8(DI)         \
	ADDQ    8(R11)(CX*8), DI  \
	INCQ    R9                \
test:                         \
	CMPQ    R9, R8            \
	JNE     value

#define FOUR32 VMOVDQU (SI)(R9*4), X0; VPTEST X1, X0; JNE rest
#define FOUR64 VMOVDQU (SI)(R9*8), Y0; VPTEST Y1, Y0; JNE rest; VPACKUSDW 16(SI)(R9*8), X0, X0
#define LOAD32 MOVLQSX (SI)(R9*4), AX
#define LOAD64 MOVQ (SI)(R9*8), AX

// func putVarints32(dst *byte, src unsafe.Pointer, n int, lengths *[65]varintLength) (size int)
TEXT ·putVarints32(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), R8
	MOVQ lengths+24(FP), R11
	PUT(LOAD32, FOUR32, $0xffffe000ffffe000)
	SUBQ dst+0(FP), DI
	MOVQ DI, size+32(FP)
	RET

// func putVarints64(dst *byte, src unsafe.Pointer, n int, lengths *[65]varintLength) (size int)
TEXT ·putVarints64(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), R8
	MOVQ lengths+24(FP), R11
	PUT(LOAD64, FOUR64, $0xffffffffffffe000)
	SUBQ dst+0(FP), DI
	MOVQ DI, size+32(FP)
	RET
