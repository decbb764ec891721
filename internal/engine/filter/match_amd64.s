//go:build !purego

#include "textflag.h"

// In each kernel DI is the next word of out, CX counts the words that are left,
// which are at least one, and SI is the next value. A word is built in AX, from
// its last values to its first.

// ABOVE tests x-low > span without sign. Y0 is low and Y1 is span, both with
// their top bits flipped, which lets a signed comparison serve.
#define ABOVE(at, SUB, GREATER, MASK, bits) \
	VMOVDQU at(SI), Y2; \
	SUB     Y0, Y2, Y2; \
	GREATER Y1, Y2, Y2; \
	MASK    Y2, BX;     \
	SHLQ    $bits, AX;  \
	ORQ     BX, AX

// ATLEAST tests Y0 <= x, which is false for NaN.
#define ATLEAST(at, COMPARE, MASK, bits) \
	COMPARE $0x12, at(SI), Y0, Y2; \
	MASK    Y2, BX;                \
	SHLQ    $bits, AX;             \
	ORQ     BX, AX

#define ABOVE32(at) ABOVE(at, VPSUBD, VPCMPGTD, VMOVMSKPS, 8)
#define ABOVE64(at) ABOVE(at, VPSUBQ, VPCMPGTQ, VMOVMSKPD, 4)
#define ATLEAST32(at) ATLEAST(at, VCMPPS, VMOVMSKPS, 8)
#define ATLEAST64(at) ATLEAST(at, VCMPPD, VMOVMSKPD, 4)

// EIGHT does a test on the 256 bytes from base.
#define EIGHT(TEST, base) \
	TEST((base+224)); TEST((base+192)); TEST((base+160)); TEST((base+128)); \
	TEST((base+96)); TEST((base+64)); TEST((base+32)); TEST((base+0))

#define NEXT(bytes) \
	ADDQ $bytes, SI; \
	ADDQ $8, DI;     \
	DECQ CX;         \
	JNZ  word;       \
	VZEROUPPER

// func orBetween32(out []uint64, values unsafe.Pointer, low, span uint32)
TEXT ·orBetween32(SB), NOSPLIT, $0-40
	MOVQ         out_base+0(FP), DI
	MOVQ         out_len+8(FP), CX
	MOVQ         values+24(FP), SI
	MOVL         low+32(FP), AX
	MOVL         span+36(FP), BX
	BTCL         $31, AX
	BTCL         $31, BX
	VMOVD        AX, X0
	VMOVD        BX, X1
	VPBROADCASTD X0, Y0
	VPBROADCASTD X1, Y1

word:
	EIGHT(ABOVE32, 0)
	NOTQ AX
	ORQ  AX, (DI)
	NEXT(256)
	RET

// func orBetween64(out []uint64, values unsafe.Pointer, low, span uint64)
TEXT ·orBetween64(SB), NOSPLIT, $0-48
	MOVQ         out_base+0(FP), DI
	MOVQ         out_len+8(FP), CX
	MOVQ         values+24(FP), SI
	MOVQ         low+32(FP), AX
	MOVQ         span+40(FP), BX
	BTCQ         $63, AX
	BTCQ         $63, BX
	VMOVQ        AX, X0
	VMOVQ        BX, X1
	VPBROADCASTQ X0, Y0
	VPBROADCASTQ X1, Y1

word:
	EIGHT(ABOVE64, 256)
	EIGHT(ABOVE64, 0)
	NOTQ AX
	ORQ  AX, (DI)
	NEXT(512)
	RET

// func xorAtLeast32(out []uint64, values unsafe.Pointer, edge float32)
TEXT ·xorAtLeast32(SB), NOSPLIT, $0-36
	MOVQ         out_base+0(FP), DI
	MOVQ         out_len+8(FP), CX
	MOVQ         values+24(FP), SI
	VBROADCASTSS edge+32(FP), Y0

word:
	EIGHT(ATLEAST32, 0)
	XORQ AX, (DI)
	NEXT(256)
	RET

// func xorAtLeast64(out []uint64, values unsafe.Pointer, edge float64)
TEXT ·xorAtLeast64(SB), NOSPLIT, $0-40
	MOVQ         out_base+0(FP), DI
	MOVQ         out_len+8(FP), CX
	MOVQ         values+24(FP), SI
	VBROADCASTSD edge+32(FP), Y0

word:
	EIGHT(ATLEAST64, 256)
	EIGHT(ATLEAST64, 0)
	XORQ AX, (DI)
	NEXT(512)
	RET
