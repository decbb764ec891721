//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Each stream has the address of eight of its bytes, and their unread bits at the
// top of a register. Below them is a 1, whose place tells how many have been read.

#define OPEN(i, at, v) \
	MOVQ  (8*i)(BX), at \
	MOVL  at, AX        \
	SARQ  $3, at        \
	LEAQ  -7(DX)(at*1), at \
	ANDL  $7, AX        \
	MOVL  $256, v       \
	SHRXL AX, v, v

#define RELOAD(at, v) \
	TZCNTQ v, AX    \
	MOVL   AX, DX   \
	SHRL   $3, AX   \
	SUBQ   AX, at   \
	ANDL   $7, DX   \
	MOVQ   (at), v  \
	ORQ    $1, v    \
	SHLXQ  DX, v, v

#define SYMBOL(v, out) \
	SHRXQ   CX, v, AX      \
	MOVWLZX (BP)(AX*2), AX \
	SHLXQ   AX, v, v       \
	MOVB    AH, out

#define SYMBOLS(i) \
	SYMBOL(R12, i(DI))       \
	SYMBOL(R13, i(DI)(SI*1)) \
	SYMBOL(R14, i(DI)(SI*2)) \
	SYMBOL(R15, i(DI)(BX*1))

#define CLOSE(i, at, v) \
	SUBQ   DX, at       \
	TZCNTQ v, v         \
	LEAQ   64(at*8), at \
	SUBQ   v, at        \
	MOVQ   at, (8*i)(BX)

// func huffmanRoundsBMI2(table *[2048]uint16, dst []byte, stride int, b []byte, pos *[4]int, rounds int)
TEXT ·huffmanRoundsBMI2(SB), NOSPLIT, $8-80
	MOVQ table+0(FP), BP
	MOVQ dst_base+8(FP), DI
	MOVQ stride+32(FP), SI
	MOVQ b_base+40(FP), DX
	MOVQ pos+64(FP), BX
	OPEN(0, R8, R12)
	OPEN(1, R9, R13)
	OPEN(2, R10, R14)
	OPEN(3, R11, R15)
	LEAQ (SI)(SI*2), BX
	MOVL $(64-const_maxCodeBits), CX
	MOVQ rounds+72(FP), AX
	MOVQ AX, left-8(SP)

	PCALIGN $64
round:
	RELOAD(R8, R12)
	RELOAD(R9, R13)
	RELOAD(R10, R14)
	RELOAD(R11, R15)
	SYMBOLS(0)
	SYMBOLS(1)
	SYMBOLS(2)
	SYMBOLS(3)
	SYMBOLS(4)
	ADDQ $const_perLoad, DI
	DECQ left-8(SP)
	JNE  round

	MOVQ b_base+40(FP), DX
	MOVQ pos+64(FP), BX
	CLOSE(0, R8, R12)
	CLOSE(1, R9, R13)
	CLOSE(2, R10, R14)
	CLOSE(3, R11, R15)
	RET
