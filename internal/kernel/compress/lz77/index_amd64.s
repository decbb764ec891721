//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define BROADCAST(value, x, y) \
	MOVL         value, AX \
	VMOVD        AX, x     \
	VPBROADCASTD x, y

// HASH works out the slots and entries of eight positions, which Y7 holds, for the
// group at R11.
#define HASH(i) \
	VBROADCASTI128 (8*i)(SI), Y0                  \
	VBROADCASTI128 (8*i+4)(SI), Y1                \
	VPSHUFB        Y8, Y0, Y0                     \
	VPSHUFB        Y9, Y1, Y1                     \
	VPMULLD        Y10, Y0, Y0                    \
	VPADDD         Y1, Y0, Y0                     \
	VPMULLD        Y11, Y0, Y0                    \
	VPSRLVD        Y12, Y0, Y1                    \
	VMOVDQU        Y1, (32*i)(R11)                \
	VPSLLD         $const_tagShift, Y0, Y0        \
	VPADDD         Y7, Y0, Y0                     \
	VMOVDQU        Y0, (4*const_group+32*i)(R11)  \
	VPADDD         Y13, Y7, Y7

// SWAP puts two positions' entries in the table, from the group at R12, and the old
// ones in Y0.
#define SWAP(i, j) \
	MOVQ         (32*i+4*j)(R12), AX               \
	MOVQ         (4*const_group+32*i+4*j)(R12), BX \
	MOVL         AX, DX                            \
	SHRQ         $32, AX                           \
	VPBROADCASTD (R8)(DX*4), Y1                    \
	MOVL         BX, (R8)(DX*4)                    \
	SHRQ         $32, BX                           \
	VPBLENDD     $(1<<j), Y1, Y0, Y0               \
	VPBROADCASTD (R8)(AX*4), Y1                    \
	MOVL         BX, (R8)(AX*4)                    \
	VPBLENDD     $(2<<j), Y1, Y0, Y0

// JUDGE finds the offsets of eight positions. Y6 holds the greatest that the
// positions allow, and Y14 that of the format, each less 1. Y15 is -1.
#define JUDGE(i, likely) \
	VPXOR    Y0, Y0, Y0                          \
	SWAP(i, 0)                                   \
	SWAP(i, 2)                                   \
	SWAP(i, 4)                                   \
	SWAP(i, 6)                                   \
	VPADDD   (4*const_group+32*i)(R12), Y15, Y1  \
	VPSUBD   Y0, Y1, Y0                          \
	VPMINUD  Y6, Y14, Y1                         \
	VPMINUD  Y0, Y1, Y1                          \
	VPCMPEQD Y0, Y1, likely                      \
	VPSUBD   Y15, Y1, Y1                         \
	VMOVDQU  Y1, (finder_offsets+32*i)(DI)(CX*4) \
	VPADDD   Y13, Y6, Y6

// func indexAVX2(f *finder, src []byte, start, n int)
//
// Hashing runs a group ahead of the table. DI: f. CX: the position in the chunk.
TEXT ·indexAVX2(SB), NOSPLIT, $544-48
	MOVQ f+0(FP), DI
	MOVQ src_base+8(FP), SI
	MOVQ start+32(FP), R9
	MOVQ n+40(FP), R10
	ADDQ R9, SI
	LEAQ finder_table(DI), R8
	LEAQ 31(SP), R11
	ANDQ $-32, R11
	LEAQ (8*const_group)(R11), R12

	VPCMPEQD     Y15, Y15, Y15
	VMOVDQU      ·constants+vectors_words(SB), Y8
	VPBROADCASTD finder_mask(DI), Y9
	VPXOR        Y15, Y9, Y9
	VPOR         Y8, Y9, Y9
	BROADCAST($const_multiplier1, X10, Y10)
	BROADCAST($const_multiplier2, X11, Y11)
	VPBROADCASTD finder_shift(DI), Y12
	BROADCAST($8, X13, Y13)
	VPBROADCASTD finder_maxOffset(DI), Y14
	VPADDD       Y15, Y14, Y14
	BROADCAST(R9, X7, Y7)
	VPADDD       ·constants+vectors_ramp(SB), Y7, Y7
	BROADCAST($(const_behind+1), X6, Y6)
	VPSUBD       Y6, Y7, Y6

	HASH(0)
	HASH(1)
	HASH(2)
	HASH(3)
	XORL CX, CX

	PCALIGN $32
group:
	XCHGQ     R11, R12
	ADDQ      $const_group, SI
	HASH(0)
	JUDGE(0, Y2)
	HASH(1)
	JUDGE(1, Y3)
	HASH(2)
	JUDGE(2, Y4)
	HASH(3)
	JUDGE(3, Y5)
	VPACKSSDW Y3, Y2, Y2
	VPACKSSDW Y5, Y4, Y4
	VPACKSSWB Y4, Y2, Y2
	VMOVDQU   ·constants+vectors_unpacked(SB), Y0
	VPERMD    Y2, Y0, Y2
	VMOVDQU   Y2, finder_likely(DI)(CX*1)
	ADDQ      $const_group, CX
	CMPQ      CX, R10
	JCS       group

	VZEROUPPER
	RET
